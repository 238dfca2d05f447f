// Servers behind the gateway that speak Streamable HTTP, another gateway among them.
import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import { DESKHAND, Home } from "./support/home.mjs";
import { approve, asked, configure, conversation, lacks, storeSecret } from "./support/owner.mjs";
import { run as runProgram } from "./support/processes.mjs";
import { assertError, numbered } from "./support/results.mjs";
import { ERAS, HttpServer, serve, startBehind, wrapped } from "./support/servers.mjs";
import { test, until } from "./support/test.mjs";

const over = "HTTP";
const echoes = async (run, text = "hi") =>
  assert.equal((await run.call("echo", { text })).text, text);

for (const era of ERAS) {
  for (const replies of ["JSON", "SSE"]) {
    test(`a ${era} server's ${replies} replies reach their callers`, async (t) => {
      const { run } = await startBehind(t, { over, era, replies });
      await Promise.all(numbered(20, (n) => echoes(run, `語 ${n}\n`.repeat(n * 100))));
    });
  }

  test(`a call that a ${era} server drops on a kept connection is not sent again`, async (t) => {
    const { run, server } = await startBehind(t, { over, era, replies: "JSON" });
    for (let n = 0; n < 3; n++) await echoes(run);
    assertError(await run.failure("die"), "SERVER_FAILED", /not sent again/);
    await echoes(run);
    assert.equal(server.calls("die").length, 1);
    const { port } = server.requests.find(({ message }) => message.params?.name === "die");
    assert.ok(server.requests.filter((each) => each.port === port).length > 1, "it was not kept");
  });

  test(`a ${era} server's list changes are heard again after its connections drop`, async (t) => {
    const { run, server, home } = await startBehind(t, { over, era });
    const streams = () => server.got(era === "modern" ? "subscriptions/listen" : "GET").length;
    await echoes(run);
    await until("the gateway listens", streams);
    await run.call("reword", { text: "First" });
    const changed = async () => (await home.cliJson("mcp", "list"))[0].warning;
    await until("the change is noticed", changed);
    await run.failure("die");
    await echoes(run);
    await until("the gateway listens again", () => streams() > 1);
  });
}

test("an expired session is renewed, and the call runs once", async (t) => {
  const { run, server, home } = await startBehind(t, { over });
  await echoes(run);
  server.session++;
  await echoes(run);
  assert.equal(server.got("initialize").length, 2);
  assert.equal(server.calls("echo").length, 2);
  await home.cli("mcp", "disable", "s");
  await until("the session is ended", () => server.got("DELETE").length > 0);
});

test("calls that find the session expired together all go through", async (t) => {
  const { run, server } = await startBehind(t, { over });
  await echoes(run);
  const expired = `${server.session++}`;
  const waiting = [];
  server.intercept = ({ headers }, reply, { id }) =>
    id && headers["mcp-session-id"] === expired && waiting.push(reply);
  const calls = Promise.all(numbered(3, (n) => run.attempt("echo", { text: `${n}` })));
  await until("all have arrived", () => waiting.length === 3);
  for (const reply of waiting) reply.writeHead(404).end();
  assert.deepEqual(
    (await calls).map(({ text }) => text),
    ["1", "2", "3"],
  );
});

test("headers carry vault secrets, and a missing one is named", async (t) => {
  const headers = { "X-Team": "blue", "X-Key": "k={{secret:KEY}}" };
  const settings = { headers, bearerTokenSecretName: "BEARER" };
  const { run, server, home, http } = await startBehind(t, { over, settings });
  await storeSecret(home, "BEARER", "dummy-bearer-value");
  assertError(await run.failure("echo"), "SECRET_DENIED", /secrets set KEY/);
  assert.deepEqual(server.requests, []);
  await storeSecret(home, "KEY", "dummy-key-value");
  await echoes(run);
  for (const { headers: sent } of server.requests) {
    assert.deepEqual(
      [sent.authorization, sent["x-team"], sent["x-key"]],
      ["Bearer dummy-bearer-value", "blue", "k=dummy-key-value"],
    );
  }
  assert.ok(!JSON.stringify(server.requests).includes(http.token));
  await storeSecret(home, "KEY", "dummy-newer-value");
  await echoes(run);
  assert.equal(
    server.requests.findLast((it) => it.message.id).headers["x-key"],
    "k=dummy-newer-value",
  );
});

test("a redirect is not followed", async (t) => {
  const { run, server } = await startBehind(t, { over });
  const elsewhere = await HttpServer.start(t);
  server.intercept = (_, reply) => reply.writeHead(307, { Location: elsewhere.entry.url }).end();
  assertError(await run.failure("echo"), "SERVER_FAILED", /307/);
  assert.deepEqual(elsewhere.requests, []);
});

