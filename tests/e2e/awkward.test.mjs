// Awkward moments of ordinary work, where a reply could mislead or a file come to harm.
import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import { configure, lacks } from "./support/owner.mjs";
import { repository } from "./support/repository.mjs";
import { assertError } from "./support/results.mjs";
import { outputOf, Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";

const VALUE = "dummy-0123456789";

async function start(t, files) {
  const started = await startGateway(t, { files });
  return { ...started, shell: new Shell(started.tools, started.project) };
}

test("input nested to the limit leaves the audit readable", async (t) => {
  const { home, tools } = await start(t);
  await tools.failure("read", { path: JSON.parse("[".repeat(125) + "]".repeat(125)) });
  assert.equal((await home.audit()).at(-1).tool, "read");
});

test("a running job sees an edit of a file in the home folder, and its writes count", async (t) => {
  const { home, project, tools, shell } = await start(t);
  home.write({ "data.txt": "one\n" });
  const gate = project.gate(t);
  const job = await shell.start(`${gate.wait}; cat ~/data.txt; echo more >> ~/data.txt`);
  await tools.call("edit", { path: "data.txt", oldString: "one", newString: "two" });
  gate.open();
  assert.equal(outputOf(await shell.finish(job)), "two\n");
  assert.equal(home.text("data.txt"), "two\nmore\n");
});

test("CRLF in the new text is not doubled", async (t) => {
  const { project, tools } = await start(t, { a: "one\r\ntwo\r\n" });
  await tools.call("edit", { path: "project/a", oldString: "one\n", newString: "uno\r\n" });
  assert.equal(project.text("a"), "uno\r\ntwo\r\n");
});

test("git_commit does not stage unresolved conflicts", async (t) => {
  const { git, project, tools } = await repository(t, { a: "base\n" });
  await new Shell(tools, project).attempt(
    "git switch -qc other; echo x > a; git commit -qam x; git switch -q -; echo y > a; git commit -qam y; git merge other",
  );
  assertError(await tools.failure("git_commit", { repo: project.root, message: "m" }), "CONFLICT");
  assert.equal((await git("status")).data.files[0].index, "U");
});

test("git in the shell does not record a hidden file as deleted", async (t) => {
  const { home, project, tools } = await repository(t, { key: VALUE, a: "1" });
  await configure(home, { "security.hiddenPaths": [project.path("key")] });
  await new Shell(tools, project).attempt("echo 2 > a; git commit -qam wip");
  assert.equal(await project.git("show", "HEAD:key"), VALUE);
});

test(".env values below the working folder are redacted, after a restart too", async (t) => {
  const { gateway, project, shell } = await start(t, { "api/.env": `DB_PASSWORD=${VALUE}\n` });
  const first = await shell.attempt("grep -rh DB_PASSWORD .");
  assert.match(first.text, /^DB_PASSWORD=\[REDACTED:/);
  const later = new Shell((await gateway.restart()).tools, project);
  assert.equal(outputOf(await later.read(first.meta.processId)), outputOf(first));
});

test("a key that was redacted by its format cannot be overwritten by its mark", async (t) => {
  const content = `token: ghp_${"aB3d".repeat(9)}\n`;
  const { project, shell } = await start(t, { "conf.yml": content });
  const shown = await shell.output("cat conf.yml");
  assertError(await shell.refusal(`cat > conf.yml <<'E'\n${shown}E`), "SECRET_DENIED");
  assert.equal(project.text("conf.yml"), content);
});

test("a job that starts at once is running, and a far match is quoted", async (t) => {
  const { tools, shell } = await start(t);
  const command = "seq 50000; echo READY on 3000; read x";
  const { meta } = await tools.call("shell_run_background", { command });
  assert.equal(meta.status, "running");
  assert.match((await shell.read(meta.processId, { pattern: "READY" })).text, /READY on 3000/);
  await shell.stop(meta.processId);
});

test("a pattern does not match the echo of what was typed", async (t) => {
  const { home, shell } = await start(t);
  if (lacks(t, home, "python3")) return;
  const job = await shell.start("python3 -q", { pty: true });
  await shell.expect(job, ">>>");
  const { text } = await shell.type(job, 'print("DONE", 6 * 7)\n', { pattern: "DONE.*\\d" });
  assert.match(text, /matched "DONE 42/);
  await shell.stop(job);
});

test("what is typed into a bare shell is screened", async (t) => {
  const { tools, shell } = await start(t);
  const processId = await shell.start("bash");
  const input = "rm -rf nothing\n";
  assertError(await tools.failure("shell_write_input", { processId, input }), "COMMAND_DENIED");
  await shell.stop(processId);
});

test("accents match however they are composed, in a search and in a hidden path", async (t) => {
  const decomposed = "Renée".normalize("NFD");
  const { home, tools } = await start(t, { a: `by ${decomposed}\n`, [`${decomposed}/b`]: "x" });
  assert.match((await tools.call("grep", { path: "project", query: "Renée" })).text, /^a:1:by /);
  await configure(home, { "security.hiddenPaths": ["~/project/Renée"] });
  assertError(await tools.failure("read", { path: `project/${decomposed}/b` }), "PATH_DENIED");
});
