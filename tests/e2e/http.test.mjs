import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { readToEnd } from "./support/http.mjs";
import { initialize, modernHeaders, modernRequest, request } from "./support/messages.mjs";
import { numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const MB = 1 << 20;

const writeCall = (content) =>
  modernRequest("tools/call", { name: "write", arguments: { path: "project/new.txt", content } });

/** A whole modern request, to write to a bare connection. */
function rawRequest(http, message, headers) {
  const body = JSON.stringify(message);
  const length = { "Content-Length": Buffer.byteLength(body) };
  return http.head({ ...modernHeaders(message), ...length, ...headers }) + body;
}

/** Sends a write with each set of headers; each must get `status` and write nothing. */
async function assertAllRefused({ http, project }, status, cases) {
  for (const headers of cases) {
    const reply = await http.modern(writeCall("new"), headers);
    assert.equal(reply.status, status, JSON.stringify(headers));
  }
  assert.deepEqual(project.names(), []);
}

test("the gateway listens on loopback only", async (t) => {
  const { http } = await startGateway(t);
  const port = Number(http.url.port).toString(16).toUpperCase().padStart(4, "0");
  const listening = new RegExp(`(\\w+):${port} 0+:0000 0A`);
  assert.equal(listening.exec(readFileSync("/proc/net/tcp", "utf8"))?.[1], "0100007F");
});

test("only the whole token opens the endpoint", async (t) => {
  const started = await startGateway(t);
  const { gateway, http } = started;
  const { token } = http;
  const altered = token.slice(0, -1) + (token.endsWith("0") ? "1" : "0");
  const wrong = ["", altered, token.slice(0, -1), `${token}0`].map((value) => `Bearer ${value}`);
  const cases = [undefined, `Basic ${token}`, ...wrong].map((value) => ({ Authorization: value }));
  await assertAllRefused(started, 401, cases);

  const withKey = (key) =>
    http.send(initialize(), { path: `/mcp?key=${key}`, headers: { Authorization: undefined } });
  const refused = await withKey(altered);
  assert.equal(refused.status, 401);
  assert.match(refused.headers["www-authenticate"], /^Bearer\b/);
  assert.equal((await withKey(token)).status, 200);
  assert.ok(!gateway.log.includes(token), "the token is in the log");
});

test("a foreign Host or Origin gets 403, even with the token", async (t) => {
  const started = await startGateway(t);
  const { http } = started;
  const { port } = http.url;
  const hosts = ["other.invalid", "127.0.0.1.other.invalid", "localhost.other.invalid"];
  await assertAllRefused(started, 403, [
    ...hosts.map((host) => ({ Host: `${host}:${port}` })),
    ...hosts.map((host) => ({ Origin: `http://${host}:${port}` })),
    { Origin: "null" },
  ]);

  for (const own of [`127.0.0.1:${port}`, `localhost:${port}`]) {
    const headers = { Host: own, Origin: `http://${own}` };
    assert.equal((await http.send(initialize(), { headers })).status, 200, own);
  }
});

test("a wrong path, method or media type gets its HTTP status", async (t) => {
  const { http } = await startGateway(t);
  const status = async (options) => (await http.send(initialize(), options)).status;
  assert.equal(await status({ path: "/elsewhere" }), 404);
  assert.equal(await status({ method: "PUT" }), 405);
  assert.equal(await status({ headers: { "Content-Type": "text/plain" } }), 415);
  assert.equal(
    await status({ headers: { "Content-Type": "application/json; charset=utf-8" } }),
    200,
  );
});

test("a body that is not JSON-RPC gets an error that names the cause", async (t) => {
  const { http } = await startGateway(t);
  const headers = await http.handshake();
  const ping = (value) => `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"x":${value}}}`;
  const nested = (depth) => ping("[".repeat(depth - 2) + "]".repeat(depth - 2));
  const cases = [
    ["", -32700, /JSON/],
    ['{"jsonrpc":"2.0","id":1,', -32700, /JSON/],
    [`${ping(1)} trailing`, -32700, /JSON/],
    [Buffer.from(ping('"\xff\xfe"'), "latin1"), -32700, /UTF-8/],
    [nested(129), -32700, /128/],
    [nested(500_000), -32700, /128/],
    ["42", -32600, /object/],
    [{ jsonrpc: "1.0", id: 1, method: "ping" }, -32600, /jsonrpc/],
    [{ jsonrpc: "2.0", id: 1, method: 7 }, -32600, /method/],
    [request("ping", {}, { an: "object" }), -32600, /\bid\b/],
  ];
  for (const [body, code, cause] of cases) {
    const { status, json, text } = await http.send(body, { headers });
    assert.deepEqual([status, json?.error?.code], [400, code], `${cause}: ${text}`);
    assert.match(json.error.message, cause);
  }
  assert.deepEqual((await http.send(nested(128), { headers })).json.result, {});
});

test("a body over 32 MB gets 413, whether declared or chunked", async (t) => {
  const { http, project } = await startGateway(t);
  const chunked = { "Transfer-Encoding": "chunked" };

  for (const headers of [{}, chunked]) {
    const reply = await http.modern(writeCall("x".repeat(32 * MB)), headers);
    assert.equal(reply.status, 413);
    assert.match(reply.text, /32/);
  }
  assert.deepEqual(project.names(), []);

  const content = "a line of text\n".repeat(250_000);
  await http.modern(writeCall(content), chunked);
  assert.ok(project.text("new.txt") === content, "a large chunked body was not written whole");
});

test("bytes that are not HTTP get 400 and a closed connection", async (t) => {
  const { http } = await startGateway(t);
  const socket = await http.socket();
  socket.write("this is not HTTP\r\n\r\n");
  assert.match(await readToEnd(socket), /^HTTP\/1\.1 400 /);
  await http.handshake();
});

test("Expect: 100-continue is answered before the body is sent", async (t) => {
  const { http, project } = await startGateway(t);
  const headers = { Expect: "100-continue", Connection: "close" };
  const [head, body] = rawRequest(http, writeCall("new"), headers).split(/(?<=\r\n\r\n)/);
  const socket = await http.socket();
  socket.write(head);
  assert.match(String(await once(socket, "data")), /^HTTP\/1\.1 100 /);
  socket.write(body);
  assert.match(await readToEnd(socket), /^HTTP\/1\.1 200 /);
  assert.equal(project.text("new.txt"), "new");
});

test("pipelined requests are answered in order", async (t) => {
  const { http } = await startGateway(t);
  const bash = { name: "bash", arguments: { command: "true" } };
  const socket = await http.socket();
  socket.write(
    rawRequest(http, modernRequest("tools/call", bash, "first")) +
      rawRequest(http, modernRequest("server/discover", {}, "second"), { Connection: "close" }),
  );
  assert.deepEqual((await readToEnd(socket)).match(/"(first|second)"/g), ['"first"', '"second"']);
});

test("clients that stall or stop reading hold up neither others nor shutdown", async (t) => {
  const { gateway, http, project, tools } = await startGateway(t, {
    files: { "large.txt": `${"x".repeat(99)}\n`.repeat(600) },
  });
  const whole = rawRequest(http, writeCall("new"));
  const read = { name: "read", arguments: { path: "project/large.txt" } };
  const unread = rawRequest(http, modernRequest("tools/call", read)).repeat(400);
  const stalls = ["", whole.slice(0, 30), whole.slice(0, -5)];

  for (const sent of [...numbered(20, () => stalls).flat(), unread, unread]) {
    (await http.socket()).write(sent);
  }

  assert.match((await tools.call("bash", { command: "echo served" })).text, /^served\n/);
  await gateway.stop();
  assert.deepEqual(project.names(), ["large.txt"]);
});
