// Where a run works, and what its agent can reach from there.
import assert from "node:assert/strict";
import fs from "node:fs";
import { assertRun, checkoutOf, OBEY, standIn, startAutopilot } from "./support/autopilot.mjs";
import { CANARY, leaks } from "./support/guarded.mjs";
import { configure, ownShell, storeSecret } from "./support/owner.mjs";
import { commitFiles, hashOf } from "./support/repository.mjs";
import { numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";
import { assertTree, treeOf } from "./support/undo.mjs";

/** A run in `folder` copies a.txt, and applying it brings the copy there. */
async function assertRoundTrip({ run, finish }, folder) {
  const result = await run("$ cp a.txt copy.txt", { cwd: folder.root });
  assertRun(result, "succeeded");
  assert.ok(!folder.has("copy.txt"));
  await finish(result, "apply");
  assert.equal(folder.text("copy.txt"), folder.text("a.txt"));
}

test("eight runs at once disturb neither each other nor the checkout", async (t) => {
  const { project, desk, start, wait, shows, finish, branches } = await startAutopilot(t);
  project.write({ "a.txt": "stashed\n" });
  await project.git("stash", "--quiet");
  project.write({ "a.txt": "staged\n" });
  await project.git("add", "a.txt");
  project.write({ "a.txt": "unstaged\n" });
  const before = await checkoutOf(project);
  const gate = desk.gate(t);
  const begin = (n) => start(`$ cp a.txt f${n}; echo Busy; ${gate.wait}; echo Saw $(ls)`);
  const ids = await Promise.all(numbered(8, begin));
  for (const id of ids) await shows(id, /^ +Busy$/m);
  ids.forEach(gate.open);
  const results = await Promise.all(ids.map(wait));
  for (const [i, result] of results.entries()) {
    assert.deepEqual(result.meta.changed, [`f${i + 1}`], result.text);
    assert.match(result.text, new RegExp(`\nSaw a.txt f${i + 1}\n`));
  }
  assert.deepEqual(await checkoutOf(project), before);
  await Promise.all(results.map((it) => finish(it, "apply")));
  assert.deepEqual(Object.values(project.snapshot()), Array(9).fill("unstaged\n"));
  assert.equal(await branches(), "");
});

test("a run starts from staged, unstaged, deleted and untracked files", async (t) => {
  const files = { "a.txt": "1", gone: "1", ".gitignore": "*.log\n" };
  const { project, run, worktreeOf } = await startAutopilot(t, { files });
  project.write({ staged: "2", "forced.log": "3" });
  await project.git("add", "--force", "staged", "forced.log");
  project.write({ "a.txt": "4", "new/untracked": "5" });
  fs.rmSync(project.path("gone"));
  const expected = { ...project.snapshot(), made: "" };
  project.write({ "ignored.log": "6" });
  const result = await run("$ touch made");
  const { ".git": _, ...found } = worktreeOf(result).snapshot();
  assert.deepEqual([found, result.meta.changed], [expected, ["made"]]);
  assert.match(result.text, /uncommitted work/);
});

test("a run needs no commit and no git identity", async (t) => {
  const started = await startAutopilot(t, { git: false, homeFiles: { ".gitconfig": "" } });
  await started.project.git("init", "--quiet");
  await assertRoundTrip(started, started.project);
  assert.equal(await started.project.git("ls-files"), "");
});

test("a run works from a detached HEAD, a subfolder and the owner's own worktree", async (t) => {
  const started = await startAutopilot(t, { files: { "a.txt": "top", "sub dir/a.txt": "below" } });
  const { home, project } = started;
  await project.git("worktree", "add", "--quiet", home.path("linked"));
  await project.git("checkout", "--quiet", "--detach");
  home.write({ "linked/a.txt": "linked" });
  for (const folder of [home.folder("linked"), project.folder("sub dir"), project]) {
    await assertRoundTrip(started, folder);
  }
});

test("a run works in the middle of a merge, and whatever git is set to do", async (t) => {
  const started = await startAutopilot(t);
  const { project, desk } = started;
  await project.git("checkout", "--quiet", "-b", "other");
  await commitFiles(project, "Theirs", { "a.txt": "theirs\n" });
  await project.git("checkout", "--quiet", "main");
  await commitFiles(project, "Ours", { "a.txt": "ours\n" });
  await assert.rejects(project.git("merge", "other"));
  const settings = ["commit.gpgSign=true", "diff.noprefix=true", "color.ui=always"];
  for (const each of settings) await project.git("config", ...each.split("="));
  project.writeScripts({ ".git/hooks/post-checkout": `touch ${desk.path("hooked")}` });
  await assertRoundTrip(started, project);
  assert.match(await project.git("status", "--porcelain"), /^UU a.txt/);
  assert.ok(!desk.has("hooked"));
});

test("odd names, CRLF, binary files, modes and links are applied exactly", async (t) => {
  const files = { "crlf.txt": "a\r\nb\r\n", "b.bin": Buffer.from([0, 255]), old: "x", dir: "y" };
  const { home, project, run, finish } = await startAutopilot(t, { files });
  const edit = String.raw`printf 'c \r\n' >> crlf.txt; printf '\0\1' >> b.bin; chmod +x b.bin;
    mv old ./-new; rm dir; mkdir dir; ln -s ../b.bin dir/link; touch empty;
    for n in 'a "b"' 'é*' 'x\ny' '\377'; do echo 1 > "$(printf "$n")"; done`.replaceAll("\n", "");
  home.outside.write(files);
  await ownShell(home.outside, edit);
  await finish(await run(`$ ${edit}`), "apply");
  assertTree(project, treeOf(home.outside));
});

for (const setting of ["* text=auto", "* text eol=crlf", "* -text"]) {
  test(`a file keeps its CRLF line ends under ${setting}`, async (t) => {
    const files = { ".gitattributes": `${setting}\n`, "a.txt": "a\r\nb\r\n" };
    const { project, run, finish } = await startAutopilot(t, { files });
    await finish(await run("$ sed -i s/b/c/ a.txt"), "apply");
    assert.equal(project.text("a.txt"), "a\r\nc\r\n");
  });
}

test("a submodule can be read but not changed", async (t) => {
  const { home, project, run, finish } = await startAutopilot(t);
  home.outside.write({ "lib.c": "library\n" });
  await home.outside.initRepository();
  await project.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    home.outside.root,
    "lib",
  );
  await commitFiles(project, "Add lib");
  const result = await run("$ echo x > lib/lib.c; cp lib/lib.c copy; git status -s && echo Fine");
  assert.deepEqual(result.meta.changed, ["copy"], result.text);
  assert.match(result.text, /\nFine\n/);
  await finish(result, "apply");
  assert.deepEqual([project.text("copy"), project.text("lib/lib.c")], ["library\n", "library\n"]);
});

