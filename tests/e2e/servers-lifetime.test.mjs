// Stdio servers that start, stop and misbehave.
import assert from "node:assert/strict";
import fs from "node:fs";
import { Home } from "./support/home.mjs";
import { configure, conversation } from "./support/owner.mjs";
import { privateBytes, Sleeper } from "./support/processes.mjs";
import { assertBounded, assertError, numbered } from "./support/results.mjs";
import { ERAS, officialClient, serve, startBehind, wrapped } from "./support/servers.mjs";
import { NOTE } from "./support/servers-fixture.mjs";
import { MB, watchPeak } from "./support/strain.mjs";
import { test, until } from "./support/test.mjs";

const shell = (script) => ({ command: "sh", args: ["-c", script] });
const echoes = async (run, text = "hi") =>
  assert.equal((await run.call("echo", { text })).text, text);
const statusOf = async (home) => (await home.cliJson("mcp", "list"))[0].status;

function descendants(pid) {
  const children = fs
    .readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" "));
  return children.filter(Boolean).flatMap((child) => [child, ...descendants(child)]);
}

// Only root may list them, but since Linux 6.2 anyone may count them.
const descriptors = (pid) =>
  fs.statSync(`/proc/${pid}/fd`).size || fs.readdirSync(`/proc/${pid}/fd`).length;

test("a server that exits at start is reported with its status and complaint", async (t) => {
  const { run, tools, home } = await serve(t, new Home(t), {
    s: shell("echo 'no licence file' >&2; exit 3"),
    absent: { command: "no-such-program" },
    lost: { ...shell("cat"), cwd: "~/no-such-folder" },
  });
  assertError(await run.failure("echo"), "SERVER_FAILED", /exited with 3/, /no licence file/);
  assert.match(await home.cliFailure("mcp", "test", "s"), /exited with 3.*no licence file/);
  assert.match((await wrapped(tools, "absent").failure("echo")).message, /no-such-program/);
  assert.match((await wrapped(tools, "lost").failure("echo")).message, /no-such-folder/);
});

test("a server that keeps failing is backed off from, until the owner tests it", async (t) => {
  const home = new Home(t);
  const { run } = await serve(t, home, {
    s: shell("echo >> ~/project/starts; echo oops >&2; exit 3"),
  });
  const starts = () => home.project.text("starts").length;
  const error = await until("it backs off", async () => {
    const failure = await run.failure("echo");
    return /started again in \d+ s/.test(failure.message) && failure;
  });
  assertError(error, "SERVER_FAILED", /exited with 3: oops/);
  const before = starts();
  await Promise.all(numbered(20, () => run.failure("echo")));
  assert.ok(starts() <= before + 2, `${starts() - before} starts for 20 calls`);
  await home.cliFailure("mcp", "test", "s");
  assert.ok(starts() > before);
});

test("processes and descriptors stay flat over 100 calls, and over restarts", async (t) => {
  const { run, gateway, server, home } = await startBehind(t);
  await echoes(run);
  const [pids, open] = [descendants(gateway.pid), descriptors(gateway.pid)];
  for (let n = 0; n < 100; n++) await echoes(run, `call ${n}`);
  assert.deepEqual(descendants(gateway.pid), pids);
  assert.ok(descriptors(gateway.pid) <= open);

  const own = server.pids().length;
  for (let n = 0; n < 3; n++) await home.cli("mcp", "test", "s");
  assert.equal(server.got("start").length, 4);
  await until("the old processes have gone", () => server.pids().length === own);
  await until("their descriptors are closed", () => descriptors(gateway.pid) <= open + 2);
});

test("a server starts on first use, and 50 callers share its one process", async (t) => {
  const { run, server, home } = await startBehind(t);
  assert.equal(await statusOf(home), "idle");
  assert.deepEqual(server.messages, []);
  const calls = numbered(50, (n) => run.call("echo", { text: `${n}` }, conversation(`${n}`)));
  const texts = (await Promise.all(calls)).map(({ text }) => text);
  assert.deepEqual(texts, numbered(50, String));
  assert.equal(server.got("start").length, 1);
  assert.equal(await statusOf(home), "running");
});

test("a server that hangs at start is given up on and ended", async (t) => {
  const sleeper = new Sleeper(t);
  const { run } = await serve(t, new Home(t), {
    s: { ...shell(sleeper.command), startTimeoutMs: 300 },
  });
  assertError(await run.failure("echo"), "SERVER_FAILED", /startTimeoutMs/);
  await sleeper.gone();
});

test("a call that hangs holds up no other, and is stopped at its limit", async (t) => {
  const { run, server, home } = await startBehind(t);
  await echoes(run);
  await configure(home, { "mcpServers.s.timeoutMs": 500 });
  const hung = run.failure("hold");
  const call = await server.called("hold");
  await echoes(run);
  assertError(await hung, "DEADLINE");
  await server.cancelled(call);
  await run.call("release");
  await echoes(run);
  assert.equal(server.got("start").length, 1);
});

