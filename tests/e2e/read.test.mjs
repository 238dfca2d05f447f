import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import {
  assertBounded,
  assertError,
  linesOf,
  notesOf,
  numbered,
  parts,
} from "./support/results.mjs";
import { test } from "./support/test.mjs";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

/** A gateway on `files`, and `read(name, options)` for them. */
async function reader(t, files) {
  const started = await startGateway(t, { files });
  const read = (name, more) => started.tools.call("read", { path: `project/${name}`, ...more });
  return { ...started, read };
}

/** The number that a note gives for the argument `name`. */
function hint(notes, name) {
  const value = new RegExp(`${name}\\W{1,3}(\\d+)`).exec(notes)?.[1];
  return value && Number(value);
}

test("read numbers the lines of a file named in any of three ways", async (t) => {
  const { project, tools } = await reader(t, { "a.txt": "one\n\n\t三\r\nno newline" });
  for (const path of [project.path("a.txt"), "project/a.txt", "~/project/a.txt"]) {
    const lines = ["1\tone", "2\t", "3\t\t三", "4\tno newline"];
    assert.deepEqual(linesOf(await tools.call("read", { path })), lines);
  }
});

test("read and read_file_range select lines", async (t) => {
  const { read, tools } = await reader(t, { "a.txt": "a\nb\nc\nd\ne\n", "empty.txt": "" });
  const lines = async (more) => linesOf(await read("a.txt", more));
  assert.deepEqual(await lines({ offset: 2, limit: 2 }), ["2\tb", "3\tc"]);
  assert.deepEqual(await lines({ offset: -2 }), ["4\td", "5\te"]);
  assert.deepEqual(await lines({ offset: -99, limit: 1 }), ["1\ta"]);

  const range = (startLine, endLine) => ({ path: "project/a.txt", startLine, endLine });
  assert.deepEqual(linesOf(await tools.call("read_file_range", range(3, 4))), ["3\tc", "4\td"]);
  assert.deepEqual(linesOf(await tools.call("read_file_range", range(5, 99))), ["5\te"]);
  assertError(await tools.failure("read_file_range", range(4, 3)), "INVALID_ARGUMENTS", /endLine/);

  const beyond = await tools.attempt("read", { path: "project/a.txt", offset: 99 });
  assert.match(beyond.text, /\b5 lines/);
  assert.match(notesOf(await read("empty.txt")), /empty/);
});

test("following read's notes pages through a large file, each line once", async (t) => {
  const all = numbered(20_000, (n) => `line ${n} é`);
  const { read } = await reader(t, { "large.txt": `${all.join("\n")}\n` });
  const seen = [];
  for (let offset = 1; offset; ) {
    const page = await read("large.txt", { offset });
    assertBounded(page);
    seen.push(...linesOf(page));
    offset = hint(notesOf(page), "offset");
  }
  assert.deepEqual(
    seen,
    all.map((line, index) => `${index + 1}\t${line}`),
  );
});

test("S3: a huge line is cut, and the note leads to the rest of it", async (t) => {
  const line = numbered(600_000, (n) => `語${n}`).join("");
  const { read } = await reader(t, { "bundle.js": line });
  let seen = "";
  let next = {};
  for (let page = 0; page < 3; page++) {
    const result = await read("bundle.js", next);
    assertBounded(result);
    const { lines, notes } = parts(result);
    seen += lines[0].replace(/^1\t/, "");
    next = { offset: hint(notes, "offset"), column: hint(notes, "column") };
    assert.ok(next.column, notes);
  }
  assert.ok(seen.length > 65536 && line.startsWith(seen), "the pieces do not join up");
});

test("R1: an exact name wins, a single look-alike is named, two are not chosen from", async (t) => {
  const names = ["shot 9.05\u202fAM.txt", "a\u00a0b.txt", "a b.txt", "cafe\u0301.txt"];
  const twins = ["x\u00a0y.txt", "x\u202fy.txt"];
  const all = [...names, ...twins];
  const { read, tools } = await reader(t, Object.fromEntries(all.map((n, i) => [n, `file ${i}`])));

  const { entries } = (await tools.call("list_files", { path: "project" })).data;
  assert.deepEqual(entries.map(({ name }) => name).sort(), [...all].sort());
  for (const [index, name] of all.entries()) {
    assert.deepEqual(linesOf(await read(name)), [`1\tfile ${index}`]);
  }

  const lookAlikes = { "shot 9.05 AM.txt": names[0], "caf\u00e9.txt": names[3] };
  for (const [asked, real] of Object.entries(lookAlikes)) {
    const { text } = await tools.attempt("read", { path: `project/${asked}` });
    assert.ok(text.includes(real), text);
  }
  assertError(await tools.failure("read", { path: "project/x y.txt" }), "NOT_FOUND");
});

