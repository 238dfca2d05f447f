// Taking back the calls of file tools, and what undo does about later changes.
import assert from "node:assert/strict";
import fs from "node:fs";
import { conversation } from "./support/owner.mjs";
import { envelope, unified } from "./support/patching.mjs";
import { assertError } from "./support/results.mjs";
import { test } from "./support/test.mjs";
import { assertTree, checkpointOf, startUndo, treeOf } from "./support/undo.mjs";

const FILES = { "a.txt": "one\n", "b.txt": "two\n", "src/deep/c.txt": "three\n" };
const [since, force, overwrite] = [true, true, true];

const at = (name, more) => ({ path: `project/${name}`, ...more });
const between = (from, to) => ({ from: `project/${from}`, to: `project/${to}`, overwrite });
const patch = (text) => ({ cwd: "project", patch: text });
const replacement = { oldString: "one", newString: "1" };

test("each file tool names what it changed, and is undone and redone", async (t) => {
  const { project, call, undo, assertChanged } = await startUndo(t, FILES);
  fs.chmodSync(project.path("a.txt"), 0o750);
  fs.chmodSync(project.path("src/deep"), 0o700);
  fs.mkdirSync(project.path("src/empty"));
  project.link({ "src/link": "../a.txt" });
  const before = treeOf(project);
  const three = envelope(
    ...["*** Update File: a.txt", "*** Move to: new/a.txt", "-one", "+1"],
    "*** Delete File: b.txt",
  );
  for (const [tool, args, names] of [
    ["write", at("a.txt", { content: "1", overwrite }), ["a.txt"]],
    ["write", at("new/deep/d.txt", { content: "" }), ["new/deep/d.txt"]],
    ["write", at("src/link", { content: "1", overwrite }), ["a.txt"]],
    ["edit", at("a.txt", replacement), ["a.txt"]],
    ["multi_edit", at("a.txt", { edits: [replacement] }), ["a.txt"]],
    ["apply_patch", patch(three), ["a.txt", "b.txt", "new/a.txt"]],
    ["apply_patch", patch(unified("a.txt", "@@ -1 +1 @@", "-one", "+1")), ["a.txt"]],
    ["move_file", between("a.txt", "b.txt"), ["a.txt", "b.txt"]],
    ["move_file", between("src", "new/lib"), ["src", "new/lib"]],
    ["copy_file", between("a.txt", "b.txt"), ["b.txt"]],
    ["delete_file", at("src/link"), ["src/link"]],
    ["delete_file", at("src", { recursive: true }), ["src"]],
    ["create_directory", at("new/deep"), ["new/deep"]],
  ]) {
    const result = await call(tool, args);
    assertChanged(result, names);
    const after = treeOf(project);
    const undone = await undo(result);
    assertTree(project, before, `after undoing ${tool}, the tree`);
    const redone = await undo(undone);
    assertTree(project, after, `after redoing ${tool}, the tree`);
    await undo(redone);
  }
});

test("a call that changes nothing leaves no checkpoint, nor does a second undo", async (t) => {
  const { project, write, bash, undo, list } = await startUndo(t, FILES);
  assert.equal((await write("a.txt", "one\n")).data.checkpointId, undefined);
  const { meta, text } = await bash("touch a.txt; echo x > gone; rm gone");
  assert.deepEqual([meta.checkpointId, meta.changed, text], [undefined, undefined, "[exit 0]"]);
  assert.deepEqual((await list()).meta.checkpoints, []);

  const written = await write("a.txt", "1");
  await undo(written);
  const again = await undo(written);
  assert.deepEqual([again.data.changed, again.data.checkpointId], [[], undefined]);
  assert.match(again.text, /Nothing needed to change/);
  assert.deepEqual(project.snapshot(), FILES);
});

test("one call is taken back, and the later ones stay", async (t) => {
  const { project, write, undo } = await startUndo(t, FILES);
  const first = await write("new/first.txt", "1");
  await write("new/second.txt", "2");
  await undo(first);
  assert.deepEqual(project.snapshot(), { ...FILES, "new/second.txt": "2" });
});

for (const [what, change] of Object.entries({
  rewritten: (path) => fs.writeFileSync(path, "ONE\n"),
  deleted: (path) => fs.rmSync(path),
  "made executable": (path) => fs.chmodSync(path, 0o755),
  "replaced by a folder": (path) => {
    fs.rmSync(path);
    fs.mkdirSync(path);
  },
})) {
  test(`a file ${what} since is named, and only force takes the call back`, async (t) => {
    const { project, bash, undo, refuse } = await startUndo(t, FILES);
    const before = treeOf(project);
    const result = await bash("echo uno > a.txt; echo dos > b.txt");
    change(project.path("a.txt"));
    const owners = treeOf(project);
    const error = await refuse(result);
    assertError(error, "CONFLICT", /a\.txt/, /force/);
    assert.doesNotMatch(error.message, /b\.txt/);
    const forced = await undo(result, { force });
    assertTree(project, before);
    await undo(forced);
    assertTree(project, owners);
  });
}

test("a file comes back although its folder has been deleted since", async (t) => {
  const { project, call, undo } = await startUndo(t, FILES);
  const deleted = await call("delete_file", at("src/deep/c.txt"));
  fs.rmSync(project.path("src"), { recursive: true });
  await undo(deleted, { force });
  assert.deepEqual(project.snapshot(), FILES);
});

