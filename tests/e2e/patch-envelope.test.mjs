// apply_patch with the `*** Begin Patch` format.
import assert from "node:assert/strict";
import fs from "node:fs";
import { envelope, lines, patcher, testPatches } from "./support/patching.mjs";
import { assertError } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const update = (...body) => envelope("*** Update File: a", ...body);
const classes = (first, second) =>
  lines("class A:", "  def f():", `    ${first}`, "class B:", "  def f():", `    ${second}`);

testPatches([
  ["the first hunk needs no @@", "a\nb\n", update(" a", "-b", "+B"), "a\nB\n"],
  [
    "text after @@ says where to look",
    classes("pass", "pass"),
    update("@@ class B:", "-    pass", "+    return"),
    classes("pass", "return"),
  ],
  [
    "several @@ lines narrow it down",
    classes("pass", "pass"),
    update("@@ class B:", "@@   def f():", "-    pass", "+    return"),
    classes("pass", "return"),
  ],
  [
    "each hunk is sought after the one before",
    "x\nmiddle\nx\n",
    update("@@", "-middle", "+MIDDLE", "@@", "-x", "+X"),
    "x\nMIDDLE\nX\n",
  ],
  [
    "End of File picks the end",
    "x\ny\nx\n",
    update("@@", "-x", "+X", "*** End of File"),
    "x\ny\nX\n",
  ],
  ["a hunk of additions alone appends", "a\n", update("@@", "+b"), "a\nb\n"],
  ["context keeps its trailing space", "a  \nb\n", update("@@", " a", "-b", "+B"), "a  \nB\n"],
  ["CRLF is kept", "a\r\nb\r\n", update("@@", " a", "+x", " b"), "a\r\nx\r\nb\r\n"],
  ["a missing final newline stays so", "a\nb", update("@@", " a", "-b", "+B", "+C"), "a\nB\nC"],
  ["P1: a mark does not hide line 1", "\ufeffn = 1\n", update("-n = 1", "+n = 2"), "\ufeffn = 2\n"],
  [
    "a marker inside a hunk is content",
    "*** End Patch\n",
    update("@@", " *** End Patch", "+*** Delete File: a"),
    "*** End Patch\n*** Delete File: a\n",
  ],
]);

test("one patch adds, deletes, updates and moves", async (t) => {
  const { project, apply } = await patcher(t, { old: "gone\n", kept: "one\n", "run.sh": "one\n" });
  fs.chmodSync(project.path("run.sh"), 0o755);

  const { data } = await apply(
    envelope(
      ...["*** Add File: docs/設計 メモ.md", "+# Notes", "+", "+text"],
      "*** Delete File: old",
      ...[`*** Update File: ${project.path("kept")}`, "@@", "-one", "+two"],
      ...["*** Update File: run.sh", "*** Move to: bin/start.sh", "@@", "-one", "+three"],
    ),
  );

  const after = {
    "bin/start.sh": "three\n",
    "docs/設計 メモ.md": "# Notes\n\ntext\n",
    kept: "two\n",
  };
  assert.deepEqual(project.snapshot(), after);
  assert.equal(project.mode("bin/start.sh"), 0o755);
  const changed = [...Object.keys(after), "old", "run.sh"].map((name) => project.path(name));
  assert.deepEqual([...data.changed].sort(), changed);
});

test("a file can be deleted and added again in one patch", async (t) => {
  const { project, apply } = await patcher(t, { a: "old\n" });
  await apply(envelope("*** Delete File: a", "*** Add File: a", "+new"));
  assert.deepEqual(project.snapshot(), { a: "new\n" });
});

test("deleting a symbolic link leaves what it points to", async (t) => {
  const { project, apply } = await patcher(t, { real: "text\n" });
  project.link({ soft: "real" });
  await apply(envelope("*** Delete File: soft"));
  assert.deepEqual(project.snapshot(), { real: "text\n" });
});

test("what would lose a file, or was cut short, is refused", async (t) => {
  const { refuse } = await patcher(t, { a: "one\n", "b.txt": "two\n", "folder/c": "" });
  const hunk = ["@@", "-one", "+ONE"];
  assertError(await refuse(update("*** Move to: b.txt", ...hunk)), "ALREADY_EXISTS", /b\.txt/);
  assertError(await refuse(update(...hunk, "*** Delete File: absent")), "NOT_FOUND", /absent/);
  assertError(await refuse(update("@@ no such place", "-one", "+ONE")), "PATCH_MATCH");
  await refuse(envelope("*** Delete File: folder"));
  await refuse(update(...hunk, "*** Frobnicate File: b.txt"));
  await refuse(lines("*** Begin Patch", "*** Update File: a", "@@", "-one"));
  await refuse(envelope());
});
