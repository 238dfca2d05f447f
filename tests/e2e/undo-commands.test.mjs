// What commands, jobs, git tools and project tools change is reported and can be taken back.
import assert from "node:assert/strict";
import fs from "node:fs";
import { lacks, ownShell } from "./support/owner.mjs";
import { unified } from "./support/patching.mjs";
import { killIfAlive, Sleeper } from "./support/processes.mjs";
import { commitFiles, hashOf } from "./support/repository.mjs";
import { assertBounded, numbered } from "./support/results.mjs";
import { defer, test, until } from "./support/test.mjs";
import { assertTree, checkpointOf, startUndo, treeOf, undoer } from "./support/undo.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

const FILES = { "a.txt": "one\n", "b.txt": "two\n", "src/deep/c.txt": "three\n" };

/** Runs `command` in a repository and takes it back with one call, which must leave .git alone. */
async function takeBack({ project, bash, undo }, command) {
  const before = treeOf(project);
  const result = await bash(command);
  assert.notDeepEqual(treeOf(project), before);
  const git = treeOf(project.folder(".git"));
  const undone = await undo(result);
  assertTree(project, before);
  assertTree(project.folder(".git"), git, ".git");
  return { result, undone };
}

test("sed -i over 500 files is taken back with one call", async (t) => {
  const names = numbered(500, (n) => `src/${n % 20}/file-${n}.js`);
  const started = await startUndo(t, Object.fromEntries(names.map((it) => [it, `old ${it}\n`])));
  await started.project.initRepository();
  const { result, undone } = await takeBack(started, "sed -i s/old/new/ src/*/*.js");
  started.assertChanged(result, names);
  started.assertChanged(undone, names);
  assert.match(result.text, /Changed: .* and \d+ more\. checkpointId/);
  assertBounded(result, 2000);
});

test("git clean -fd is taken back with one call", async (t) => {
  const started = await startUndo(t, FILES);
  const { project } = started;
  await project.initRepository();
  project.write({ "notes.md": "untracked", "drafts/deep/x.bin": Buffer.from([0, 255]) });
  project.writeScripts({ "src/run.sh": "true" });
  project.link({ "drafts/link": "../a.txt" });
  fs.mkdirSync(project.path("empty"), 0o700);
  const { result } = await takeBack(started, "git clean -fd");
  const names = ["drafts/deep/x.bin", "drafts/link", "empty", "notes.md", "src/run.sh"];
  started.assertChanged(result, names);
});

test("a script that deletes a source folder is taken back with one call", async (t) => {
  const started = await startUndo(t, FILES);
  started.project.writeScripts({ "clean.sh": "rm -r src" });
  await started.project.initRepository();
  started.project.write({ "src/deep/c.txt": "not committed", "src/new.txt": "untracked" });
  await takeBack(started, "./clean.sh");
});

test("a commit stays when its command is taken back", async (t) => {
  const started = await startUndo(t, FILES);
  await started.project.initRepository();
  await takeBack(started, "echo 1 > a.txt; git commit --quiet --all --message=Kept");
  assert.equal(await started.project.git("log", "-1", "--format=%s"), "Kept\n");
});

test("a command that fails names its changes and its checkpoint in the text", async (t) => {
  const { project, shell, undo, assertChanged } = await startUndo(t, FILES);
  const result = await shell().attempt("echo 1 > a.txt; mv b.txt src; exit 3");
  assertChanged(result, ["a.txt", "b.txt", "src/b.txt"]);
  const note = `[Changed: a.txt, b.txt, src/b.txt. checkpointId ${checkpointOf(result)}]`;
  assert.equal(result.text, `[exit 3]\n${note}`);
  await undo(result);
  assert.deepEqual(project.snapshot(), FILES);
});

test("the owner's changes before a command are not taken back with it", async (t) => {
  const { project, bash, undo, assertChanged } = await startUndo(t, FILES);
  await bash("true");
  const mine = { "a.txt": "mine\n", "b.txt": "mine\n" };
  project.write(mine);
  const result = await bash("echo more >> a.txt");
  assertChanged(result, ["a.txt"]);
  await undo(result);
  assert.deepEqual(project.snapshot(), { ...FILES, ...mine });
});

test("a command is covered in the repository around it, and in one that it enters", async (t) => {
  const { home, project, bash, undo } = await startUndo(t, FILES);
  const other = home.folder("other");
  other.write({ "package.json": "{}" });
  await project.initRepository();
  const command = `echo 1 > ../../a.txt; cd ${other.root} && echo 1 > package.json`;
  await undo(await bash(command, { cwd: project.path("src/deep") }));
  assert.deepEqual([project.snapshot(), other.snapshot()], [FILES, { "package.json": "{}" }]);
});

test("names that are not UTF-8, and the longest ones, come back", async (t) => {
  const { project, bash, undo, list } = await startUndo(t, { ["n".repeat(255)]: "long" });
  fs.writeFileSync(Buffer.from(project.path("caf\xe9"), "latin1"), "latin1");
  const before = treeOf(project);
  const result = await bash("rm caf* nnn*; touch $'\\xff\\xfe'");
  assert.equal((await list({ diff: true })).meta.checkpoints[0].changedCount, 3);
  await undo(result);
  assertTree(project, before);
});

