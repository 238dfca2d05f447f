import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { assertError, linesOf, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const hex = (digits) => Buffer.from(digits.replaceAll(" ", ""), "hex");
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

/** The arguments of an edit to a file of the project. */
const change = (name, oldString, newString, more) => ({
  path: `project/${name}`,
  oldString,
  newString,
  ...more,
});

test("write creates a file and its folders, and overwrites only when asked", async (t) => {
  const { project, tools } = await startGateway(t);
  const path = "project/new/deep/a.txt";
  const content = 'one\r\n"二" \\ 😀';
  await tools.call("write", { path, content });

  assertError(await tools.failure("write", { path, content: "" }), "ALREADY_EXISTS", /overwrite/);
  assert.equal(project.text("new/deep/a.txt"), content);
  await tools.failure("write", { path: "project/new", content, overwrite: true });
  await tools.failure("write", { path: `${path}/below`, content });

  await tools.call("write", { path, content: "", overwrite: true });
  assert.equal(project.text("new/deep/a.txt"), "");
  assert.deepEqual(project.folder("new/deep").names(), ["a.txt"]);
});

test("of simultaneous writes that create one file, exactly one succeeds", async (t) => {
  const { project, tools } = await startGateway(t);
  const write = (n) => tools.attempt("write", { path: "project/a.txt", content: `${n}` });
  const results = await Promise.all(numbered(10, write));
  const winners = results.flatMap(({ isError }, index) => (isError ? [] : [`${index + 1}`]));
  assert.deepEqual(winners, [project.text("a.txt")]);
});

test("edit needs exactly one match, unless it is to replace all", async (t) => {
  const { project, tools } = await startGateway(t, { files: { "a.txt": "x = 1\nx = 2\nx = 3" } });
  const failure = (...args) => tools.failure("edit", change(...args));
  assertError(await failure("a.txt", "y", "z"), "PATCH_MATCH", /oldString/);
  assertError(await failure("a.txt", "x", "z"), "PATCH_MATCH", /replaceAll/);
  assertError(await failure("a.txt", "", "z"), "INVALID_ARGUMENTS", /oldString/);
  assertError(await failure("absent.txt", "x", "z"), "NOT_FOUND", /absent\.txt/);

  await tools.call("edit", change("a.txt", "x = 2\n", ""));
  assert.equal(project.text("a.txt"), "x = 1\nx = 3");
  await tools.call("edit", change("a.txt", "x", "xx", { replaceAll: true }));
  assert.equal(project.text("a.txt"), "xx = 1\nxx = 3");
  assert.deepEqual(project.names(), ["a.txt"]);
});

test("multi_edit applies its edits in sequence, all or none", async (t) => {
  const { project, tools } = await startGateway(t, { files: { "a.txt": "one two two\n" } });
  const path = "project/a.txt";
  const edits = [
    { oldString: "one", newString: "two" },
    { oldString: "two", newString: "three", replaceAll: true },
  ];

  const stale = { oldString: "one", newString: "four" };
  const error = await tools.failure("multi_edit", { path, edits: [...edits, stale] });
  assertError(error, "PATCH_MATCH", /edits\[2\]|edit 3/i);
  assert.equal(project.text("a.txt"), "one two two\n");

  await tools.call("multi_edit", { path, edits });
  assert.equal(project.text("a.txt"), "three three three\n");
});

const TEMPLATE = "$& $$ $1 \\1";
const EXACT_EDITS = [
  ["E1: CRLF endings are kept", "a\r\nb\r\n", ["a\nb", "a\nx\nb"], "a\r\nx\r\nb\r\n"],
  ["E1: CRLF may be spelt out", "a\r\nb\r\n", ["a\r\nb", "a\r\nx\r\nb"], "a\r\nx\r\nb\r\n"],
  ["E1: a line added to a CRLF line is CRLF", "a\r\nb\r\n", ["a", "a\nx"], "a\r\nx\r\nb\r\n"],
  ["E1: mixed endings are kept", "p\r\nq\nr\n", ["r", "R"], "p\r\nq\nR\n"],
  ["E1: text matches in an LF region", "p\r\nq\nr\n", ["q\nr", "q\nx\nr"], "p\r\nq\nx\nr\n"],
  ["E1: text matches in a CRLF region", "p\r\nq\nr\n", ["p\nq", "P\nQ"], "P\r\nQ\nr\n"],
  ["a UTF-8 mark is kept", "\ufeffn = 1\n", ["n = 1", "n = 2"], "\ufeffn = 2\n"],
  ["E3: UTF-16 stays UTF-16", utf16("port=1"), ["1", "2"], utf16("port=2")],
  ["E4: a replacement is no template", "v=X", ["X", TEMPLATE], `v=${TEMPLATE}`],
  ["E4: nor is it with replaceAll", "v=X", ["X", TEMPLATE, { replaceAll: true }], `v=${TEMPLATE}`],
];

for (const [name, before, edit, after] of EXACT_EDITS) {
  test(name, async (t) => {
    const { project, tools } = await startGateway(t, { files: { "a.txt": before } });
    await tools.call("edit", change("a.txt", ...edit));
    assert.deepEqual(project.bytes("a.txt"), Buffer.from(after));
  });
}

// 名前=表 and 名前=新; then これは日本語で書かれた設定ファイルです。 and a newline.
const [TABLE, NEW] = [hex("96bc 914f 3d 955c"), hex("96bc 914f 3d 9056")];
const PROSE = hex(
  "82b1 82ea 82cd 93fa 967b 8cea 82c5 8f91 82a9 82ea 82bd 90dd 92e8 8374 8340 8343 838b 82c5 82b7 8142 0a",
);

test("E2: a Shift-JIS file reads as Japanese and stays Shift-JIS", async (t) => {
  const file = (last) => Buffer.concat([PROSE, PROSE, last]);
  const { project, tools } = await startGateway(t, { files: { "a.txt": file(TABLE) } });
  assert.equal(linesOf(await tools.call("read", { path: "project/a.txt" }))[2], "3\t名前=表");

  assertError(await tools.failure("edit", change("a.txt", "表", "😀")), "ENCODING", /JIS/i);
  assert.deepEqual(project.bytes("a.txt"), file(TABLE));
  await tools.call("edit", change("a.txt", "表", "新"));
  assert.deepEqual(project.bytes("a.txt"), file(NEW));
});

test("E2: a file too short to be sure of is edited rightly or not at all", async (t) => {
  const { project, tools } = await startGateway(t, { files: { "a.txt": TABLE } });
  const named = await tools.call("read", { path: "project/a.txt", encoding: "Shift_JIS" });
  assert.deepEqual(linesOf(named), ["1\t名前=表"]);

  const { isError, data } = await tools.attempt("edit", change("a.txt", "表", "新"));
  if (isError) assertError(data.error, "ENCODING", /encoding/);
  assert.deepEqual(project.bytes("a.txt"), isError ? TABLE : NEW);
});

test("E5: editing and overwriting keep a file's mode", async (t) => {
  const { project, tools } = await startGateway(t);
  for (const [name, mode] of Object.entries({ "run.sh": 0o755, "private.cfg": 0o600 })) {
    project.write({ [name]: "one" });
    fs.chmodSync(project.path(name), mode);
    await tools.call("edit", change(name, "one", "two"));
    assert.deepEqual([project.text(name), project.mode(name)], ["two", mode]);
    await tools.call("write", { path: `project/${name}`, content: "three", overwrite: true });
    assert.deepEqual([project.text(name), project.mode(name)], ["three", mode]);
  }
});

test("E6: symbolic and hard links survive an edit and an overwrite", async (t) => {
  const { project, tools } = await startGateway(t, { files: { "real.md": "one", "b.txt": "one" } });
  fs.symlinkSync("real.md", project.path("link.md"));
  fs.linkSync(project.path("b.txt"), project.path("a.txt"));

  for (const [link, other] of Object.entries({ "link.md": "real.md", "a.txt": "b.txt" })) {
    await tools.call("edit", change(link, "one", "a longer text"));
    assert.deepEqual([project.text(link), project.text(other)], ["a longer text", "a longer text"]);
    await tools.call("write", { path: `project/${link}`, content: "short", overwrite: true });
    assert.deepEqual([project.text(link), project.text(other)], ["short", "short"]);
  }
  assert.equal(fs.readlinkSync(project.path("link.md")), "real.md");
});

test("E7: twenty simultaneous edits of one file, under two names, all land", async (t) => {
  const text = (state) => numbered(20, (n) => `<${n}> ${state}\n`).join("");
  const { project, tools } = await startGateway(t, { files: { "a.txt": text("old") } });
  fs.symlinkSync("a.txt", project.path("link.txt"));
  const edit = (n) => change(n % 2 ? "a.txt" : "link.txt", `<${n}> old`, `<${n}> new`);

  await Promise.all(numbered(20, (n) => tools.call("edit", edit(n))));

  assert.equal(project.text("a.txt"), text("new"));
});