for (const [status, body, cause] of [
  [401, "Who are you?", /401.*headers/],
  [502, "<html>Bad gateway</html>", /502.*Bad gateway/],
  [200, "<html>Welcome</html>", /Welcome/],
]) {
  test(`a reply of HTTP ${status} that is not MCP is explained, and is not the end`, async (t) => {
    const { run, server } = await startBehind(t, { over });
    const refuse = (_, reply) => reply.writeHead(status).end(body);
    for (let round = 0; round < 2; round++) {
      server.intercept = refuse;
      assertError(await run.failure("echo"), "SERVER_FAILED", cause);
      server.intercept = () => false;
      await echoes(run);
    }
  });
}

test("TLS takes the authority in SSL_CERT_FILE, and no other, for the right name", async (t) => {
  const home = new Home(t);
  if (lacks(t, home, "openssl")) return;
  const { outside } = home;
  const certify = async (name, address, ...signer) => {
    const args =
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}
      -keyout ${name}.key -out ${name}.pem -addext subjectAltName=${address}`.split(/\s+/);
    const made = await runProgram("openssl", [...args, ...signer], {
      env: home.env,
      cwd: outside.root,
    });
    assert.equal(made.code, 0, made.stderr);
    return { key: outside.text(`${name}.key`), cert: outside.text(`${name}.pem`) };
  };
  await certify("authority", "DNS:authority.invalid");
  const signed = ["-CA", "authority.pem", "-CAkey", "authority.key"];
  const good = await HttpServer.start(t, { tls: await certify("good", "IP:127.0.0.1", ...signed) });
  const bad = {
    untrusted: await HttpServer.start(t, { tls: await certify("untrusted", "IP:127.0.0.1") }),
    misnamed: await HttpServer.start(t, {
      tls: await certify("other", "DNS:a.invalid", ...signed),
    }),
  };
  home.env.SSL_CERT_FILE = outside.path("authority.pem");
  const entries = { s: good.entry, untrusted: bad.untrusted.entry, misnamed: bad.misnamed.entry };
  const { run, tools } = await serve(t, home, entries);
  await echoes(run);
  for (const [name, server] of Object.entries(bad)) {
    assertError(await wrapped(tools, name).failure("echo"), "SERVER_FAILED", /certificate/i);
    assert.deepEqual(server.requests, []);
  }
});

const LINKS = {
  "its URL": (_, far) => [
    "far",
    far.http.url.href,
    "-H",
    `Authorization: Bearer ${far.http.token}`,
  ],
  ssh(near, far) {
    const login = `cd '${far.home.root}' && HOME=$PWD exec '${DESKHAND}' "$3"`;
    near.home.outside.writeScripts({ ssh: `[ "$1 $2" = "far deskhand" ] && ${login}` });
    return ["--no-sandbox", "far", "--", near.home.outside.path("ssh"), "far", "deskhand", "stdio"];
  },
};

for (const [link, words] of Object.entries(LINKS)) {
  test(`a second gateway, over ${link}, keeps its own rules and audit`, async (t) => {
    const security = { mode: "strict", allowedDirectories: ["~/project"] };
    const far = await startGateway(t, {
      files: { "a.txt": "far away\n" },
      homeFiles: { "b.txt": "private\n" },
      config: { security },
    });
    const near = await startGateway(t);
    await configure(near.home, { "security.mode": "yolo" });
    await near.home.cli("mcp", "add", ...words(near, far));
    const tools = wrapped(near.tools, "far");
    assert.match((await tools.call("read", { path: "project/a.txt" })).text, /far away/);
    assertError(await tools.failure("read", { path: "b.txt" }), "PATH_DENIED");

    const [chat, other] = [conversation("one"), conversation("two")];
    const write = (name) => ({ path: `project/${name}`, content: name });
    const request = await asked(tools, "write", write("one"), chat);
    assert.deepEqual(await near.home.cliJson("approvals", "list"), []);
    await far.home.cli("approvals", "approve", "--session", request.approvalId);
    for (const name of ["one", "two"]) await tools.call("write", write(name), chat);
    const second = await asked(tools, "write", write("three"), other);
    assert.deepEqual(far.project.names(), ["a.txt", "one", "two"]);
    await approve(far.home, second);
    await tools.call("write", write("three"), other);
    assert.equal(far.project.text("three"), "three");

    assert.equal((await far.home.audit()).filter(({ tool }) => tool === "read").length, 2);
    assert.ok(!near.home.text(".deskhand/config.json").includes(far.http.token));
  });
}
