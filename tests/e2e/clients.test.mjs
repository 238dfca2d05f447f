// `deskhand clients`, `token rotate` and `pause`: what each credential may do, and until when.
import assert from "node:assert/strict";
import { Endpoint } from "./support/http.mjs";
import { modernHeaders, modernRequest } from "./support/messages.mjs";
import { RawClient, startOAuth } from "./support/oauth.mjs";
import { configure } from "./support/owner.mjs";
import { Sleeper } from "./support/processes.mjs";
import { assertError } from "./support/results.mjs";
import { Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";
import { checkpointOf } from "./support/undo.mjs";

const PRIVATE = "words from next door";
const READ = { path: "~/project/a.txt" };
const options = { files: { "a.txt": "hello\n" }, homeFiles: { "project-2/b.txt": `${PRIVATE}\n` } };

const listed = async (http) => (await http.modern(modernRequest("tools/list"))).json.result.tools;
const namesOf = async (http) => (await listed(http)).map(({ name }) => name);
const open = (http, message) => http.open(message, { headers: modernHeaders(message) });

/** Why a tool that the credential does not have was refused. */
async function withheld(http, name, args) {
  const { json } = await http.modern(modernRequest("tools/call", { name, arguments: args }));
  return json.error?.message ?? `${name} ran`;
}

async function listen(http) {
  const notifications = { toolsListChanged: true };
  const stream = await open(http, modernRequest("subscriptions/listen", { notifications }));
  await stream.messages.next();
  return stream;
}

/** A gateway with the unlimited `tools`, and a client that is `limited` to the project. */
async function withFolderLimit(t) {
  const started = await startOAuth(t, options);
  const { tools: limited, http } = await started.client.signIn("--folder", "project");
  const shell = new Shell(limited, started.project);
  return { ...started, limited, limitedHttp: http, shell, other: started.home.folder("project-2") };
}

test("the list shows each credential with its host, last use and limits", async (t) => {
  const { home, client, project } = await startOAuth(t, options);
  const { id, access_token } = await client.signIn("--read-only", "--folder", "~/project");
  const [token, oauth] = await home.cliJson("clients", "list");
  assert.deepEqual([token.id, token.kind, token.lastUsedMs], ["token", "token", 0]);
  assert.deepEqual(
    [oauth.name, oauth.redirectHost, oauth.limits],
    ["Test client", "client.example", { folder: project.root, readOnly: true }],
  );
  const table = await home.cli("clients", "list");
  assert.match(table, /^token\s.*never\s+no limits$/m);
  assert.match(table, new RegExp(`^${id}\\s+Test client\\s+client.example\\s+2.*read-only$`, "m"));
  assert.ok(!table.includes(access_token));
});

test("a wrong id, profile or folder is refused, and changes nothing", async (t) => {
  const { home } = await startOAuth(t, options);
  const limit = (...args) => home.cliFailure("clients", "limit", ...args);
  await home.cli("clients", "limit", "token", "--read-only");
  assert.match(await home.cliFailure("clients", "revoke", "nobody"), /nobody.*clients list/);
  assert.match(await limit("nobody"), /nobody/);
  assert.match(await limit("token", "--profile", "huge"), /minimal/);
  assert.match(await limit("token", "--folder", "absent"), /absent/);
  assert.match(await limit("token", "--folder", "project/a.txt"), /a\.txt/);
  assert.match(await limit("token", "--folder", ".deskhand"), /hidden/);
  assert.match(await limit("token", "--folder", ""), /folder/);
  assert.deepEqual((await home.cliJson("clients", "list"))[0].limits, { readOnly: true });
});

test("a profile narrows one credential at once, and never widens it", async (t) => {
  const { home, http, client } = await startOAuth(t, options);
  const signed = await client.signIn();
  const all = await namesOf(http);
  const stream = await listen(signed.http);
  await home.cli("clients", "limit", signed.id, "--profile", "minimal");
  assert.equal((await stream.messages.next()).method, "notifications/tools/list_changed");
  const few = await namesOf(signed.http);
  assert.ok(few.includes("read") && !few.includes("git_push"), few.join());
  assert.match(await withheld(signed.http, "git_push", { repo: "project" }), /limited/);
  assert.deepEqual(await namesOf(http), all);

  await home.cli("clients", "limit", signed.id, "--profile", "full");
  assert.deepEqual(await namesOf(signed.http), all);
  await configure(home, { "tools.profile": "minimal" });
  assert.deepEqual(await namesOf(http), few);
});

test("reading only holds across a restart, until it is lifted", async (t) => {
  const { home, gateway, project } = await startOAuth(t, options);
  await home.cli("clients", "limit", "token", "--read-only");
  const { http, tools } = await gateway.restart();
  const writers = (await listed(http)).filter(({ annotations }) => !annotations.readOnlyHint);
  assert.deepEqual(writers, []);
  assert.match((await tools.call("read", READ)).text, /hello/);
  const write = { path: "project/new.txt", content: "x" };
  assert.match(await withheld(http, "write", write), /limited.*reading/);
  assert.match(await withheld(http, "bash", { command: "touch project/new.txt" }), /reading/);
  assert.equal(project.has("new.txt"), false);

  await home.cli("clients", "limit", "token");
  await tools.call("write", write);
  assert.equal(project.text("new.txt"), "x");
});

test("a folder limit holds for files and search, through links and dots too", async (t) => {
  const { home, project, other, tools, limited } = await withFolderLimit(t);
  project.link({ door: other.root });
  await limited.call("write", { path: project.path("new.txt"), content: "mine" });
  assert.match((await limited.call("grep", { path: project.root, query: "mine" })).text, /new/);
  // What another credential has searched may be cached.
  assert.match((await tools.call("grep", { path: other.root, query: "next door" })).text, /b\.txt/);
  for (const [name, args] of [
    ["read", { path: other.path("b.txt") }],
    ["read", { path: "~/project/../project-2/b.txt" }],
    ["read", { path: project.path("door/b.txt") }],
    ["get_file_info", { path: other.path("b.txt") }],
    ["list_files", { path: home.root }],
    ["write", { path: other.path("new.txt"), content: "x" }],
    ["write", { path: home.outside.path("new.txt"), content: "x" }],
    ["delete_file", { path: other.path("b.txt") }],
    ["copy_file", { from: other.path("b.txt"), to: project.path("b.txt") }],
    ["move_file", { from: project.path("a.txt"), to: other.path("a.txt") }],
    ["grep", { path: other.root, query: "next door" }],
    ["glob", { path: home.root, pattern: "**/*.txt" }],
  ]) {
    assertError(await limited.failure(name, args), "PATH_DENIED", /limited to/);
  }
  const found = await limited.call("grep", { path: project.root, query: "next" });
  assert.ok(!found.text.includes(PRIVATE), found.text);
  assert.deepEqual(other.names(), ["b.txt"]);
});

test("a folder limit holds for git and the shell", async (t) => {
  const { home, project, other, limited, limitedHttp, shell } = await withFolderLimit(t);
  await Promise.all([project.initRepository(), other.initRepository()]);
  await shell.output("echo more >> a.txt");
  await limited.call("git_commit", { repo: project.root, message: "More", addAll: true });
  assert.match(await project.git("log", "--oneline"), /More/);
  assertError(await limited.failure("git_show", { repo: other.root }), "PATH_DENIED");
  assertError(await shell.refusal("ls", { cwd: other.root }), "PATH_DENIED");

  const { text } = await shell.attempt("cat ../project-2/b.txt; echo changed > ../project-2/b.txt");
  assert.ok(!text.includes(PRIVATE), text);
  assert.equal(other.text("b.txt"), `${PRIVATE}\n`);

  const names = await namesOf(limitedHttp);
  assert.ok(!names.includes("autopilot") && !names.includes("mcp_server_run_tool"), names.join());
  await configure(home, { "security.sandbox": "off" });
  assertError(await shell.refusal("ls"), "COMMAND_DENIED", /limited to a folder/);
});

test("a folder limit keeps commands from the owner's files outside the home too", async (t) => {
  const { home, shell } = await withFolderLimit(t);
  home.outside.write({ "c.txt": PRIVATE });
  const path = home.outside.path("c.txt");
  const { text } = await shell.attempt(`cat ${path}; echo changed > ${path}`);
  assert.ok(!text.includes(PRIVATE), text);
  assert.equal(home.outside.text("c.txt"), PRIVATE);
  assert.equal(
    await shell.output('f=$(mktemp) && echo kept > "$f" && cat "$f" && rm "$f"'),
    "kept\n",
  );
});

test("a folder limit hides the jobs and checkpoints of other credentials", async (t) => {
  const { project, other, tools, limited, shell } = await withFolderLimit(t);
  const unlimited = new Shell(tools, project);
  // Though it runs in the folder, it can reach beyond it.
  const processId = await unlimited.start(`cat ${other.path("b.txt")}; cat`);
  await unlimited.expect(processId, PRIVATE);
  const own = await shell.start("echo own");
  assert.deepEqual(
    (await shell.jobs()).map((job) => job.processId),
    [own],
  );
  assertError(await limited.failure("shell_get_output", { processId }), "JOB_NOT_FOUND");
  assertError(
    await limited.failure("shell_write_input", { processId, input: "x" }),
    "JOB_NOT_FOUND",
  );
  assertError(await limited.failure("shell_stop", { processId }), "JOB_NOT_FOUND");
  assert.equal((await unlimited.read(processId)).meta.status, "running");
  await unlimited.stop(processId);

  const edit = { path: other.path("b.txt"), oldString: "words", newString: "news" };
  const checkpointId = checkpointOf(await tools.call("edit", edit));
  for (const args of [{}, { checkpointId, diff: true }]) {
    const result = await limited.attempt("checkpoint_list", args);
    assert.doesNotMatch(JSON.stringify(result), /next door|project-2/);
  }
  await limited.failure("undo", { checkpointId });
  assert.match(other.text("b.txt"), /^news/);

  const written = await limited.call("write", { path: project.path("new.txt"), content: "x" });
  await limited.call("undo", { checkpointId: checkpointOf(written) });
  assert.equal(project.has("new.txt"), false);
});

const ENDINGS = {
  "rotating the token": async ({ http }) => ({ http, command: ["token", "rotate"] }),
  "revoking the token": async ({ http }) => ({ http, command: ["clients", "revoke", "token"] }),
  "revoking an OAuth client": async ({ client }) => {
    const { http, id } = await client.signIn();
    return { http, command: ["clients", "revoke", id] };
  },
};

for (const [ending, prepare] of Object.entries(ENDINGS)) {
  test(`${ending} ends its streams and its call, and no other's`, async (t) => {
    const started = await startOAuth(t, options);
    const { home, project } = started;
    const { http, command } = await prepare(started);
    const bystander = await new RawClient(t, started).signIn();
    const untouched = await listen(bystander.http);
    const headers = await http.handshake();
    const streams = [await listen(http), await http.open(undefined, { method: "GET", headers })];
    assert.equal(streams[1].status, 200);
    const sleeper = new Sleeper(t);
    const params = { name: "bash", arguments: { command: sleeper.command, cwd: project.root } };
    const call = open(http, modernRequest("tools/call", params));
    await sleeper.started();

    await home.cli(...command);
    assert.equal((await http.modern(modernRequest("tools/list"))).status, 401);
    await Promise.all([...streams, await call].map((stream) => stream.finished()));
    await sleeper.gone();

    await home.cli("clients", "limit", bystander.id, "--read-only");
    assert.equal((await untouched.messages.next()).method, "notifications/tools/list_changed");
    await new Endpoint(t, http.url, await home.token()).tools.call("read", READ);
  });
}

test("pause refuses every caller until resume, across a restart, while jobs go on", async (t) => {
  const { home, gateway, project, tools, client } = await startOAuth(t, options);
  const signed = await client.signIn();
  const gate = home.outside.gate(t);
  const job = await new Shell(tools, project).start(`${gate.wait}; echo finished`);
  await home.cli("pause");
  for (const caller of [tools, signed.tools]) {
    assertError(await caller.failure("read", READ), "PAUSED", /owner/);
  }
  assert.match(await home.cli("status"), /paused.*deskhand resume/);

  const again = (await gateway.restart()).tools;
  assertError(await again.failure("read", READ), "PAUSED");
  gate.open();
  await home.cli("resume");
  assert.match((await new Shell(again, project).finish(job)).text, /finished/);
});
