// Progress, cancellation and the reply deadline, over HTTP.
import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import {
  modernHeaders,
  modernRequest,
  notification,
  request,
  textOf,
} from "./support/messages.mjs";
import { Sleeper } from "./support/processes.mjs";
import { linesOf, notesOf, outcomes } from "./support/results.mjs";
import { test, until } from "./support/test.mjs";

const bash = (command, _meta) => ({ name: "bash", arguments: { command, cwd: "project" }, _meta });
const cancel = (requestId) => notification("notifications/cancelled", { requestId });

const recorded = (home, outcome) =>
  until(`the audit shows "${outcome}"`, async () => (await outcomes(home)).includes(outcome));

/** Each opens a tools/call in its era. */
const ERAS = {
  legacy: async (http, params, signal) =>
    http.open(request("tools/call", params), { headers: await http.handshake(), signal }),
  modern(http, params, signal) {
    const call = modernRequest("tools/call", params);
    return http.open(call, { headers: modernHeaders(call), signal });
  },
};

/** Starts a call, and drops its connection once `begun` resolves. */
async function abandon(open, http, params, begun) {
  const abort = new AbortController();
  const reply = open(http, params, abort.signal).catch(() => {});
  await begun();
  abort.abort();
  await reply;
}

for (const [era, open] of Object.entries(ERAS)) {
  test(`a ${era} call with a progress token streams rising progress, then its result`, async (t) => {
    const { http, project } = await startGateway(t);
    const gate = project.gate(t);
    const command = `echo one; ${gate.wait}; echo two; ${gate.wait}; echo three`;

    const reply = await open(http, bash(command, { progressToken: "p" }));
    assert.equal(reply.type, "text/event-stream");
    assert.equal(reply.headers["x-accel-buffering"], "no");
    for (let step = 0; step < 2; step++) {
      await reply.messages.next();
      gate.open();
    }

    const { json, messages } = await reply.finished();
    assert.match(textOf(json.result), /^one\ntwo\nthree\n/);
    if (era === "modern") assert.equal(json.result.resultType, "complete");
    let previous = -1;
    for (const { method, params } of messages.all.slice(0, -1)) {
      assert.deepEqual([method, params.progressToken], ["notifications/progress", "p"]);
      assert.ok(params.progress > previous, reply.text);
      previous = params.progress;
    }
  });

  test(`a ${era} call without a progress token gets one plain JSON reply`, async (t) => {
    const { http } = await startGateway(t);
    const reply = await (await open(http, bash("echo one; echo two"))).finished();
    assert.equal(reply.type, "application/json");
    assert.match(textOf(reply.json.result), /^one\ntwo\n/);
  });
}

test("notifications/cancelled ends a legacy call and its program, and no other", async (t) => {
  const { home, http } = await startGateway(t);
  const headers = await http.handshake();
  const [doomed, spared] = [new Sleeper(t), new Sleeper(t)];
  const start = ({ command }, id) =>
    http.send(request("tools/call", bash(command), id), { headers });
  const replies = [start(doomed, 7), start(spared, "7")];
  await Promise.all([doomed.started(), spared.started()]);

  assert.equal((await http.send(cancel("never sent"), { headers })).status, 202);
  assert.equal((await http.send(cancel(7), { headers })).status, 202);

  await Promise.all([replies[0], doomed.gone(), recorded(home, "bash cancelled")]);
  assert.equal(spared.pids().length, 1);
  await http.send(cancel("7"), { headers });
  await Promise.all([replies[1], spared.gone()]);
});

test("a legacy call goes on when its client disconnects", async (t) => {
  const { home, http, project } = await startGateway(t);
  const gate = project.gate(t);
  const call = bash(`touch begun; ${gate.wait}; echo finished > result`);
  await abandon(ERAS.legacy, http, call, () => until("it runs", () => project.has("begun")));
  await http.tools.call("bash", { command: "true" });

  gate.open();

  await until("it has finished", () => project.has("result") && project.text("result"));
  assert.ok(!(await outcomes(home)).includes("bash cancelled"));
});

for (const [kind, _meta] of Object.entries({ plain: {}, streamed: { progressToken: 1 } })) {
  test(`a ${kind} modern call is cancelled when its client disconnects`, async (t) => {
    const { home, http } = await startGateway(t);
    const sleeper = new Sleeper(t);
    await abandon(ERAS.modern, http, bash(sleeper.command, _meta), () => sleeper.started());
    await Promise.all([sleeper.gone(), recorded(home, "bash cancelled")]);
  });
}

test("calls in flight under the same request id get their own results", async (t) => {
  const { http, project } = await startGateway(t);
  const gate = project.gate(t);
  const send = async (command) =>
    textOf((await http.modern(modernRequest("tools/call", bash(command), 0))).json.result);
  const slow = send(`touch begun; ${gate.wait}; echo slow`);
  await until("the first call runs", () => project.has("begun"));

  assert.match(await send("echo quick"), /^quick\n/);
  gate.open();
  assert.match(await slow, /^slow\n/);
});

test("a command that outlasts the reply deadline returns a handle and goes on", async (t) => {
  const config = { gateway: { port: 0, replyDeadlineMs: 2000 } };
  const { project, tools } = await startGateway(t, { config });
  const gate = project.gate(t);

  const command = `echo begun; ${gate.wait}; touch finished`;
  const result = await tools.call("bash", { command, cwd: "project" });

  assert.equal(result.meta.status, "running");
  assert.deepEqual(linesOf(result), ["begun"]);
  assert.ok(notesOf(result).includes(result.meta.processId), result.text);
  gate.open();
  await until("the command has finished", () => project.has("finished"));
});
