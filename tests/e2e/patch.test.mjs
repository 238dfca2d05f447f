// apply_patch with unified diffs, and what holds for both of its formats.
import assert from "node:assert/strict";
import fs from "node:fs";
import { encode, PROSE } from "./support/encodings.mjs";
import { approve, asked, configure } from "./support/owner.mjs";
import { envelope, lines, patcher, testPatches, unified } from "./support/patching.mjs";
import { assertError, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const NO_NEWLINE = "\\ No newline at end of file";
const ABC = "a\nb\nc\n";
const HUNK = [" a", "-b", "+B", " c"];
const TWICE = "x\ny\nx\ny\n";
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const japanese = (text) => encode(`${PROSE.Shift_JIS}${text}`, "Shift_JIS");
const diff = (...body) => unified("a", ...body);

testPatches([
  ["a diff applies", ABC, diff("@@ -1,3 +1,3 @@", ...HUNK), "a\nB\nc\n"],
  ["wrong line numbers are forgiven", ABC, diff("@@ -40,3 +7,3 @@", ...HUNK), "a\nB\nc\n"],
  ["counts that are too small are forgiven", ABC, diff("@@ -1,1 +1,1 @@", ...HUNK), "a\nB\nc\n"],
  ["counts that are too large are forgiven", ABC, diff("@@ -1,9 +1,8 @@", ...HUNK), "a\nB\nc\n"],
  ["a hunk needs no numbers", ABC, diff("@@", ...HUNK), "a\nB\nc\n"],
  ["a diff needs no final newline", ABC, diff("@@ -1,3 +1,3 @@", ...HUNK).trim(), "a\nB\nc\n"],
  ["numbers choose between equal passages", TWICE, diff("@@ -4 +4 @@", "-y", "+Y"), "x\ny\nx\nY\n"],
  ["a hunk without context inserts", ABC, diff("@@ -2,0 +3 @@", "+new"), "a\nb\nnew\nc\n"],
  [
    "a blank line of context may have lost its space",
    "a\n\nb\n",
    diff("@@ -1,3 +1,3 @@", " a", "", "-b", "+B"),
    "a\n\nB\n",
  ],
  [
    "lines that look like a header are content",
    "-- a/x\nend\n",
    diff("@@ -1,2 +1,2 @@", "--- a/x", "+++ b/x", " end"),
    "++ b/x\nend\n",
  ],
  ["a final newline is added", "a", diff("@@ -1 +1 @@", "-a", NO_NEWLINE, "+a"), "a\n"],
  ["a final newline is removed", "a\n", diff("@@ -1 +1 @@", "-a", "+a", NO_NEWLINE), "a"],
  ["a missing final newline stays so", "a\nb\nc", diff("@@ -1,3 +1,3 @@", ...HUNK), "a\nB\nc"],
  ["an LF diff keeps CRLF", "a\r\nb\r\nc\r\n", diff("@@", ...HUNK, "+d"), "a\r\nB\r\nc\r\nd\r\n"],
  ["context keeps its own endings", "a\r\nb\nc\r\n", diff("@@", " a", "-b", " c"), "a\r\nc\r\n"],
  [
    "P1: a mark does not hide line 1",
    "\ufeffn = 1\n",
    diff("@@", "-n = 1", "+n = 2"),
    "\ufeffn = 2\n",
  ],
  ["P1: nor is it doubled", "\ufeffa\n", diff("@@ -1 +1 @@", "-\ufeffa", "+\ufeffb"), "\ufeffb\n"],
  ["E3: UTF-16 stays UTF-16", utf16(ABC), diff("@@", ...HUNK), utf16("a\nB\nc\n")],
  ["E2: Shift-JIS stays Shift-JIS", japanese("表\n"), diff("@@", "-表", "+新"), japanese("新\n")],
]);

test("a plain diff, with dates and a preamble, changes, adds and deletes", async (t) => {
  const { project, apply } = await patcher(t, { "src/my file": ABC, old: "gone\n", same: "" });
  const date = "\t2024-02-03 04:05:06.000000000 +0000";

  const { data } = await apply(
    [
      lines("Some words before the diff.", ""),
      lines(`--- src/my file${date}`, `+++ src/my file${date}`, "@@ -1,3 +1,3 @@", ...HUNK),
      lines("--- /dev/null", "+++ new/deep/file", "@@ -0,0 +1 @@", "+fresh"),
      lines("--- old", "+++ /dev/null", "@@ -1 +0,0 @@", "-gone"),
    ].join(""),
  );

  const after = { "new/deep/file": "fresh\n", same: "", "src/my file": "a\nB\nc\n" };
  assert.deepEqual(project.snapshot(), after);
  const changed = ["new/deep/file", "old", "src/my file"].map((name) => project.path(name));
  assert.deepEqual([...data.changed].sort(), changed);
});

const FORMATS = {
  unified: {
    change: (name, ...hunks) => unified(name, ...hunks),
    add: (name) => lines("--- /dev/null", `+++ b/${name}`, "@@ -0,0 +1 @@", "+new"),
    whole: (...files) => files.join(""),
  },
  "Begin Patch": {
    change: (name, ...hunks) => [`*** Update File: ${name}`, ...hunks],
    add: (name) => [`*** Add File: ${name}`, "+new"],
    whole: (...files) => envelope(...files.flat()),
  },
};

for (const [format, { change, add, whole }] of Object.entries(FORMATS)) {
  const swap = (name, from, to) => change(name, "@@", `-${from}`, `+${to}`);

  test(`P2: adding a file that exists is refused (${format})`, async (t) => {
    const { refuse } = await patcher(t, { "notes.txt": "mine\n" });
    const error = await refuse(whole(add("other.txt"), add("notes.txt")));
    assertError(error, "ALREADY_EXISTS", /notes\.txt/);
  });

  test(`P3: one wrong hunk leaves every file as it was (${format})`, async (t) => {
    const { project, refuse } = await patcher(t, { "a.txt": ABC, "b.txt": ABC, "c.txt": ABC });
    const wrong = change("b.txt", "@@", "-a", "+A", "@@", " not there", "-c", "+C");
    const patch = whole(swap("a.txt", "a", "A"), add("new/x"), wrong, swap("c.txt", "c", "C"));
    assertError(await refuse(patch), "PATCH_MATCH", /b\.txt/, /hunk\D*2/i);
    assert.equal(project.has("new"), false);
  });

  test(`a file that cannot be written leaves every file as it was (${format})`, async (t) => {
    const { refuse } = await patcher(t, { a: ABC, jp: japanese("表\n") });
    const first = swap("a", "b", "B");
    assertError(await refuse(whole(first, swap("absent", "b", "B"))), "NOT_FOUND", /absent/);
    assertError(await refuse(whole(first, swap("jp", "表", "😀"))), "ENCODING", /jp/);
    assertError(await refuse(whole(first, add("../.deskhand/new"))), "PATH_DENIED");
    await refuse(whole(first, add("jp/below")));
    await refuse(whole(first, add("both"), add("both/below")));
    await refuse(whole(first, add("n".repeat(300))));
  });

  test(`E5, E6: modes and links survive a patch (${format})`, async (t) => {
    const modes = { "run.sh": 0o755, "private.cfg": 0o600, real: 0o644, twin: 0o640 };
    const { project, apply } = await patcher(t);
    for (const [name, mode] of Object.entries(modes)) {
      project.write({ [name]: "one\n" });
      fs.chmodSync(project.path(name), mode);
    }
    project.link({ soft: "real" });
    fs.linkSync(project.path("twin"), project.path("hard"));

    await apply(
      whole(...["run.sh", "private.cfg", "soft", "hard"].map((n) => swap(n, "one", "2"))),
    );

    for (const [name, mode] of Object.entries(modes)) {
      assert.deepEqual([project.text(name), project.mode(name)], ["2\n", mode], name);
    }
    assert.equal(project.snapshot().soft, "-> real");
  });

  test(`two parts for one file both apply (${format})`, async (t) => {
    const { project, apply } = await patcher(t, { a: ABC });
    await apply(whole(swap("a", "a", "A"), swap("a", "c", "C")));
    assert.equal(project.text("a"), "A\nb\nC\n");
  });
}

test("E7: simultaneous patches that take two files in either order all land", async (t) => {
  const text = (state) => lines(...numbered(20, (n) => `<${n}> ${state}`));
  const { project, apply } = await patcher(t, { a: text("old"), b: text("old") });
  const patch = (n) =>
    (n % 2 ? ["a", "b"] : ["b", "a"])
      .map((name) => unified(name, `@@ -${n} +${n} @@`, `-<${n}> old`, `+<${n}> new`))
      .join("");
  await Promise.all(numbered(20, (n) => apply(patch(n))));
  assert.deepEqual(project.snapshot(), { a: text("new"), b: text("new") });
});

test("a diff does not delete a file that holds something else", async (t) => {
  const { refuse } = await patcher(t, { "a.txt": ABC });
  for (const body of [["-other"], ["-a"]]) {
    const patch = lines("--- a/a.txt", "+++ /dev/null", "@@ -1 +0,0 @@", ...body);
    assertError(await refuse(patch), "PATCH_MATCH", /a\.txt/);
  }
});

test("a rename does not replace another file", async (t) => {
  const { refuse } = await patcher(t, { a: "one\n", "b.txt": "two\n" });
  const patch = lines("diff --git a/a b/b.txt", "rename from a", "rename to b.txt");
  assertError(await refuse(patch), "ALREADY_EXISTS", /b\.txt/);
});

test("binary patches, and text that is no patch, are refused", async (t) => {
  const { project, refuse } = await patcher(t, { a: ABC, "b.bin": "\0one" });
  await project.initRepository();
  project.write({ a: "changed\n", "b.bin": "\0two" });
  const patches = [await project.git("diff"), await project.git("diff", "--binary")];
  await project.git("restore", ".");
  for (const patch of patches) assert.match((await refuse(patch)).message, /binary/i);
  for (const patch of ["", "Please change b to B.\n", lines("@@ -1,3 +1,3 @@", ...HUNK)]) {
    await refuse(patch);
  }
});

test("in strict mode the owner sees the change, and approves that change alone", async (t) => {
  const { home, project, tools, apply } = await patcher(t, { a: ABC });
  await configure(home, {
    "security.mode": "strict",
    "security.allowedDirectories": ["~/project"],
  });
  const args = { cwd: "project", patch: diff("@@", "-b", "+brand new") };
  const request = await asked(tools, "apply_patch", args);
  assert.equal(request.risk, 2);
  assert.match(await home.cli("approvals", "list"), /\+brand new/);
  assert.equal(project.text("a"), ABC);
  await approve(home, request);
  await apply(args.patch);
  assert.equal(project.text("a"), "a\nbrand new\nc\n");
});

test("a link that a patch replaces with a folder is not followed", async (t) => {
  for (const target of ["real", "absent"]) {
    const { project, apply } = await patcher(t, { "real/kept": "kept\n" });
    project.link({ swap: target });
    const header = ["diff --git a/swap b/swap", "deleted file mode 120000", "--- a/swap"];
    const removal = lines(...header, "+++ /dev/null", "@@ -1 +0,0 @@", `-${target}`, NO_NEWLINE);
    await apply(removal + FORMATS.unified.add("swap/inner"));
    assert.deepEqual(project.snapshot(), { "real/kept": "kept\n", "swap/inner": "new\n" });
  }
});