test("a folder that has become a link is not written through", async (t) => {
  const { home, project, gateway, write } = await startUndo(t, FILES);
  const checkpointId = checkpointOf(await write("src/deep/c.txt", "3"));
  home.outside.write({ "c.txt": "3" });
  fs.rmSync(project.path("src/deep"), { recursive: true });
  project.link({ "src/deep": home.outside.root });
  await gateway.tools.attempt("undo", { checkpointId, force });
  assert.deepEqual(home.outside.snapshot(), { "c.txt": "3" });
});

test("the owner's file in a folder that a call made is kept", async (t) => {
  const { project, bash, undo } = await startUndo(t, FILES);
  const made = await bash("mkdir new; echo x > new/made");
  project.write({ "new/mine": "mine" });
  await undo(made);
  assert.deepEqual(project.snapshot(), { ...FILES, "new/mine": "mine" });
});

test("since leaves the owner's files, unless forced", async (t) => {
  const { project, write, bash, undo } = await startUndo(t, FILES);
  const first = await bash("echo 1 > a.txt");
  const mine = { "b.txt": "mine", "notes.txt": "mine" };
  project.write(mine);
  await write("a.txt", "again");
  await bash("rm -r src");
  const undone = await undo(first, { since });
  assert.deepEqual(project.snapshot(), { ...FILES, ...mine });
  assert.match(undone.data.note, /Left alone.*b\.txt.*notes\.txt/);
  await undo(first, { since, force });
  assert.deepEqual(project.snapshot(), FILES);
});

for (const hasRun of [true, false]) {
  test(`since names a file that the owner changed between two calls, ${hasRun ? "after" : "before"} a first command`, async (t) => {
    const { project, write, bash, refuse } = await startUndo(t, FILES);
    if (hasRun) await bash("true");
    const first = await write("a.txt", "1");
    project.write({ "a.txt": "mine" });
    await write("a.txt", "2");
    assertError(await refuse(first, { since }), "CONFLICT", /a\.txt/);
  });
}

test("since covers its conversation anywhere, and others in its project", async (t) => {
  const { home, project, call, write, bash, undo } = await startUndo(t, FILES);
  const [ours, theirs] = [conversation("ours"), conversation("theirs")];
  const [second, third] = [home.folder("second"), home.folder("third")];
  const first = await bash("echo 1 > a.txt", {}, ours);
  await call("write", { path: second.path("ours"), content: "x" }, ours);
  await write("b.txt", "theirs", theirs);
  await call("write", { path: third.path("theirs"), content: "x" }, theirs);
  await undo(first, { since }, ours);
  assert.deepEqual(
    [project, second, third].map((folder) => folder.snapshot()),
    [FILES, {}, { theirs: "x" }],
  );
});

test("file tools are covered outside any project, and for ignored files", async (t) => {
  const files = { ".gitignore": "*.log\n", "run.log": "old" };
  const { home, call, undo } = await startUndo(t, files, { homeFiles: { "note.txt": "old" } });
  home.outside.write({ "note.txt": "old" });
  for (const path of [
    home.path("note.txt"),
    home.outside.path("note.txt"),
    home.path("project/run.log"),
  ]) {
    await undo(await call("write", { path, content: "new", overwrite }));
    await undo(await call("delete_file", { path }));
    assert.equal(fs.readFileSync(path, "utf8"), "old", path);
  }
  await undo(await call("write", { path: home.path("new/deep/note.txt"), content: "new" }));
  assert.equal(home.has("new"), false);
});

test("a hard link's other name follows the undo as it followed the change", async (t) => {
  const { home, project, write, bash, undo } = await startUndo(t, FILES);
  fs.linkSync(project.path("a.txt"), project.path("twin"));
  fs.linkSync(project.path("a.txt"), home.outside.path("twin"));
  const texts = () => [project.text("a.txt"), project.text("twin"), home.outside.text("twin")];
  for (const change of [() => write("a.txt", "1"), () => bash("printf 1 > a.txt")]) {
    const result = await change();
    assert.deepEqual(texts(), ["1", "1", "1"]);
    await undo(result);
    assert.deepEqual(texts(), ["one\n", "one\n", "one\n"]);
  }
});

test("undoing a hard link that replaced a file leaves the link's source alone", async (t) => {
  const { project, bash, undo } = await startUndo(t, FILES);
  await undo(await bash("ln -f a.txt b.txt"));
  assert.deepEqual(project.snapshot(), FILES);
});

test("a file is undone after a command's hard link to it has been undone", async (t) => {
  const { project, write, bash, undo } = await startUndo(t, FILES);
  const written = await write("a.txt", "1");
  await undo(await bash("ln a.txt twin"));
  await undo(written);
  assert.deepEqual(project.snapshot(), FILES);
});

test("a checkpointId that is not one is refused", async (t) => {
  const { project, gateway, write } = await startUndo(t, FILES);
  const id = checkpointOf(await write("a.txt", "1"));
  const unknown = [
    "0",
    "1",
    "nonsense",
    "../a.txt",
    "設計",
    "z".repeat(40),
    `${id}0`,
    id.slice(0, -1),
    `-${id}`,
    `${id}!`,
  ];
  for (const checkpointId of unknown) {
    for (const [tool, more] of [["undo"], ["undo", { since, force }], ["checkpoint_list"]]) {
      const error = await gateway.tools.failure(tool, { checkpointId, ...more });
      assertError(error, "NOT_FOUND", /No changes are recorded/);
    }
  }
  for (const checkpointId of [undefined, "", "z".repeat(41), [id]]) {
    assertError(await gateway.tools.failure("undo", { checkpointId }), "INVALID_ARGUMENTS");
  }
  assert.equal(project.text("a.txt"), "1");
});
