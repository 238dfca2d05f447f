// Fetch, push and pull requests get the owner's logins; nothing that a repository controls does.
import "./support/loopback-only.mjs";
import assert from "node:assert/strict";
import fs from "node:fs";
import { Forge, PASSWORD } from "./support/forge.mjs";
import { approve, asked, configure, lacks } from "./support/owner.mjs";
import { run } from "./support/processes.mjs";
import { askedTwice, BARE, LOGINS, plantSpies, withRemote } from "./support/remote.mjs";
import { commitFiles, hashOf, repo } from "./support/repository.mjs";
import { assertError } from "./support/results.mjs";
import { Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";

for (const over of ["path", "http"]) {
  test(`git_push shows the remote and the commits, then pushes them (${over})`, async (t) => {
    const remote = await withRemote(t, over);
    const { home, project, bare, git, url } = remote;
    const start = await hashOf(project, "HEAD");
    await commitFiles(project, "Add the parser");
    const head = await commitFiles(project, "Fix 設計", { "a.txt": "two\n" });
    await project.git("tag", "--annotate", "--message=Private", "v1");
    await project.git("config", "push.followTags", "true");

    const request = await askedTwice(remote, "git_push", {}, url, "Add the parser", "Fix 設計");
    assert.doesNotMatch(request.summary, /\bStart\b/);
    assert.equal(await hashOf(bare, "main"), start);
    await approve(home, request);
    await git("push");

    assert.equal(await bare.git("show-ref"), `${head} refs/heads/main\n`);
    assert.equal(await hashOf(project, "origin/main"), head);
  });

  test(`git_push takes a branch, and never forces (${over})`, async (t) => {
    const { project, bare, owner, push, advance } = await withRemote(t, over);
    const [theirs, ours] = [await advance("main"), await commitFiles(project, "Ours")];
    await project.git("branch", "topic/one");
    await project.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
    assertError(await owner.failure("git_push", { repo }), "GIT_FAILED", /rejected/);
    for (const branch of ["+main", ":main", "main:other", "--force", "--mirror", "absent"]) {
      await owner.failure("git_push", { repo, branch });
    }
    await push({ branch: "topic/one" });
    const refs = `${theirs} refs/heads/main\n${ours} refs/heads/topic/one\n`;
    assert.equal(await bare.git("show-ref"), refs);
  });

  test(`git_fetch updates the remote's branches and nothing local (${over})`, async (t) => {
    const { project, git, refuse, advance } = await withRemote(t, over);
    const ours = await commitFiles(project, "Ours");
    await project.git("remote", "rename", "origin", "upstream");
    for (const branch of ["main", "topic/new", "main"]) {
      const theirs = await advance(branch);
      assert.doesNotMatch((await git("fetch", { remote: "upstream" })).text, /fatal/);
      assert.equal(await hashOf(project, `upstream/${branch}`), theirs);
    }
    assert.equal(await project.git("show-ref", "--heads"), `${ours} refs/heads/main\n`);
    await project.git("fsck", "--full");
    assert.match((await refuse("fetch")).message, /origin/);
  });

  test(`hooks and settings of neither repository see a login (${over})`, async (t) => {
    const { home, project, bare, tools, git, push, advance } = await withRemote(t, over);
    const head = await commitFiles(project, "Ours");
    await advance("topic");
    const loot = project.path(".git/loot");
    await plantSpies(project, ".git", loot);
    await plantSpies(bare, ".", loot);
    fs.writeFileSync(loot, "");

    const replies = [await git("fetch"), await push()];

    replies.push(await new Shell(tools, project).attempt(`cat ${LOGINS}`), await home.audit());
    assert.ok(!JSON.stringify(replies).includes(PASSWORD), "a reply holds the password");
    assert.ok(!fs.readFileSync(loot).includes(PASSWORD), "a spy saw the password");
    assert.equal(await hashOf(bare, "main"), head);
    await run("git", ["push", "origin", "main:other"], { env: home.env, cwd: project.root });
    assert.ok(
      fs.readFileSync(loot).includes(PASSWORD),
      "the spies do not work for the owner either",
    );
  });
}

test("a repository's settings cannot send the login or the commits elsewhere unseen", async (t) => {
  const remote = await withRemote(t, "http");
  const { home, project, bare, git, push, url } = remote;
  const other = await new Forge().listen(t);
  other.store = home.folder("other");
  const head = await commitFiles(project, "Ours");
  await project.git("config", "http.proxy", `http://${other.host}`);
  await project.git("config", "remote.origin.proxy", `http://${other.host}`);
  await git("fetch");
  await push();
  assert.deepEqual([other.requests, await hashOf(bare, "main")], [[], head]);

  await commitFiles(project, "More");
  const elsewhere = `http://${other.host}/${BARE}`;
  await project.git("config", `url.${elsewhere}.pushInsteadOf`, url);
  const request = await askedTwice(remote, "git_push", {});
  await approve(home, request);
  await remote.tools.attempt("git_push", { repo });
  assert.equal(other.requests.length > 0, request.summary.includes(elsewhere), request.summary);
});

for (const [what, change] of Object.entries({
  "another commit": ({ project }) => project.git("commit", "--amend", "--all", "--no-edit"),
  "another URL": ({ project, bare }) => project.git("remote", "set-url", "origin", bare.root),
})) {
  test(`an approval to push does not cover ${what}`, async (t) => {
    const remote = await withRemote(t, "http");
    const { home, project, bare, tools } = remote;
    const start = await hashOf(bare, "main");
    await commitFiles(project, "Approved");
    await approve(home, await asked(tools, "git_push", { repo }));
    project.write({ "a.txt": "never shown\n" });
    await change(remote);
    await asked(tools, "git_push", { repo });
    assert.equal(await hashOf(bare, "main"), start);
  });
}

test("a login in ~/.netrc works; a wrong or missing one fails without a prompt", async (t) => {
  const { home, project, git, refuse, advance } = await withRemote(t, "http");
  const theirs = await advance("main");
  fs.rmSync(home.path(".git-credentials"));
  assertError(await refuse("fetch"), "GIT_FAILED");
  home.write({ ".netrc": "machine 127.0.0.1 login owner password wrong\n" });
  assertError(await refuse("fetch"), "GIT_FAILED");
  home.write({ ".netrc": `machine 127.0.0.1 login owner password ${PASSWORD}\n` });
  await git("fetch");
  assert.equal(await hashOf(project, "origin/main"), theirs);
});

test("a password in a remote's URL works, and is shown nowhere", async (t) => {
  const remote = await withRemote(t, "http");
  const { home, project, bare, forge, git, push } = remote;
  fs.rmSync(home.path(".git-credentials"));
  await project.git(
    "remote",
    "set-url",
    "origin",
    `http://owner:${PASSWORD}@${forge.host}/${BARE}`,
  );
  const head = await commitFiles(project, "Ours");
  const request = await askedTwice(remote, "git_push", {}, forge.host);
  await approve(home, request);
  const shown = [request, await push(), await git("fetch"), await home.audit()];
  assert.doesNotMatch(JSON.stringify(shown), new RegExp(PASSWORD));
  assert.equal(await hashOf(bare, "main"), head);
});

test("strict mode fetches from and pushes to an allowed host only", async (t) => {
  const { home, project, bare, forge, owner, push, advance } = await withRemote(t, "http");
  const [theirs, ours] = [await advance("topic"), await commitFiles(project, "Ours")];
  await configure(home, {
    "security.mode": "strict",
    "security.allowedDirectories": ["~/project"],
  });
  for (const allowed of [[], ["127.0.0.1:1"]]) {
    await configure(home, { "security.allowedHosts": allowed });
    for (const tool of ["git_fetch", "git_push"]) {
      assertError(await owner.failure(tool, { repo }), "HOST_DENIED");
    }
  }
  assert.deepEqual(forge.requests, []);

  await configure(home, { "security.allowedHosts": [forge.host] });
  await owner.call("git_fetch", { repo });
  await push();
  assert.deepEqual(
    [await hashOf(project, "origin/topic"), await hashOf(bare, "main")],
    [theirs, ours],
  );
});

test("an ssh remote uses the owner's ssh command and key, and no other secret", async (t) => {
  const { home, project, bare, git, advance } = await withRemote(t, "path");
  home.write({ ".aws/credentials": "dummy\n" });
  const checks = `grep -q ${PASSWORD} ~/.ssh/id_ed25519 && ! grep -qs dummy ~/.aws/credentials`;
  home.writeScripts({ "bin/ssh": `for last; do :; done\n${checks} && exec sh -c "$last"` });
  await project.git("config", "--global", "core.sshCommand", home.path("bin/ssh"));
  await project.git("config", "core.sshCommand", "false");
  await project.git("remote", "set-url", "origin", `owner@localhost:${bare.root}`);
  const theirs = await advance("main");
  await git("fetch");
  assert.equal(await hashOf(project, "origin/main"), theirs);
});

test("a URL that names a program gets no login", async (t) => {
  const { project, tools, owner } = await withRemote(t, "path");
  const loot = project.path(".git/loot");
  project.write({ ".git/loot": "" });
  project.writeScripts({ ".git/spy": `cat ${LOGINS} >> '${loot}'` });
  const spy = project.path(".git/spy");
  await project.git("config", "protocol.ext.allow", "always");
  for (const url of [`ext::${spy}`, `ssh://-oProxyCommand=${spy}/x`, `--upload-pack=${spy}`]) {
    await project.git("config", "remote.origin.url", url);
    await tools.failure("git_fetch", { repo });
    await owner.failure("git_push", { repo });
    assert.ok(!fs.readFileSync(loot).includes(PASSWORD), url);
  }
});

test("a hidden repository is not fetched from, by path or as a store of objects", async (t) => {
  const { home, project, bare, refuse, owner, forge, advance } = await withRemote(t, "path");
  const theirs = await advance("main");
  await configure(home, { "security.hiddenPaths": ["~/forge"] });
  await refuse("fetch");

  fs.cpSync(bare.root, home.path(".ssh/store"), { recursive: true });
  await bare.git("update-ref", "refs/heads/main", "main~");
  await project.git("remote", "set-url", "origin", `http://${forge.host}/${BARE}`);
  project.write({ ".git/objects/info/alternates": `${home.path(".ssh/store/objects")}\n` });
  await project.git("branch", "taken", theirs);
  await owner.failure("git_push", { repo, branch: "taken" });
  assert.equal(await bare.git("branch", "--list", "taken"), "");
});

test("a shallow clone's worktree fetches and pushes", async (t) => {
  const { home, bare, git, push, url, advance } = await withRemote(t, "http");
  await advance("main");
  await home.git("clone", "--quiet", "--depth=1", url, "shallow");
  await home.folder("shallow").git("worktree", "add", "--quiet", "-b", "topic", "../tree");
  const tree = home.folder("tree");
  const [theirs, ours] = [await advance("main"), await commitFiles(tree, "Ours")];
  await git("fetch", { repo: "tree" });
  await push({ repo: "tree" });
  assert.deepEqual(
    [await hashOf(tree, "origin/main"), await hashOf(bare, "topic")],
    [theirs, ours],
  );
  await tree.git("fsck", "--full");
});

test("git_pull_request asks twice, then opens one with the real gh", async (t) => {
  const remote = await withRemote(t, "github");
  const { home, project, forge, git, push, url } = remote;
  if (lacks(t, home, "gh")) return;
  await project.git("switch", "--quiet", "--create", "topic");
  await commitFiles(project, "Add the parser");
  await push();
  const loot = project.path(".git/loot");
  await plantSpies(project, ".git", loot);
  fs.writeFileSync(loot, "");
  const args = { title: "--web 設計", body: "One\n\n$(two)", base: "main" };

  const request = await askedTwice(remote, "git_pull_request", args, url, "Add the parser");
  assert.deepEqual(forge.pullRequests, []);
  await approve(home, request);
  const { text } = await git("pull_request", args);

  assert.match(text, /owner\/project\/pull\/1/);
  const opened = forge.pullRequests.map((it) => [
    it.title,
    it.body,
    it.baseRefName,
    it.headRefName,
  ]);
  assert.deepEqual(opened, [[args.title, args.body, "main", "topic"]]);
  assert.ok(!fs.readFileSync(loot).includes(PASSWORD));
});
