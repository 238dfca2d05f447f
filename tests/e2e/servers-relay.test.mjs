// What passes between a client and a server, whichever era each speaks and whichever way in it takes.
import assert from "node:assert/strict";
import { Inbox } from "./support/inbox.mjs";
import { request, Tools } from "./support/messages.mjs";
import { assertError } from "./support/results.mjs";
import { ERAS, officialClient, startBehind, wrapped } from "./support/servers.mjs";
import { ELICIT, NOTE, PIXEL, SAMPLE } from "./support/servers-fixture.mjs";
import { test, until } from "./support/test.mjs";

const NAMED = { action: "accept", content: { name: "Ada" } };
const SAMPLED = { role: "assistant", model: "m", content: { type: "text", text: "Hello" } };
const ANSWERS = { [ELICIT.method]: () => NAMED, [SAMPLE.method]: () => SAMPLED };
const settings = { expose: ["*"] };

/** Each is checked by each way in. */
const CALLS = {
  async images(tools) {
    assert.equal((await tools.call("image")).content[0].data, PIXEL);
  },
  async progress(tools) {
    const steps = new Inbox();
    const call = tools.call("progress", { text: "half" }, { onprogress: (it) => steps.push(it) });
    assert.deepEqual(await steps.next(), { progress: 1, total: 2, message: "half" });
    await tools.call("release");
    assert.equal((await call).text, "done");
  },
  async elicitation(tools) {
    assert.deepEqual(JSON.parse((await tools.call("ask", ELICIT)).text), NAMED);
  },
  async sampling(tools) {
    assert.deepEqual(JSON.parse((await tools.call("ask", SAMPLE)).text), SAMPLED);
  },
  // Last, as a legacy stdio server's questions are refused for a while after it.
  async cancellation(tools, server) {
    const stop = new AbortController();
    const count = server.calls("hold").length;
    const ended = assert.rejects(tools.call("hold", {}, { signal: stop.signal }));
    const call = await server.called("hold", count + 1);
    stop.abort();
    await Promise.all([ended, server.cancelled(call)]);
  },
};

/** Each is checked at the server's own address. */
const WHOLE = {
  async "resources, prompts and completion"({ client }) {
    assert.equal(client.getInstructions(), "Be kind.");
    assert.equal((await client.listResources()).resources[0].uri, NOTE);
    assert.equal((await client.readResource({ uri: NOTE })).contents[0].text, `at ${NOTE}`);
    assert.equal((await client.getPrompt({ name: "p" })).messages[0].content.text, "p");
    const asked = { ref: { type: "ref/prompt", name: "p" }, argument: { name: "a", value: "b" } };
    assert.deepEqual((await client.complete(asked)).completion.values, ["b!"]);
  },
  async logs({ client, tools, era, heard }) {
    if (era === "legacy") await client.setLoggingLevel("info");
    const _meta = era === "modern" ? { "io.modelcontextprotocol/logLevel": "info" } : undefined;
    await tools.call("log", { text: "it broke" }, { _meta });
    assert.deepEqual(await heard("message").next(), { level: "error", data: "it broke" });
  },
  async "list changes"({ client, tools, era, heard }) {
    const all = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    if (era === "modern") await client.listen(all);
    for (const what of ["tools", "prompts", "resources"].map((list) => `${list}/list_changed`)) {
      // A legacy client opens its stream in its own time.
      await until(what, async () => (await tools.call("announce", { what })) && heard(what).all[0]);
    }
  },
  async "resource subscriptions"({ client, tools, era, heard }) {
    if (era === "modern") await client.listen({ resourceSubscriptions: [NOTE] });
    else await client.subscribeResource({ uri: NOTE });
    const what = "resources/updated";
    for (const uri of ["note://other", NOTE]) await tools.call("announce", { what, uri });
    assert.equal((await heard(what).next()).uri, NOTE);
  },
};

function notifications(client) {
  const lists = ["tools", "prompts", "resources"].map((list) => `${list}/list_changed`);
  const inboxes = new Map(
    [...lists, "message", "resources/updated"].map((it) => [it, new Inbox()]),
  );
  for (const [name, inbox] of inboxes) {
    client.setNotificationHandler(`notifications/${name}`, ({ params = {} }) => inbox.push(params));
  }
  return (name) => inboxes.get(name);
}

const PAIRINGS = ["stdio", "HTTP"].flatMap((over) =>
  ERAS.flatMap((serverEra) => ERAS.map((era) => ({ over, serverEra, era }))),
);

for (const { over, serverEra, era } of PAIRINGS) {
  test(`a ${era} client and a ${serverEra} server over ${over}`, async (t) => {
    const { http, whole, server } = await startBehind(t, { over, era: serverEra, settings });
    const own = await officialClient(t, http, era, ANSWERS);
    const direct = await officialClient(t, whole, era, ANSWERS);
    const ways = {
      wrapped: wrapped(own.tools),
      exposed: new Tools((call, how) => own.tools.attempt(`s_${call.name}`, call.arguments, how)),
      whole: direct.tools,
    };
    const heard = notifications(direct.client);
    for (const [name, check] of Object.entries(WHOLE)) {
      await t.test(name, () => check({ ...direct, era, heard }));
    }
    for (const [name, check] of Object.entries(CALLS)) {
      await t.test(name, async () => {
        for (const tools of Object.values(ways)) await check(tools, server);
      });
    }
  });
}

test("a server's errors keep their code at its own address, and are failures when wrapped", async (t) => {
  const { run, whole, http } = await startBehind(t);
  assertError(await run.failure("refuse", { text: "not today" }), "SERVER_FAILED", /not today/);
  assert.match((await run.attempt("read", { path: "absent" })).text, /ENOENT/);
  const call = request("tools/call", { name: "refuse", arguments: { text: "not today" } });
  assert.deepEqual((await whole.send(call)).json.error, { code: -32000, message: "not today" });
  assert.equal((await http.send(call, { path: "/mcp/absent" })).status, 404);
  assert.equal((await whole.send(call, { headers: { Authorization: undefined } })).status, 401);
});
