import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { repo, repository } from "./support/repository.mjs";
import { assertBounded, assertError, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

test("git_status gives the branch and each file's two states", async (t) => {
  const files = { edited: "1", staged: "2", deleted: "3", old: "4", same: "5" };
  const { git, project } = await repository(t, files);
  assert.deepEqual((await git("status")).data.files, []);
  await project.git("switch", "--quiet", "--create", "topic/one");
  project.write({ edited: "changed", staged: "changed", untracked: "" });
  fs.rmSync(project.path("deleted"));
  await project.git("add", "staged");
  await project.git("mv", "old", "renamed");

  const { data } = await git("status");

  assert.equal(data.branch, "topic/one");
  const code = ({ index, worktree }) => `${index}${worktree}`.replaceAll(" ", ".");
  assert.deepEqual(Object.fromEntries(data.files.map((file) => [file.path, code(file)])), {
    deleted: ".D",
    edited: ".M",
    renamed: "R.",
    staged: "M.",
    untracked: "??",
  });
});

test("the git tools work before the first commit", async (t) => {
  const { project, tools } = await startGateway(t, { files: { "a.txt": "one\n" } });
  await project.git("init", "--quiet", "--initial-branch=main");
  assert.equal((await tools.call("git_status", { repo })).data.branch, "main");
  await tools.call("git_diff", { repo });
  await tools.call("git_commit", { repo, message: "First" });
  assert.equal(await project.git("show", "HEAD:a.txt"), "one\n");
});

test("a folder that is no repository gets a clear error", async (t) => {
  const { tools } = await startGateway(t);
  for (const tool of ["git_status", "git_diff", "git_log", "git_add"]) {
    assertError(await tools.failure(tool, { repo }), "GIT_FAILED", /not (in )?a git repository/i);
  }
});

test("git_diff is git's own diff, whatever the owner's display settings", async (t) => {
  const { git, project } = await repository(t);
  project.write({ "a.txt": "二\n" });
  const expected = await project.git("diff");
  await project.git("config", "color.ui", "always");
  await project.git("config", "diff.external", "false");
  const { text } = await git("diff");
  assert.ok(text.startsWith(expected.trimEnd()), text);
});

test("a large diff is bounded, and says so", async (t) => {
  const { git, project } = await repository(t);
  project.write({ "a.txt": numbered(30_000, (n) => `line ${n}\n`).join("") });
  const result = await git("diff");
  assertBounded(result);
  assert.match(result.text, /^diff --git a\/a\.txt/);
  assert.match(result.text, /^\[.+\]$/m);
});

test("git_log gives the newest n commits", async (t) => {
  const { git, project } = await repository(t);
  for (const subject of ["Second", "Third 三"]) {
    await project.git("commit", "--quiet", "--allow-empty", "--message", subject);
  }
  const { text } = await git("log", { n: 2 });
  assert.match(text, /Third 三.*Second/s);
  assert.doesNotMatch(text, /Start/);
  assert.ok(text.includes((await project.git("rev-parse", "HEAD")).slice(0, 7)), text);
});

test("git_commit commits everything, or only what is staged, as the owner", async (t) => {
  const { git, project, tools } = await repository(t);
  const committed = () => project.gitNames("diff", "--name-only", "HEAD~", "HEAD");
  const message = '--amend "it" $(now)\n\nThe body\'s 二 line.';
  project.write({ "a.txt": "two\n", "b.txt": "", "c.txt": "" });

  await git("add", { paths: ["b.txt"] });
  const { text } = await git("commit", { message, addAll: false });
  assert.deepEqual(await committed(), ["b.txt"]);
  assert.equal(await project.git("log", "-1", "--format=%an: %B"), `Test Owner: ${message}\n\n`);
  assert.ok(text.includes((await project.git("rev-parse", "HEAD")).slice(0, 7)), text);

  await git("commit", { message: "The rest" });
  assert.deepEqual(await committed(), ["a.txt", "c.txt"]);
  const error = await tools.failure("git_commit", { repo, message: "Nothing" });
  assertError(error, "GIT_FAILED", /nothing to commit/i);
});

test("a hook that refuses a commit is quoted in the error", async (t) => {
  const { project, tools } = await repository(t);
  const hook = ".git/hooks/pre-commit";
  project.write({ "a.txt": "two\n", [hook]: "#!/bin/sh\necho lint found a fault\nexit 1\n" });
  fs.chmodSync(project.path(hook), 0o755);
  const error = await tools.failure("git_commit", { repo, message: "Change" });
  assertError(error, "GIT_FAILED", /lint found a fault/);
  assert.equal(await project.git("log", "--format=%s"), "Start\n");
});

test("V1: adding . stages neither ignored files nor the repository's own", async (t) => {
  const { git, project, staged, tools } = await repository(t, { ".gitignore": "*.log\n" });
  project.write({ "new.txt": "", "app.log": "" });
  await git("add", { paths: ["."] });
  assert.deepEqual(await staged(), ["new.txt"]);
  assert.match((await tools.failure("git_add", { repo, paths: ["absent"] })).message, /absent/);
});

test("V2: status gives real names, and adding one stages that file alone", async (t) => {
  const { git, project, staged } = await repository(t);
  const names = ["*.md", "--all", ":colon", "line\nbreak", 'say "hi".txt', "設計 メモ.md"];
  project.write(Object.fromEntries(names.map((name) => [name, ""])));

  const { files } = (await git("status")).data;

  assert.deepEqual(files.map(({ path }) => path).sort(), names);
  for (const [index, name] of names.entries()) {
    await git("add", { paths: [name] });
    assert.deepEqual(await staged(), names.slice(0, index + 1));
  }
});

test("V3: polling git_status never makes the owner's commits fail", async (t) => {
  const { git, project } = await repository(t);
  let committing = true;
  const poll = async () => {
    while (committing) await git("status");
  };
  const commit = async () => {
    for (let n = 0; n < 100; n++) {
      project.write({ "a.txt": `${n}\n` });
      await project.git("commit", "--quiet", "--all", `--message=${n}`);
    }
  };
  const stop = () => {
    committing = false;
  };

  await Promise.all([poll(), commit().finally(stop)]);

  assert.equal(project.has(".git/index.lock"), false);
});

test("V3: looking does not rewrite a stale index", async (t) => {
  const { git, project } = await repository(t);
  fs.utimesSync(project.path("a.txt"), 1, 1);
  const index = project.bytes(".git/index");
  for (const verb of ["status", "diff"]) {
    await git(verb);
    assert.ok(project.bytes(".git/index").equals(index), `git_${verb} rewrote the index`);
  }
});