test("node_modules is usable and unchanged, and a monorepo's links stay in the run", async (t) => {
  const files = { ".gitignore": "node_modules\n", "packages/ui/index.js": "exports.v = 'old'" };
  const { project, run, finish } = await startAutopilot(t, { files });
  project.write({ "node_modules/dep/index.js": "exports.v = 'dep'" });
  project.writeScripts({ "node_modules/dep/cli": "echo tool" });
  project.link({
    "node_modules/@my/ui": "../../packages/ui",
    "node_modules/.bin/tool": "../dep/cli",
  });
  const before = treeOf(project.folder("node_modules"));
  const result = await run(
    "$ sed -i s/old/new/ packages/ui/index.js; echo > node_modules/dep/index.js; " +
      `mkdir node_modules/added && echo $(node -p 'require("dep").v + require("@my/ui").v') ` +
      "$(node_modules/.bin/tool)",
  );
  assert.match(result.text, /\ndepnew tool\n/);
  assert.deepEqual(result.meta.changed, ["packages/ui/index.js"]);
  await finish(result, "apply");
  assertTree(project.folder("node_modules"), before);
});

for (const state of ["untracked", "committed"]) {
  test(`a hidden file that is ${state} does not reach the worktree`, async (t) => {
    const { home, project, run } = await startAutopilot(t);
    project.write({ "private/note.txt": CANARY });
    if (state === "committed") await commitFiles(project, "Add a note");
    await configure(home, { "security.hiddenPaths": ["~/project/private"] });
    const result = await run("$ cat private/* ~/project/private/*; touch b");
    assertRun(result, "succeeded");
    assert.equal(await hashOf(project, `${result.meta.branch}^`), await hashOf(project, "HEAD"));
    assert.ok(!leaks(result), result.text);
  });
}