for (const [quirk, starts] of [
  ["prints-noise", 1],
  ["dies-on-the-probe", 2],
  ["ignores-the-probe", 1],
]) {
  test(`a server that ${quirk.replaceAll("-", " ")} works`, async (t) => {
    const { run, server } = await startBehind(t, { quirks: [quirk] });
    await echoes(run, "één");
    await echoes(run, "two");
    assert.equal(server.got("start").length, starts);
  });
}

test("a server that stops reading blocks neither the gateway nor its own end", async (t) => {
  const { run, server, tools, home } = await startBehind(t, { quirks: ["goes-deaf"] });
  const calls = [run.failure("hold")];
  await server.called("hold");
  await configure(home, { "mcpServers.s.timeoutMs": 300 });
  const text = "x ".repeat(MB / 2);
  for (const error of await Promise.all(numbered(3, () => run.failure("echo", { text })))) {
    assertError(error, "DEADLINE");
  }
  await tools.call("list_files", { path: "project" });
  await home.cli("mcp", "disable", "s");
  assertError(await calls[0], "SERVER_FAILED", /stopped/);
  await server.gone();
});

for (const [over, era] of [
  ["stdio", "legacy"],
  ["stdio", "modern"],
  ["HTTP", "legacy"],
]) {
  test(`a ${era} 100 MB reply over ${over} fails only its call, in bounded memory`, async (t) => {
    const { run, gateway, server } = await startBehind(t, { over, era });
    const other = run.call("hold");
    await server.called("hold");
    const [assertPeakUnder, before] = [watchPeak(gateway.pid), privateBytes(gateway.pid)];
    assertError(await run.failure("big", { bytes: 100 * MB }), "FILE_TOO_LARGE", /32 MB/);
    await run.call("release");
    assert.equal((await other).text, "done");
    assertPeakUnder(4 * 32 * MB);
    await until("the memory is given back", () => privateBytes(gateway.pid) - before < 40 * MB);
  });
}

test("a long text is cut when wrapped, and whole at the server's own address", async (t) => {
  const { ways } = await startBehind(t);
  const cut = await ways.wrapped.call("big", { bytes: MB });
  assertBounded(cut);
  assert.match(cut.text, /more bytes are left out/);
  assert.equal((await ways.whole.call("big", { bytes: MB })).text.length, MB);
});

for (const era of ERAS) {
  test(`calls in flight when a ${era} server dies are reported, and not sent again`, async (t) => {
    const { run, server } = await startBehind(t, { era });
    const held = run.failure("hold");
    await server.called("hold");
    for (const error of [await run.failure("die"), await held]) {
      assertError(error, "SERVER_FAILED", /exited with 7/, /not sent again/);
    }
    await echoes(run);
    const called = server.got("tools/call").map(({ params }) => params.name);
    assert.deepEqual(called, ["hold", "die", "echo"]);
  });
}

test("an idle server is stopped, a busy one is not, and it starts again", async (t) => {
  const { run, server, home } = await startBehind(t, {
    settings: { idleMs: 50 },
    config: { gateway: { port: 0, replyDeadlineMs: 1000 } },
  });
  assert.equal((await run.call("hold")).data.status, "running");
  assert.equal((await run.call("release")).text, "1");
  await server.gone();
  assert.equal(await statusOf(home), "idle");
  await echoes(run);
  assert.equal(server.got("start").length, 2);
});

const ENDINGS = {
  stop: ({ gateway }) => gateway.stop(),
  "kill -9": ({ gateway }) => gateway.kill(),
  disable: ({ home }) => home.cli("mcp", "disable", "s"),
  remove: ({ home }) => home.cli("mcp", "remove", "s"),
};

// Side by side, as each waits out the time that a process gets to heed SIGTERM.
test("no process is left after stop, kill -9, disable or remove", async (t) => {
  const check = async (sandbox, how) => {
    const sleeper = new Sleeper(t);
    const started = await startBehind(t, { quirks: ["stubborn"], settings: { sandbox } });
    const count = () => started.server.pids().length + sleeper.pids().length;
    await started.run.call("spawn", { command: sleeper.command });
    await sleeper.started();
    assert.ok(count() > 1);
    await ENDINGS[how](started);
    await until(`all have ended after ${how}, with the sandbox ${sandbox}`, () => count() === 0);
  };
  await Promise.all(Object.keys(ENDINGS).flatMap((how) => [check("on", how), check("off", how)]));
});

test("a server with a subscriber is started again when it dies", async (t) => {
  const { run, whole, server } = await startBehind(t);
  const { client } = await officialClient(t, whole, "modern");
  await client.listen({ resourceSubscriptions: [NOTE] });
  await run.failure("die");
  await until("it is subscribed to again", () => server.got("resources/subscribe").length === 2);
});

test("a change to its settings takes effect with the next call", async (t) => {
  const { run, home } = await startBehind(t, { settings: { env: { COLOUR: "red" } } });
  const colour = async () => JSON.parse((await run.call("launch")).text).env.COLOUR;
  assert.equal(await colour(), "red");
  await configure(home, { "mcpServers.s.env.COLOUR": "blue" });
  assert.equal(await colour(), "blue");
});
