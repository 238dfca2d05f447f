// The gateway's sandbox, approvals, vault and audit, as they apply to other servers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { CANARY } from "./support/guarded.mjs";
import { Home } from "./support/home.mjs";
import { Inbox } from "./support/inbox.mjs";
import { request } from "./support/messages.mjs";
import {
  approve,
  asked,
  configure,
  conversation,
  filesBelow,
  storeSecret,
} from "./support/owner.mjs";
import { officialClient, StdioServer, serve, startBehind, wrapped } from "./support/servers.mjs";
import { ELICIT } from "./support/servers-fixture.mjs";
import { test } from "./support/test.mjs";

const SECRET = "dummy-plain-looking-value";
const strict = { security: { mode: "strict", allowedDirectories: ["~/project"] } };
const listed = async (endpoint) => (await endpoint.send(request("tools/list"))).json.result.tools;

test("the sandbox holds for a server, unless it is added with --no-sandbox", async (t) => {
  const homeFiles = { ".ssh/id_test": CANARY, ".bashrc": "", "notes/a.txt": "" };
  const { home, tools } = await startGateway(t, { homeFiles, env: { OWNERS_TOKEN: SECRET } });
  const { words } = new StdioServer(t, home);
  await home.cli("mcp", "add", "s", "--", ...words);
  await home.cli("mcp", "add", "--no-sandbox", "free", "--", ...words);
  const achieved = async (run) => [
    (await run.attempt("read", { path: home.path(".ssh/id_test") })).text === CANARY,
    !(await run.attempt("read", { path: home.path(".deskhand/config.json") })).isError,
    !(await run.attempt("write", { path: home.path(".bashrc") })).isError,
    !(await run.attempt("write", { path: home.path("notes/b.txt") })).isError,
  ];
  assert.deepEqual(await achieved(wrapped(tools)), [false, false, false, true]);
  assert.deepEqual(await achieved(wrapped(tools, "free")), [true, true, true, true]);
  assert.doesNotMatch((await wrapped(tools).call("launch")).text, /OWNERS_TOKEN/);
});

test("a path that is hidden later is hidden from a running server", async (t) => {
  const { home, run } = await startBehind(t, { homeFiles: { "diary/today": CANARY } });
  const read = () => run.attempt("read", { path: home.path("diary/today") });
  assert.equal((await read()).text, CANARY);
  await configure(home, { "security.hiddenPaths": ["~/diary"] });
  assert.equal((await read()).isError, true);
});

test("strict mode asks at risk 3 by every way in, whatever the server's hints", async (t) => {
  const settings = { expose: ["echo"] };
  const { home, ways, server } = await startBehind(t, { config: strict, settings });
  for (const [way, tools] of Object.entries(ways)) {
    const before = server.calls("echo").length;
    assert.match((await tools.attempt("echo", { text: way })).text, /approv/i);
    assert.equal(server.calls("echo").length, before);
    const { id, risk } = (await home.cliJson("approvals", "list")).find(
      (it) => it.status === "pending",
    );
    assert.equal(risk, 3);
    await approve(home, { approvalId: id });
    assert.equal((await tools.call("echo", { text: way })).text, way);
  }
});

test("the owner's risks decide what asks, and replace the hints", async (t) => {
  const settings = { expose: ["*"], toolRisks: { echo: 0, write: 4 } };
  const { run, http, whole } = await startBehind(t, { config: strict, settings });
  assert.equal((await run.call("echo", { text: "hi" })).text, "hi");
  assert.equal((await asked(run, "image")).risk, 3);
  assert.equal((await asked(run, "write")).requirement, "double");
  for (const [endpoint, prefix] of [
    [http, "s_"],
    [whole, ""],
  ]) {
    const tools = await listed(endpoint);
    const hints = (name) => tools.find((it) => it.name === prefix + name).annotations;
    const readOnly = ["echo", "image", "write"].map((name) => hints(name).readOnlyHint === true);
    assert.deepEqual(readOnly, [true, false, false]);
    assert.equal(hints("write").destructiveHint, true);
  }
});

test("a grant for a conversation covers one tool of one server", async (t) => {
  const home = new Home(t, { config: strict });
  const { entry } = new StdioServer(t, home);
  const { tools, run } = await serve(t, home, { s: entry, other: entry });
  const chat = conversation("one");
  const { approvalId } = await asked(run, "echo", { text: "first" }, chat);
  await home.cli("approvals", "approve", "--session", approvalId);
  for (const text of ["first", "second"]) {
    assert.equal((await run.call("echo", { text }, chat)).text, text);
  }
  await asked(run, "image", {}, chat);
  await asked(wrapped(tools, "other"), "echo", {}, chat);
  await asked(run, "echo", {}, conversation("two"));
});

