// The git tools for branches, stashes, history and worktrees.
import assert from "node:assert/strict";
import fs from "node:fs";
import { approve, asked, configure } from "./support/owner.mjs";
import { lines, unified } from "./support/patching.mjs";
import { commitFiles, hashOf, repo, repository } from "./support/repository.mjs";
import { assertBounded, assertError, linesOf, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const FULL = { config: { tools: { profile: "full" } } };

const currentBranch = async (folder) => (await folder.git("branch", "--show-current")).trim();

test("git_is_dirty counts changed, staged and new files, but not ignored ones", async (t) => {
  const { git, project } = await repository(t, { "a.txt": "one\n", ".gitignore": "*.log\n" });
  const dirty = async () => (await git("is_dirty")).data.dirty;
  await project.git("config", "status.showUntrackedFiles", "no");
  project.write({ "app.log": "" });
  assert.equal(await dirty(), false);
  for (const name of ["a.txt", "new.txt"]) {
    project.write({ [name]: "two\n" });
    assert.equal(await dirty(), true, name);
    await project.git("add", name);
    assert.equal(await dirty(), true, name);
    await commitFiles(project, "Change");
    assert.equal(await dirty(), false, name);
  }
});

test("git_checkout creates and switches branches, and git_branch lists them", async (t) => {
  const { git, project, refuse } = await repository(t);
  const second = await commitFiles(project, "Second", { "a.txt": "two\n" });
  await git("checkout", { name: "topic/設計", create: true });
  assert.equal(await hashOf(project, "topic/設計"), second);
  await git("checkout", { name: "older", create: true, from: "main~" });
  assert.equal(project.text("a.txt"), "one\n");

  const { data } = await git("branch");
  assert.deepEqual(
    [data.current, data.branches.sort()],
    ["older", ["main", "older", "topic/設計"]],
  );
  assert.deepEqual(data.stashes, []);

  assertError(await refuse("checkout", { name: "main", create: true }), "GIT_FAILED", /main/);
  assertError(await refuse("checkout", { name: "absent" }), "GIT_FAILED", /absent/);
  await git("checkout", { name: "main" });
  assert.deepEqual([await currentBranch(project), project.text("a.txt")], ["main", "two\n"]);
});

test("git_checkout never discards a change", async (t) => {
  const { project, refuse } = await repository(t);
  await project.git("branch", "older");
  await commitFiles(project, "Second", { "a.txt": "two\n" });
  project.write({ "a.txt": "unsaved\n" });
  for (const name of ["older", "a.txt", "."]) await refuse("checkout", { name });
  assert.deepEqual([await currentBranch(project), project.text("a.txt")], ["main", "unsaved\n"]);
});

test("git_restore unstages or discards exactly the file named", async (t) => {
  const all = (text) => ({ "*.txt": text, "--staged": text, "a.txt": text });
  const { git, project, refuse, staged } = await repository(t, all("one\n"));
  project.write(all("two\n"));
  await project.git("add", "--all");
  for (const file of ["*.txt", "--staged"]) {
    await git("restore", { file, staged: true });
    assert.equal(project.text(file), "two\n");
    await git("restore", { file });
  }
  assert.deepEqual(await staged(), ["a.txt"]);
  assert.deepEqual(project.snapshot(), { ...all("one\n"), "a.txt": "two\n" });
  assertError(await refuse("restore", { file: "absent" }), "GIT_FAILED", /absent/);
});

test("git_stash puts changes away and brings them back", async (t) => {
  const { git, project, refuse } = await repository(t);
  project.write({ "a.txt": "two\n" });
  await git("stash", { message: "--all 設計" });
  assert.equal(project.text("a.txt"), "one\n");
  const { stashes } = (await git("branch")).data;
  assert.equal(stashes.length, 1);
  assert.match(stashes[0], /--all 設計/);

  await git("stash", { pop: true });
  assert.deepEqual([project.text("a.txt"), await project.git("stash", "list")], ["two\n", ""]);
  assertError(await refuse("stash", { pop: true }), "GIT_FAILED");
});

test("git_reset moves the branch and the index, and never the files", async (t) => {
  const { git, project, refuse, staged } = await repository(t);
  const start = await hashOf(project, "HEAD");
  await commitFiles(project, "Second", { "a.txt": "two\n" });
  await git("reset", { mode: "soft", ref: "HEAD~" });
  assert.deepEqual([await hashOf(project, "HEAD"), await staged()], [start, ["a.txt"]]);
  await git("reset");
  assert.deepEqual(await staged(), []);
  assertError(await refuse("reset", { mode: "hard" }), "INVALID_ARGUMENTS", /mode/);
  assert.equal(project.text("a.txt"), "two\n");
});

test("a hard reset waits for two approvals", async (t) => {
  const { git, home, project, tools } = await repository(t);
  await configure(home, { "tools.profile": "full" });
  project.write({ "a.txt": "two\n" });
  const request = await asked(tools, "git_reset_hard", { repo });
  assert.deepEqual(
    [request.risk, request.requirement, project.text("a.txt")],
    [4, "double", "two\n"],
  );
  await approve(home, request);
  await git("reset_hard");
  assert.equal(project.text("a.txt"), "one\n");
});

test("git_apply_patch applies git's own diffs, binary ones too, all or none", async (t) => {
  const { git, project, refuse } = await repository(t, { "a.txt": "one\n", "b.bin": "\0one" });
  const [before, after] = [project.snapshot(), { "a.txt": "二\n", "b.bin": "\0two" }];
  project.write(after);
  const patch = await project.git("diff", "--binary");
  project.write({ "b.bin": "\0other", "a.txt": "one\n" });
  assert.match((await refuse("apply_patch", { patch })).message, /b\.bin/);
  assert.equal(project.text("a.txt"), "one\n");

  project.write(before);
  await git("apply_patch", { patch });
  assert.deepEqual(project.snapshot(), after);
});

test("git_show gives a commit, or a file as it was", async (t) => {
  const { git, project, refuse } = await repository(t, { "設計 a.txt": "one\n" });
  const long = lines(...numbered(30_000, (n) => `line ${n}`));
  await commitFiles(project, "Second", { "設計 a.txt": "two\n" });
  await commitFiles(project, "Third", { long });
  await project.git("config", "color.ui", "always");

  assert.match((await git("show", { ref: "HEAD~" })).text, /Test Owner.*Second.*^-one\n\+two$/ms);
  assert.deepEqual(linesOf(await git("show", { ref: "HEAD~2", file: "設計 a.txt" })), ["one"]);
  const cut = await git("show", { ref: "HEAD" });
  assertBounded(cut);
  assert.match(cut.text, /^\[.+\]$/m);
  assertError(await refuse("show", { ref: "HEAD", file: "absent" }), "GIT_FAILED", /absent/);
});

test("git_blame gives the commit of each line in a range", async (t) => {
  const { git, project } = await repository(t, { "-a": "one\ntwo\nthree\n" }, FULL);
  const start = (await hashOf(project, "HEAD")).slice(0, 6);
  const second = (await commitFiles(project, "Second", { "-a": "one\n二\nthree\n" })).slice(0, 6);
  const blame = async (range) =>
    linesOf(await git("blame", { file: "-a", ...range })).map((line) =>
      /([0-9a-f]{6}).*Test Owner.*\s(\S+)$/.exec(line).slice(1).join(" "),
    );
  const all = [`${start} one`, `${second} 二`, `${start} three`];
  assert.deepEqual(await blame(), all);
  assert.deepEqual(await blame({ startLine: 2, endLine: 2 }), [all[1]]);
  assert.deepEqual(await blame({ startLine: 2 }), all.slice(1));
  assert.deepEqual(await blame({ endLine: 2 }), all.slice(0, 2));
});

test("G3: a worktree is added, committed in, and removed only when clean", async (t) => {
  const { git, home, project, refuse } = await repository(t, undefined, FULL);
  const path = home.folder("trees").path("the topic");
  await git("worktree", { path, branch: "topic" });
  const tree = home.folder("trees/the topic");
  assert.equal(await currentBranch(tree), "topic");
  assert.ok((await git("branch")).data.worktrees.includes(path));

  tree.write({ "a.txt": "two\n" });
  assertError(await refuse("worktree", { path, remove: true }), "GIT_FAILED");
  await git("commit", { repo: path, message: "In the worktree" });
  await git("worktree", { path, remove: true });
  assert.deepEqual([fs.existsSync(path), project.text("a.txt")], [false, "one\n"]);

  await git("worktree", { path, branch: "topic" });
  assert.equal(tree.text("a.txt"), "two\n");
});

test("git tools do not write where file tools may not", async (t) => {
  const { home, project, refuse } = await repository(t, undefined, FULL);
  await configure(home, { "security.readOnlyPaths": ["~/project/a.txt", "~/closed"] });
  await refuse("apply_patch", { patch: unified("a.txt", "@@ -1 +1 @@", "-one", "+two") });
  assert.equal(project.text("a.txt"), "one\n");
  await refuse("worktree", { path: home.path("closed/tree"), branch: "topic" });
  assert.equal(home.has("closed/tree"), false);
});

test("no argument is taken for an option", async (t) => {
  const { project, refuse } = await repository(t, undefined, FULL);
  await project.git("branch", "other");
  project.write({ "a.txt": "unsaved\n" });
  const state = async () => [project.snapshot(), await project.git("branch", "--verbose")];
  const before = await state();
  const output = `--output=${project.path("written")}`;
  for (const [verb, args] of [
    ["checkout", { name: "--force" }],
    ["checkout", { name: "--detach" }],
    ["checkout", { name: "--orphan=new", create: true }],
    ["checkout", { name: "new", create: true, from: "--discard-changes" }],
    ["reset", { ref: "--hard" }],
    ["restore", { file: "--pathspec-from-file=a.txt" }],
    ["show", { ref: output }],
    ["show", { ref: output, file: "a.txt" }],
    ["blame", { file: output }],
    ["diff", { ref: output }],
    ["log", { ref: output }],
    ["worktree", { path: project.path("tree"), branch: "--detach" }],
    ["fetch", { remote: "--upload-pack=touch written" }],
    ["push", { remote: "--receive-pack=touch written" }],
  ]) {
    await refuse(verb, args);
    assert.deepEqual(await state(), before, `${verb} ${JSON.stringify(args)}`);
  }
});
