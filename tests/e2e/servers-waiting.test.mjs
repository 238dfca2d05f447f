// Calls to other servers that wait: for the answer to a question, or past the reply deadline.
import assert from "node:assert/strict";
import { META, modernRequest } from "./support/messages.mjs";
import { conversation } from "./support/owner.mjs";
import { assertError } from "./support/results.mjs";
import { ERAS, officialClient, startBehind, wrapped } from "./support/servers.mjs";
import { ELICIT } from "./support/servers-fixture.mjs";
import { test, until } from "./support/test.mjs";

const ANSWERS = { [ELICIT.method]: () => ({ action: "accept", content: { name: "Ada" } }) };
const settings = { expose: ["*"] };
const canAnswer = (label) => ({ ...conversation(label), [META.capabilities]: { elicitation: {} } });

test("a legacy stdio server's question reaches no other conversation", async (t) => {
  const { run, server } = await startBehind(t);
  const other = run.call("hold", {}, canAnswer("other"));
  await server.called("hold");
  assert.match((await run.call("ask", ELICIT, canAnswer("asker"))).text, /"error"/);
  await run.call("release");
  assert.equal((await other).text, "done");
});

test("nor does the question of a call that was cancelled but went on", async (t) => {
  const { http, server } = await startBehind(t);
  const { tools } = await officialClient(t, http, "legacy", ANSWERS);
  const stop = new AbortController();
  const ended = assert.rejects(wrapped(tools).call("askLater", ELICIT, { signal: stop.signal }));
  const call = await server.called("askLater");
  stop.abort();
  await Promise.all([ended, server.cancelled(call)]);

  const { inputRequests } = await http
    .modern(
      modernRequest("tools/call", {
        name: "mcp_server_run_tool",
        arguments: { name: "s", tool: "prod" },
        _meta: canAnswer("other"),
      }),
    )
    .then(({ json }) => json.result);
  assert.equal(inputRequests, undefined);
});

for (const era of ERAS) {
  test(`a ${era} HTTP server's question goes to the conversation that called`, async (t) => {
    const { http, server } = await startBehind(t, { over: "HTTP", era });
    const named = async (name) => {
      const answers = { [ELICIT.method]: () => ({ action: "accept", content: { name } }) };
      return wrapped((await officialClient(t, http, "legacy", answers)).tools);
    };
    const [asker, other] = [await named("asker"), await named("other")];
    const held = other.call("hold");
    await server.called("hold");
    assert.match((await asker.call("ask", ELICIT)).text, /"asker"/);
    await asker.call("release");
    assert.equal((await held).text, "done");
  });

  test(`a ${era} server's question to a client that cannot answer ends the call`, async (t) => {
    const { http } = await startBehind(t, { era });
    const { tools } = await officialClient(t, http, "legacy");
    assert.match((await wrapped(tools).attempt("ask", ELICIT)).text, /does not offer/);
  });
}

const config = { gateway: { port: 0, replyDeadlineMs: 400 } };

/** The start of a server may itself outlast so short a deadline. */
async function startImpatient(t, options) {
  const started = await startBehind(t, { config, settings, ...options });
  await until("it runs", async () => (await started.home.attempt(["mcp", "test", "s"])).code === 0);
  return started;
}

test("a slow wrapped call becomes a handle, whose result is collected once", async (t) => {
  const { run, tools, server } = await startImpatient(t);
  const { status, name, callId } = (await run.call("hold")).data;
  assert.equal(status, "running");
  const wait = () => tools.attempt("mcp_server_get_result", { name, callId });
  assert.equal((await wait()).data.callId, callId);
  await run.call("release");
  assert.equal((await wait()).text, "done");
  assertError((await wait()).data.error, "JOB_NOT_FOUND");
  assert.equal(server.calls("hold").length, 1);
});

for (const way of ["exposed", "whole"]) {
  test(`a slow ${way} call is joined by its repeat, in its conversation only`, async (t) => {
    const { ways, server } = await startImpatient(t);
    const hold = (label) => ways[way].attempt("hold", {}, conversation(label));
    assert.match((await hold("one")).text, /Repeat this exact call/);
    assert.match((await hold("one")).text, /Repeat this exact call/);
    assert.equal(server.calls("hold").length, 1);
    await ways[way].call("release");
    assert.match((await hold("two")).text, /Repeat this exact call/);
    assert.equal((await hold("one")).text, "done");
    assert.equal(server.calls("hold").length, 2);
  });
}

for (const era of ERAS) {
  test(`a question that comes between two waits reaches a ${era} client`, async (t) => {
    const { http, server } = await startImpatient(t, { over: "HTTP" });
    const { tools } = await officialClient(t, http, era, ANSWERS);
    const { name, callId } = (await wrapped(tools).call("askLater", ELICIT)).data;
    await server.called("askLater");
    server.fixture.held.pop()();
    await wrapped(tools).call("echo");
    const { text } = await until("it has ended", async () => {
      const result = await tools.call("mcp_server_get_result", { name, callId });
      return !result.data?.callId && result;
    });
    assert.match(text, /Ada/);
  });

  test(`a question reaches a ${era} client of \`deskhand stdio\``, async (t) => {
    const { home } = await startBehind(t);
    const { tools } = await officialClient(t, home, era, ANSWERS);
    assert.match((await wrapped(tools).call("ask", ELICIT)).text, /Ada/);
  });
}
