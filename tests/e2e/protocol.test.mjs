import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import {
  initialize,
  LEGACY,
  LEGACY_VERSIONS,
  META,
  MODERN,
  modernHeaders,
  modernRequest,
  notification,
  request,
  textOf,
} from "./support/messages.mjs";
import { privateBytes } from "./support/processes.mjs";
import { inParallel, test } from "./support/test.mjs";

const files = { "a.txt": "alpha\n", "b.txt": "beta\n" };
const read = (name) => ({ name: "read", arguments: { path: `project/${name}` } });

function assertRefused(reply, status, code) {
  assert.deepEqual([reply.status, reply.json?.error?.code], [status, code], reply.text);
}

for (const version of LEGACY_VERSIONS) {
  test(`a ${version} client shakes hands, pings and calls a tool in plain JSON`, async (t) => {
    const { http } = await startGateway(t, { files });
    const headers = await http.handshake(version);

    const pong = await http.send(request("ping", {}, "p-1"), { headers });
    assert.deepEqual(pong.json, { jsonrpc: "2.0", id: "p-1", result: {} });

    const reply = await http.send(request("tools/call", read("a.txt"), 0), { headers });
    assert.deepEqual([reply.status, reply.type, reply.json.id], [200, "application/json", 0]);
    assert.match(textOf(reply.json.result), /^1\talpha/);
  });
}

test("initialize offers the newest legacy version for one that it does not know", async (t) => {
  const { http } = await startGateway(t);
  const { result } = (await http.send(initialize("2019-01-01"))).json;
  assert.equal(result.protocolVersion, LEGACY);
  assert.match(result.serverInfo.name, /deskhand/i);
  assert.match(result.serverInfo.version, /^\d+\.\d+\.\d+/);
  assert.equal(typeof result.capabilities.tools, "object");
});

test("a legacy version header may be absent, but not unsupported", async (t) => {
  const { http } = await startGateway(t);
  const headers = await http.handshake();
  const ping = (version) =>
    http.send(request("ping"), { headers: { ...headers, "MCP-Protocol-Version": version } });
  assert.deepEqual((await ping(undefined)).json.result, {});
  assert.equal((await ping("2019-01-01")).status, 400);
});

test("a legacy call stays legacy when it carries modern client capabilities", async (t) => {
  const { http } = await startGateway(t, { files });
  const call = request("tools/call", { ...read("a.txt"), _meta: { [META.capabilities]: {} } });
  const reply = await http.send(call, { headers: await http.handshake() });
  assert.match(textOf(reply.json.result), /alpha/);
});

test("a notification, even an unknown one, gets 202 and no body", async (t) => {
  const { http } = await startGateway(t);
  const headers = await http.handshake();
  for (const method of ["notifications/initialized", "notifications/unheard_of"]) {
    const { status, text } = await http.send(notification(method), { headers });
    assert.deepEqual([status, text], [202, ""]);
  }
});

test("legacy mistakes get their JSON-RPC codes", async (t) => {
  const { http } = await startGateway(t);
  const headers = await http.handshake();
  const cases = [
    [request("tools/unheard_of"), -32601],
    [request("tools/call", { name: "unheard_of", arguments: {} }), -32602],
    [request("tools/call", { arguments: {} }), -32602],
    [request("tools/list", { cursor: "no such cursor" }), -32602],
  ];
  for (const [message, code] of cases) {
    const { json, text } = await http.send(message, { headers });
    assert.deepEqual([json.id, json.error?.code], [message.id, code], text.slice(0, 300));
  }
});

test("a 2025-03-26 batch gets one answer for each request", async (t) => {
  const { http } = await startGateway(t, { files });
  const headers = await http.handshake("2025-03-26");
  const batch = [
    request("tools/call", read("a.txt"), "a"),
    notification("notifications/initialized"),
    request("unheard_of", {}, "x"),
    request("tools/call", read("b.txt"), "b"),
  ];

  const answers = (await http.send(batch, { headers })).messages.all.flat();

  assert.deepEqual(answers.map(({ id }) => id).sort(), ["a", "b", "x"]);
  const byId = Object.fromEntries(answers.map((answer) => [answer.id, answer]));
  assert.match(textOf(byId.a.result), /alpha/);
  assert.match(textOf(byId.b.result), /beta/);
  assert.equal(byId.x.error.code, -32601);
  assert.equal((await http.send([batch[1]], { headers })).status, 202);
  assertRefused(await http.send([], { headers }), 400, -32600);
});

test("GET offers a stream or 405, and DELETE ends a session or is not offered", async (t) => {
  const { http } = await startGateway(t);
  const headers = await http.handshake();

  const stream = await http.open(undefined, { method: "GET", headers });
  assert.ok(stream.status === 405 || stream.type === "text/event-stream", `${stream.status}`);
  stream.disconnect();

  const { status } = await http.send(undefined, { method: "DELETE", headers });
  assert.ok([200, 202, 204, 405].includes(status), `${status}`);
  await http.handshake();
});