test("a background job's changes are listed at its end, and no file tool's with them", async (t) => {
  const { home, project, shell, write, undo, assertChanged } = await startUndo(t, FILES);
  const gate = home.folder("gates").gate(t);
  const job = await shell().start(`echo 1 > a.txt; echo ready; ${gate.wait}; rm -r src`);
  await shell().expect(job, "ready");
  await write("b.txt", "written");
  gate.open();
  const result = await shell().finish(job);
  assertChanged(result, ["a.txt", "src/deep/c.txt"]);
  await undo(result);
  assert.deepEqual(project.snapshot(), { ...FILES, "b.txt": "written" });
});

test("a job is taken back while it runs, by the checkpoint of its start", async (t) => {
  const { project, call, shell, undo } = await startUndo(t, FILES);
  const command = `echo 1 > a.txt; echo ready; ${new Sleeper(t).command}`;
  const begun = await call("shell_run_background", { cwd: project.root, command });
  await shell().expect(begun.meta.processId, "ready");
  await undo(begun);
  assert.deepEqual(project.snapshot(), FILES);
  await shell().stop(begun.meta.processId);
});

test("the owner's changes after a job's end are not the job's, though nobody read it", async (t) => {
  const { project, call, shell, undo } = await startUndo(t, FILES);
  const begun = await call("shell_run_background", { cwd: project.root, command: "rm a.txt" });
  await until("the job is recorded", async () => {
    const ended = (await shell().jobs()).every(({ status }) => status !== "running");
    return ended && (await call("checkpoint_list")).meta.checkpoints.length > 0;
  });
  project.write({ "b.txt": "mine" });
  await undo(begun);
  assert.deepEqual(project.snapshot(), { ...FILES, "b.txt": "mine" });
});

test("a job that ends while the gateway is dead is taken back whole", async (t) => {
  const { project, gateway, shell, undo, assertChanged } = await startUndo(t, FILES);
  const sleeper = new Sleeper(t);
  const job = await shell().start(`echo 1 > a.txt; ${sleeper.command}; rm -r src; touch new`);
  await sleeper.started();
  await gateway.kill();
  sleeper.pids().forEach(killIfAlive);
  await until("the job has made its last change", () => project.has("new"));
  await gateway.start();
  const result = await shell().finish(job);
  assertChanged(result, ["a.txt", "new", "src/deep/c.txt"]);
  await undo(result);
  assert.deepEqual(project.snapshot(), FILES);
});

test("the reply says when two jobs shared a project", async (t) => {
  const { shell, bash } = await startUndo(t, FILES);
  const job = await shell().start(new Sleeper(t).command);
  assert.match((await bash("echo 1 > a.txt")).text, /Another job ran in the project/);
  await shell().stop(job);
  assert.doesNotMatch((await bash("echo 2 > a.txt")).text, /Another job/);
});

test("git tools name what they changed, and are taken back", async (t) => {
  const config = { tools: { profile: "full" } };
  const { project, call, undo, assertChanged } = await startUndo(t, FILES, { config });
  await project.initRepository();
  const start = await hashOf(project, "HEAD");
  await commitFiles(project, "Second", { "b.txt": "second\n" });
  for (const [tool, args, names] of [
    ["git_restore", { file: "a.txt" }, ["a.txt"]],
    ["git_stash", {}, ["a.txt"]],
    ["git_reset_hard", {}, ["a.txt"]],
    ["git_apply_patch", { patch: unified("b.txt", "@@ -1 +1 @@", "-second", "+2") }, ["b.txt"]],
    ["git_checkout", { name: "old", create: true, from: start }, ["b.txt"]],
  ]) {
    project.write({ "a.txt": "not committed\n" });
    const before = treeOf(project);
    const result = await call(tool, { repo: "project", ...args });
    assertChanged(result, names);
    await undo(result);
    assertTree(project, before, `after undoing ${tool}, the tree`);
  }
});

test("a project tool names what it changed, and is taken back", async (t) => {
  const files = { ...FILES, Makefile: "format:\n\techo formatted > a.txt\n" };
  const { home, project, call, undo, assertChanged } = await startUndo(t, files);
  if (lacks(t, home, "make")) return;
  const result = await call("project_run_format", { path: "project" });
  assertChanged(result, ["a.txt"]);
  await undo(result);
  assert.deepEqual(project.snapshot(), files);
});

for (const [what, command, readOnly] of [
  ["that a command made", "mkdir -p new/deep; touch new/deep/x; chmod -R a-w new src", []],
  ["that a command removed", "chmod -R u+w src; rm -r src", ["src", "src/deep"]],
  ["in which a command changed a file", "echo 3 > src/deep/c.txt", ["src/deep"]],
  [
    "that a command opened and closed",
    "cd src/deep; chmod u+w .; mv c.txt d; chmod u-w .",
    ["src/deep"],
  ],
]) {
  test(`undo gets past a read-only folder ${what}`, async (t) => {
    const home = new WrappedHome(t, { files: FILES });
    const { project } = home;
    defer(t, () => ownShell(project, "chmod -R u+w ."));
    // Modes do not bind root.
    if (process.getuid() === 0) {
      if (lacks(t, home, "unshare")) return;
      home.launcher.unshift("unshare", "--map-user=1000", "--map-group=1000");
    }
    const { tools } = await home.start(t);
    const { bash, undo } = undoer(home, () => tools);
    for (const name of readOnly) fs.chmodSync(project.path(name), 0o555);
    const before = treeOf(project);
    await undo(await bash(command));
    assertTree(project, before);
  });
}