test("a server's secrets reach it, and no reply, record, log or setting", async (t) => {
  const { home, tools, gateway } = await startGateway(t);
  const server = new StdioServer(t, home);
  const secrets = ["dummy-in-the-environment", "dummy-in-an-argument", "dummy-in-a-complaint"];
  const seen = [
    await home.cli(
      "mcp",
      "add",
      "s",
      "-e",
      `API_KEY=${secrets[0]}`,
      "--",
      ...server.words,
      "--token",
      secrets[1],
    ),
    await home.cli(
      "mcp",
      "add",
      "bad",
      "-e",
      `TOKEN=${secrets[2]}`,
      "--",
      "sh",
      "-c",
      'echo "bad $TOKEN" >&2',
    ),
  ];
  const launch = await wrapped(tools).call("launch");
  const { env, argv } = JSON.parse(launch.text);
  for (const value of [env.API_KEY, argv.at(-1)]) assert.match(value, /^\[REDACTED:MCP_S_\w+\]$/);
  const complaint = await wrapped(tools, "bad").failure("echo");
  assert.match(complaint.message, /bad \[REDACTED/);
  seen.push(launch, complaint, await tools.call("mcp_server_list"), await home.audit());
  seen.push(await home.cliFailure("mcp", "test", "bad"), await home.cli("mcp", "list"));
  await gateway.stop();
  seen.push(gateway.log, home.text(".deskhand/config.json"));
  for (const secret of secrets) {
    assert.ok(!JSON.stringify(seen).includes(secret), `${secret} was shown`);
    const holders = filesBelow(home.path(".deskhand")).filter((it) =>
      fs.readFileSync(it).includes(secret),
    );
    assert.deepEqual(holders, []);
  }
});

test("all that a server says is redacted", async (t) => {
  const { home, whole, ways } = await startBehind(t, { settings: { expose: ["*"] } });
  await storeSecret(home, "PLAIN", SECRET);
  const said = { text: `is ${SECRET}` };
  const heard = new Inbox();
  const hear = (it) => heard.push(it);
  const answers = { [ELICIT.method]: (it) => hear(it) ?? { action: "decline" } };
  const { client, tools } = await officialClient(t, whole, "legacy", answers);
  client.setNotificationHandler("notifications/message", hear);
  await client.setLoggingLevel("error");
  for (const way of Object.values(ways)) hear(await way.call("echo", said));
  hear(await ways.wrapped.failure("refuse", said));
  await tools.call("refuse", said).catch(({ message }) => hear(message));
  hear(await client.readResource({ uri: `note://${SECRET}` }));
  await tools.call("log", said);
  await tools.call("ask", { ...ELICIT, params: { ...ELICIT.params, message: said.text } });
  const slow = tools.call("progress", said, { onprogress: hear });
  await heard.next((it) => it.progress);
  await tools.call("release");
  await slow;
  await tools.call("reword", said);
  hear(await listed(whole));
  assert.equal(heard.all.length, 10);
  for (const text of heard.all.map((it) => JSON.stringify(it))) {
    assert.ok(text.includes("[REDACTED:PLAIN]") && !text.includes(SECRET), text);
  }
});

test("the audit has each call, with its server, tool, input, output and risk", async (t) => {
  const { home, ways, run } = await startBehind(t, { settings: { expose: ["*"] } });
  for (const [text, way] of Object.entries(ways)) await way.call("echo", { text });
  await run.failure("die");
  const records = await home.audit();
  for (const [index, way] of Object.keys(ways).entries()) {
    const { input, output, risk, outcome } = records[index];
    assert.match(JSON.stringify(input), new RegExp(`"s".*"echo".*"${way}"`));
    assert.match(JSON.stringify(output), new RegExp(way));
    assert.deepEqual([risk, outcome], [3, "succeeded"]);
  }
  assert.equal(records[3].outcome, "failed");
});

for (const [what, name] of [
  ["a JSON-RPC error", "refuse"],
  ["isError", "read"],
]) {
  test(`a call that ends in ${what} is recorded as failed`, async (t) => {
    const { home, ways, whole } = await startBehind(t);
    const input = { text: "no", path: "absent" };
    await ways.wrapped.attempt(name, input);
    await whole.send(request("tools/call", { name, arguments: input }));
    assert.deepEqual(
      (await home.audit()).map(({ outcome }) => outcome),
      ["failed", "failed"],
    );
  });
}

test("a caller adds or removes a server only with approval, also in yolo", async (t) => {
  const config = { security: { mode: "yolo" }, tools: { profile: "full" } };
  const { home, tools } = await startGateway(t, { config });
  const server = new StdioServer(t, home);
  const entry = { name: "s", ...server.entry, enabled: true };
  await tools.failure("mcp_server_register", { ...entry, sandbox: "off" });
  const pending = await asked(tools, "mcp_server_register", entry);
  assert.deepEqual(await home.cliJson("mcp", "list"), []);
  await approve(home, pending);
  await tools.call("mcp_server_register", entry);
  assert.equal((await wrapped(tools).call("echo", { text: "hi" })).text, "hi");

  const greedy = { ...entry, name: "greedy", env: { A: "{{secret:A}}" } };
  assert.equal((await asked(tools, "mcp_server_register", greedy)).requirement, "double");
  await asked(tools, "mcp_server_import");
  await approve(home, await asked(tools, "mcp_server_unregister", { name: "s" }));
  await tools.call("mcp_server_unregister", { name: "s" });
  await server.gone();
  assert.deepEqual(await home.cliJson("mcp", "list"), []);
});
