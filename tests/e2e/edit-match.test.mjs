// How an edit finds its place, and that it leaves every other byte alone.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { encode, PROSE } from "./support/encodings.mjs";
import { startGateway } from "./support/gateway.mjs";
import { Random } from "./support/random.mjs";
import { assertError, linesOf, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const path = "project/a.txt";
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const hashOf = ({ data, meta }) => (data ?? meta).sha256;

async function editor(t, content) {
  const { project, tools } = await startGateway(t, { files: { "a.txt": content } });
  return {
    project,
    tools,
    edit: (oldString, newString, more) =>
      tools.call("edit", { path, oldString, newString, ...more }),
    refuse: (oldString) => tools.failure("edit", { path, oldString, newString: "new" }),
  };
}

for (const [tool, args] of Object.entries({
  edit: { oldString: "one", newString: "two" },
  multi_edit: { edits: [{ oldString: "one", newString: "two" }] },
  write: { content: "two\n", overwrite: true },
})) {
  test(`${tool} refuses a stale hash, and gives the new one`, async (t) => {
    const { project, tools } = await editor(t, "\ufeffone\r\n");
    const expectedSha256 = sha256(project.bytes("a.txt"));
    const call = { path, ...args, expectedSha256 };
    project.write({ "a.txt": "\ufeffone\r\nthe owner's\r\n" });
    assertError(await tools.failure(tool, call), "CONFLICT");
    assert.match(project.text("a.txt"), /one\r\nthe owner's/);

    project.write({ "a.txt": "\ufeffone\r\n" });
    assert.equal(hashOf(await tools.call(tool, call)), sha256("\ufefftwo\r\n"));
    assert.equal(project.text("a.txt"), "\ufefftwo\r\n");
  });
}

test("read and get_file_info give the hash of the whole file's bytes", async (t) => {
  const bytes = Buffer.from("\ufeffone\r\ntwo\r\n", "utf16le");
  const { tools } = await editor(t, bytes);
  assert.equal(hashOf(await tools.call("get_file_info", { path })), sha256(bytes));
  const read = await tools.call("read", { path, limit: 1, withSha256: true });
  assert.equal(hashOf(read), sha256(bytes));
  assert.ok(read.text.includes(sha256(bytes)), read.text);
});

test("of simultaneous writes with one hash, exactly one succeeds", async (t) => {
  const { project, tools } = await editor(t, "start");
  const args = { path, overwrite: true, expectedSha256: sha256("start") };
  const results = await Promise.all(
    numbered(10, (n) => tools.attempt("write", { ...args, content: `${n}` })),
  );
  const winners = results.flatMap(({ isError }, index) => (isError ? [] : [`${index + 1}`]));
  assert.deepEqual(winners, [project.text("a.txt")]);
});

test("a write with a hash does not bring back a file that was deleted", async (t) => {
  const { project, tools } = await startGateway(t);
  await tools.failure("write", { path, content: "x", overwrite: true, expectedSha256: sha256("") });
  assert.deepEqual(project.names(), []);
});

test("a miss shows the closest passage and its line, and a double match both lines", async (t) => {
  const filler = (count) => "// nothing to see\n".repeat(count);
  const passage = "function total(items) {\n  return sum(items) * rate;\n}\n";
  const { refuse } = await editor(
    t,
    `${filler(36)}${passage}${filler(33)}twice\n${filler(11)}twice`,
  );
  const miss = await refuse("function total(items) {\n  return sum(items) * rates;\n}");
  assertError(miss, "PATCH_MATCH", /\b3[78]\b/, /return sum\(items\) \* rate;/);
  assertError(await refuse("twice"), "PATCH_MATCH", /\b73\b/, /\b85\b/);
});

for (const [name, before, edit, after] of [
  ["trailing space in the file", "x \na  \nb\t\ny \n", ["a\nb\n", "c\n"], "x \nc\ny \n"],
  ["trailing space in the old text", "a\nb\nc\n", ["a  \nb", "A\nB"], "A\nB\nc\n"],
  [
    "too little indentation",
    "top\n    if a:\n      b\nend\n",
    ["if a:\n  b", "if c:\n\n  d"],
    "top\n    if c:\n\n      d\nend\n",
  ],
  ["too much indentation", "a\n  b\n", ["    a\n      b", "    c\n      d"], "c\n  d\n"],
  ["missing tabs, with CRLF", "\ta\r\n\tb\r\n", ["a\nb", "a\nx\nb"], "\ta\r\n\tx\r\n\tb\r\n"],
]) {
  test(`an edit forgives ${name}, and says so`, async (t) => {
    const { project, edit: apply } = await editor(t, before);
    const { text } = await apply(...edit);
    assert.equal(project.text("a.txt"), after);
    assert.match(text, /indent|space/i);
  });
}

test("an edit forgives nothing else, and prefers an exact match", async (t) => {
  const before = "  a\n  b\n\n    a\n    b\n\n  c\n      d\n\nx = 1\n\n  p\n  q\np\nq\n";
  const { project, edit, refuse } = await editor(t, before);
  for (const oldString of ["a\nb", "c\n  d", "x  = 1", "X = 1"]) {
    assertError(await refuse(oldString), "PATCH_MATCH");
  }
  await edit("p\nq", "r");
  assert.equal(project.text("a.txt"), before.replace("p\nq", "r"));
});

for (const [encoding, [word, other]] of Object.entries({
  Shift_JIS: ["表計算", "新機能"],
  GBK: ["数据库", "服务器"],
  "windows-1252": ["“crème”", "brûlée…"],
})) {
  test(`a ${encoding} file is read, searched and edited without naming it`, async (t) => {
    const file = (last) => encode(`${PROSE[encoding]}${last}\n`, encoding);
    const { project, tools, edit } = await editor(t, file(word));
    assert.equal(linesOf(await tools.call("read", { path }))[3], `4\t${word}`);
    const found = await tools.call("grep", { path: "project", query: word });
    assert.ok(found.text.includes(`a.txt:4:${word}`), found.text);
    await edit(word, other);
    assert.deepEqual(project.bytes("a.txt"), file(other));
  });
}

const ROUNDS = 30;

for (const [encoding, mark, letters] of [
  ["UTF-8", "", "語😀é\u0301\u2028"],
  ["UTF-8", "\ufeff", "語😀\ufeff"],
  ["UTF-16LE", "\ufeff", "語😀\u0a0d\u0d0a"],
  ["UTF-16BE", "\ufeff", "語😀\u0a0d\u0d0a"],
  ["Shift_JIS", "", "表能ソｱ新"],
  ["GBK", "", "数据丂乗"],
  ["windows-1252", "", "é€“ÿ"],
]) {
  const kind = `${encoding}${mark && " with a mark"}`;
  test(`a random edit of ${kind} leaves all other bytes alone`, async (t) => {
    const { project, edit } = await editor(t, "");
    for (const seed of numbered(ROUNDS, (round) => `${kind} ${round}`)) {
      const random = new Random(seed);
      const noise = (most, ...endings) =>
        random.some(most, () => random.pick([...letters, ..."ab \t$&", ...endings])).join("");
      const around = () => noise(60, "\n", "\n", "\r\n", "\r\n", "\r");
      const [head, tail] = [`${mark}${around()}`, around()];
      const ending = random.pick(["\n", "\r\n"]);
      const joint = random.pick(["", "\n"]);
      const [old, fresh] = ["<>", "[]"].map(([open, close]) =>
        [`${open}${noise(9)}`, `${noise(9)}${close}`].join(joint),
      );
      const file = (middle) => encode(head + middle.replace("\n", ending) + tail, encoding);
      project.write({ "a.txt": file(old) });

      await edit(old, fresh, encoding.startsWith("UTF") ? {} : { encoding });

      assert.equal(project.bytes("a.txt").toString("hex"), file(fresh).toString("hex"), seed);
    }
  });
}