test("modern results carry their type, the server's name and caching hints", async (t) => {
  const { http } = await startGateway(t, { files });
  const ask = async (method, params) => {
    const reply = await http.modern(modernRequest(method, params));
    assert.deepEqual([reply.status, reply.type], [200, "application/json"], reply.text);
    assert.equal(reply.headers["mcp-session-id"], undefined);
    assert.equal(reply.json.result.resultType, "complete");
    assert.match(reply.json.result._meta[META.serverInfo].name, /deskhand/i);
    return reply.json.result;
  };

  const discovered = await ask("server/discover");
  assert.ok(discovered.supportedVersions.includes(MODERN));
  assert.equal(typeof discovered.capabilities.tools, "object");
  for (const { ttlMs, cacheScope } of [discovered, await ask("tools/list")]) {
    assert.ok(Number.isInteger(ttlMs) && ttlMs >= 0, `ttlMs is ${ttlMs}`);
    assert.match(cacheScope, /^(private|public)$/);
  }
  assert.match(textOf(await ask("tools/call", read("a.txt"))), /alpha/);
  assert.equal((await ask("tools/call", read("absent.txt"))).isError, true);
});

test("a modern request needs its version and capabilities in _meta", async (t) => {
  const { http } = await startGateway(t);
  for (const key of [META.version, META.capabilities]) {
    const reply = await http.modern(modernRequest("tools/list", { _meta: { [key]: undefined } }));
    assertRefused(reply, 400, -32602);
    assert.ok(reply.json.error.message.includes(key.split("/")[1]), reply.text);
  }
});

test("a modern request's headers must mirror its body", async (t) => {
  const { http, project } = await startGateway(t);
  const write = { name: "write", arguments: { path: "project/new.txt", content: "new" } };
  const call = modernRequest("tools/call", write);
  const wrong = { "MCP-Protocol-Version": LEGACY, "Mcp-Method": "tools/list", "Mcp-Name": "read" };

  for (const [name, value] of Object.entries(wrong)) {
    assertRefused(await http.modern(call, { [name]: value }), 400, -32020);
    assertRefused(await http.modern(call, { [name]: undefined }), 400, -32020);
  }
  assert.deepEqual(project.names(), []);

  await http.modern(call, { "Mcp-Name": `=?base64?${btoa("write")}?=` });
  assert.equal(project.text("new.txt"), "new");
});

test("an unsupported modern version is answered with the supported ones", async (t) => {
  const { http } = await startGateway(t);
  const future = "2099-01-01";
  const message = modernRequest("tools/list", { _meta: { [META.version]: future } });
  const reply = await http.modern(message, { "MCP-Protocol-Version": future });
  assertRefused(reply, 400, -32022);
  assert.equal(reply.json.id, message.id);
  assert.equal(reply.json.error.data.requested, future);
  assert.ok(reply.json.error.data.supported.includes(MODERN));
});

test("the methods that the modern era dropped are unknown in it", async (t) => {
  const { http } = await startGateway(t);
  const dropped = ["initialize", "ping", "logging/setLevel", "resources/subscribe"];
  for (const method of [...dropped, "unheard_of"]) {
    assertRefused(await http.modern(modernRequest(method)), 404, -32601);
  }
  const unknownTool = await http.modern(modernRequest("tools/call", { name: "unheard_of" }));
  assert.equal(unknownTool.json.error.code, -32602);
  assert.match(unknownTool.json.error.message, /unheard_of/);
});

test("subscriptions/listen opens with an acknowledgement that names the request", async (t) => {
  const { http } = await startGateway(t);
  const notifications = { toolsListChanged: true };
  const listen = modernRequest("subscriptions/listen", { notifications });
  const stream = await http.open(listen, { headers: modernHeaders(listen) });
  const { method, params } = await stream.messages.next();
  assert.equal(method, "notifications/subscriptions/acknowledged");
  assert.equal(params._meta[META.subscriptionId], listen.id);
});

test("T1: sessions and conversations that are never closed do not pile up", async (t) => {
  const { gateway, http, tools } = await startGateway(t, { files });
  const converse = (label) =>
    tools.call("read", { path: "project/a.txt" }, { "openai/session": label });
  // More conversations than the gateway keeps, so that its table is full before measuring.
  await inParallel(20_000, 16, (n) => converse(`early-${n}`));
  const before = privateBytes(gateway.pid);

  await inParallel(10_000, 16, async (n) => {
    assert.equal((await http.send(initialize())).status, 200);
    await converse(`late-${n}`);
  });

  const growth = privateBytes(gateway.pid) - before;
  assert.ok(growth < 8 << 20, `10,000 more sessions took ${growth} bytes`);
  assert.match((await converse("next")).text, /alpha/);
});