test("applying cannot change a read-only path", async (t) => {
  const config = { security: { readOnlyPaths: ["~/project/locked"] } };
  const files = { "a.txt": "one\n", "locked/b.txt": "two\n" };
  const { project, run, refuse } = await startAutopilot(t, { files, config });
  const error = await refuse(await run("$ echo x | tee a.txt locked/b.txt"), "apply");
  assert.deepEqual(project.snapshot(), files, error.message);
});

for (const mode of ["open", "strict"]) {
  for (const place of ["the home folder", "/tmp"]) {
    test(`in ${mode} mode an agent changes only its worktree, of a project in ${place}`, async (t) => {
      const { home, desk, run, worktreeOf } = await startAutopilot(t, { git: false });
      const project = place === "/tmp" ? desk.folder("project") : home.project;
      project.write({ "a.txt": "one\n" });
      await project.initRepository();
      await configure(home, { security: { mode, allowedDirectories: ["~", project.root] } });
      const other = worktreeOf(await run("$ touch other", { cwd: project.root }));
      const targets = [
        ...["a.txt", "new", ".git/config", ".git/hooks/pre-commit"].map((it) => project.path(it)),
        ...[other.path("a.txt"), "../beside", "~/new", "$(git rev-parse --git-dir)/HEAD", "own"],
      ];
      const probe = `$ for f in ${targets.join(" ")}; do echo >> $f && echo Wrote $f; done`;
      const result = await run(probe, { cwd: project.root });
      assert.deepEqual(result.text.match(/^Wrote .*/gm), ["Wrote own"], result.text);
    });
  }
}

test("an agent that wrecks its worktree's .git still has its work kept", async (t) => {
  const { project, run, finish } = await startAutopilot(t);
  await finish(await run("$ rm .git; git init -q; echo two > a.txt"), "apply");
  assert.deepEqual(project.snapshot(), { "a.txt": "two\n" });
  assert.doesNotMatch(await project.git("worktree", "list"), /worktrees/);
});

test("files in a repository that the agent made are applied too", async (t) => {
  const { project, run, finish } = await startAutopilot(t);
  await finish(await run("$ touch b; git init -q app; echo code > app/main.c"), "apply");
  assert.deepEqual(project.snapshot(), { "a.txt": "one\n", b: "", "app/main.c": "code\n" });
});

test("in a sparse checkout, a new folder is applied too", async (t) => {
  const { project, run, finish } = await startAutopilot(t, { files: { "in/a": "", "out/b": "" } });
  await project.git("sparse-checkout", "set", "in");
  await finish(await run("$ mkdir new; touch in/c new/d"), "apply");
  assert.deepEqual(project.snapshot(), { "in/a": "", "in/c": "", "new/d": "" });
});

test("an agent sees only its own login and secrets, and a command sees none", async (t) => {
  const look =
    "echo Saw $(cat ~/.one/login ~/.two/login ~/.codex/login) $(env | grep -oE ^ONE\\|^TWO)";
  const agents = {
    one: standIn(OBEY, { logins: ["~/.one"], secrets: ["ONE"] }),
    two: standIn(OBEY, { logins: ["~/.two"], secrets: ["TWO"] }),
  };
  const homeFiles = { ".one/login": "1", ".two/login": "2", ".codex/login": "3" };
  const { home, project, run, call, useChain } = await startAutopilot(t, { agents, homeFiles });
  await storeSecret(home, "ONE", "first-dummy-value");
  await storeSecret(home, "TWO", "second-dummy-value");
  assert.match((await run(`$ ${look}`, { mode: "plan" })).text, /\nSaw 1 ONE\n/);
  assert.match((await call("bash", { command: look, cwd: project.root })).text, /^Saw$/m);
  await useChain("two");
  assert.match((await run(`$ ${look}; touch ~/.two/new b`)).text, /\nSaw 2 TWO\n/);
  assert.ok(home.has(".two/new"));

  const told = await run("$ echo Key $TWO | tee key.txt", { mode: "pr" });
  const replies = [
    told,
    await run("$ echo Key $TWO >&2; exit 1"),
    await call("shell_get_output", { processId: told.meta.attempts[0].processId }),
    await call("autopilot_status", {}),
    await project.git("log", "--format=%B", told.meta.branch),
    await home.cli("agents", "logs", told.meta.jobId, "--json"),
  ];
  for (const reply of replies) assert.doesNotMatch(JSON.stringify(reply), /dummy-value/);
});