test("R2: a character across a buffer boundary stays whole", async (t) => {
  const long = `${"a".repeat(65_535)}語`;
  const { read, tools } = await reader(t, {
    "long.txt": `${long}\n`,
    "lines.txt": `${"abcd\n".repeat(13_107)}語\n`,
  });
  for (const more of [{}, { offset: 1, limit: 1 }, { offset: -1 }]) {
    const lines = linesOf(await read("long.txt", { ...more, maxBytes: 100_000 }));
    assert.ok(lines[0] === `1\t${long}`, `ends in ${lines[0].slice(-10)}`);
  }
  assert.doesNotMatch((await read("long.txt")).text, /\ufffd/);

  const range = { path: "project/lines.txt", startLine: 13_108, endLine: 13_108 };
  assert.deepEqual(linesOf(await tools.call("read_file_range", range)), ["13108\t語"]);
  assert.deepEqual(linesOf(await read("lines.txt", { offset: -1 })), ["13108\t語"]);
});

test("read returns a picture as an image, with text beside it", async (t) => {
  const { read } = await reader(t, { "pixel.png": Buffer.from(PIXEL, "base64") });
  const { content, text, data } = await read("pixel.png");
  assert.deepEqual(
    content.filter(({ type }) => type === "image"),
    [{ type: "image", mimeType: "image/png", data: PIXEL }],
  );
  assert.match(text, /png/i);
  // Some clients show structured content in place of the image.
  assert.equal(data, undefined);
});

test("read says why it cannot read what is not a text file", async (t) => {
  const { project, tools } = await reader(t, { "a.bin": Buffer.from([127, 69, 0, 0, 0, 1, 2, 0]) });
  project.gate(t, "pipe");
  fs.symlinkSync("loop", project.path("loop"));
  const failure = (path) => tools.failure("read", { path });
  assertError(await failure("project/absent.txt"), "NOT_FOUND", /absent\.txt/);
  assertError(await failure("project/a.bin"), "NOT_TEXT", /binary/);
  assert.match((await failure("project")).message, /folder|directory/);
  assert.match((await failure("project/pipe")).message, /pipe/);
  assert.match((await failure("project/loop")).message, /link/);
});

test("list_files and get_file_info describe what is on disk", async (t) => {
  const { project, tools } = await reader(t, { "b.txt": "12345", ".a": "", "src/c.txt": "c" });
  fs.symlinkSync("b.txt", project.path("link"));
  const modified = new Date("2024-02-03T04:05:06Z");
  fs.utimesSync(project.path("b.txt"), modified, modified);

  const { entries } = (await tools.call("list_files", { path: "project" })).data;
  const byName = Object.fromEntries(entries.map((entry) => [entry.name, entry]));
  assert.deepEqual(Object.keys(byName).sort(), project.names());
  assert.deepEqual(byName["b.txt"], { name: "b.txt", type: "file", size: 5 });
  assert.deepEqual([byName.src.type, byName.link.type], ["directory", "symlink"]);

  const info = async (name) =>
    (await tools.call("get_file_info", { path: `project/${name}` })).data;
  const file = await info("b.txt");
  assert.deepEqual([file.size, file.isDirectory, file.isSymbolicLink], [5, false, false]);
  assert.deepEqual(new Date(file.modified), modified);
  assert.equal((await info("src")).isDirectory, true);
  assert.equal((await info("link")).isSymbolicLink, true);

  for (const tool of ["list_files", "get_file_info"]) {
    assertError(await tools.failure(tool, { path: "project/absent" }), "NOT_FOUND", /absent/);
  }
});

test("a long listing is bounded, and says so", async (t) => {
  const names = numbered(1500, (n) => [`${"long-name-".repeat(8)}${n}`, ""]);
  const { tools } = await reader(t, Object.fromEntries(names));
  const listing = await tools.call("list_files", { path: "project" });
  assertBounded(listing);
  assert.ok(listing.data.entries.length > 0);
  assert.match(listing.text, /"truncated":true|"nextOffset":/);
});
