import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import { Home } from "./support/home.mjs";
import {
  LEGACY,
  META,
  MODERN,
  modernRequest,
  notification,
  request,
  textOf,
} from "./support/messages.mjs";
import { isAlive, Sleeper } from "./support/processes.mjs";
import { numbered } from "./support/results.mjs";
import { Stdio } from "./support/stdio.mjs";
import { test } from "./support/test.mjs";

const call = (name, args) => request("tools/call", { name, arguments: args });

/** A gateway, and a stdio client that has shaken hands with it. */
async function connect(t, options, version) {
  const started = await startGateway(t, options);
  const stdio = new Stdio(t, started.home);
  await stdio.handshake(version);
  return { ...started, stdio };
}

test("stdio clients started together share one new gateway, which outlives them", async (t) => {
  const home = new Home(t);
  const clients = numbered(3, () => new Stdio(t, home));
  for (const result of await Promise.all(clients.map((client) => client.handshake()))) {
    assert.equal(result.protocolVersion, LEGACY);
  }
  const pid = await home.gatewayPid();

  assert.deepEqual(await Promise.all(clients.map((client) => client.close())), [0, 0, 0]);
  // The gateway must not have kept a client's output open.
  await Promise.all(clients.map((client) => client.messages.drain()));
  assert.ok(isAlive(pid));
  assert.equal(await home.gatewayPid(), pid);
});

test("one stdio stream serves both eras and a repeated initialize", async (t) => {
  const { stdio } = await connect(t);
  const { result } = await stdio.ask(modernRequest("server/discover"));
  assert.ok(result.supportedVersions.includes(MODERN));
  assert.equal((await stdio.ask(modernRequest("ping"))).error.code, -32601);
  const future = modernRequest("tools/list", { _meta: { [META.version]: "2099-01-01" } });
  assert.equal((await stdio.ask(future)).error.code, -32022);
  assert.equal((await stdio.handshake("2025-06-18")).protocolVersion, "2025-06-18");
  assert.deepEqual((await stdio.ask(request("ping"))).result, {});
});

test("a batch on stdio is answered as one array", async (t) => {
  const { stdio } = await connect(t, {}, "2025-03-26");
  stdio.send([request("ping", {}, "a"), notification("unheard_of"), request("ping", {}, "b")]);
  const answers = await stdio.messages.next();
  assert.deepEqual(answers.map(({ id }) => id).sort(), ["a", "b"]);
});

test("a bad line gets an error, and the stream goes on", async (t) => {
  const { stdio } = await connect(t);
  const cases = [
    ['{"jsonrpc":', /JSON/],
    [Buffer.from('{"method":"\xff"}', "latin1"), /UTF-8/],
    ["[".repeat(100_000), /128/],
    [request("ping", { padding: "x".repeat(33 << 20) }), /32/],
  ];
  for (const [line, cause] of cases) {
    stdio.send(line);
    assert.match((await stdio.messages.next()).error.message, cause);
  }

  stdio.send("");
  stdio.send(`${JSON.stringify(request("ping", {}, "crlf"))}\r`);
  assert.deepEqual(await stdio.messages.next(), { jsonrpc: "2.0", id: "crlf", result: {} });
});

test("requests sent just before the end of input are still answered", async (t) => {
  const { stdio } = await connect(t);
  const message = call("bash", { command: "echo last words" });
  const reply = stdio.ask(message);
  assert.equal(await stdio.close(), 0);
  assert.match(textOf((await reply).result), /^last words\n/);
});

test("a call in flight holds up no other, and gets no reply once cancelled", async (t) => {
  const { stdio } = await connect(t);
  const sleeper = new Sleeper(t);
  const slow = call("bash", { command: sleeper.command });
  stdio.send(slow);
  await sleeper.started();
  assert.deepEqual((await stdio.ask(request("ping"))).result, {});

  stdio.send(notification("notifications/cancelled", { requestId: slow.id }));

  await sleeper.gone();
  assert.equal(await stdio.close(), 0);
  assert.deepEqual(
    (await stdio.messages.drain()).filter(({ id }) => id === slow.id),
    [],
  );
});

test("X3: a program cannot read the MCP stream", async (t) => {
  const stdio = new Stdio(t, new Home(t));
  await stdio.handshake();
  const [cat, ping] = await Promise.all([
    stdio.ask(call("bash", { command: "cat; echo ended" })),
    stdio.ask(request("ping")),
  ]);
  assert.match(textOf(cat.result), /^ended\n/);
  assert.deepEqual(ping.result, {});
});

test("a stdio client that stops reading holds up no other, and loses no reply", async (t) => {
  const files = { "large.txt": `${"x".repeat(99)}\n`.repeat(600) };
  const { stdio, tools } = await connect(t, { files });
  const input = { path: "project/large.txt" };
  stdio.child.stdout.pause();
  const replies = numbered(100, () => stdio.ask(call("read", input)));

  const { text } = await tools.call("read", input);

  stdio.child.stdout.resume();
  for (const { result } of await Promise.all(replies)) assert.equal(textOf(result), text);
});

test("a stdio call does not hang when the gateway dies", async (t) => {
  const { gateway, stdio } = await connect(t);
  const sleeper = new Sleeper(t);
  const slow = call("bash", { command: sleeper.command });
  stdio.send(slow);
  await sleeper.started();

  await gateway.kill();

  const reply = await stdio.messages.next(({ id }) => id === slow.id).catch(() => undefined);
  if (reply) assert.ok(reply.error ?? reply.result.isError, JSON.stringify(reply));
  else assert.notEqual(await stdio.exited, 0);
});
