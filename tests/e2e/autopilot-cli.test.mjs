// `deskhand agents`, and autopilot's settings.
import assert from "node:assert/strict";
import fs from "node:fs";
import { assertRun, OBEY, standIn, startAutopilot } from "./support/autopilot.mjs";
import { configure } from "./support/owner.mjs";
import { Sleeper } from "./support/processes.mjs";
import { assertError } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const ABSENT = { command: "/absent/agent" };
const RUN = ["agents", "run", "--cwd", "project", "--mode", "execute"];

test("list and detect show the chain and who is available, also without a gateway", async (t) => {
  const agents = { absent: ABSENT, off: standIn(":", { enabled: false }), mine: standIn(OBEY) };
  const { home, desk, gateway, run } = await startAutopilot(t, { agents });
  assert.match(await home.cli("agents", "list"), /No runs/);
  const { jobId } = (await run("$ touch b")).meta;
  for (const isRunning of [true, false]) {
    if (!isRunning) await gateway.stop();
    const listed = await home.cli("agents", "list");
    assert.match(listed, /^1\. absent +not installed.*\n2\. mine +available at \//);
    assert.match(listed, new RegExp(`${jobId} +succeeded +execute +\\$ touch b`));
    const { chain, runs } = await home.cliJson("agents", "list");
    assert.deepEqual([chain, runs.map((it) => it.jobId)], [["absent", "mine"], [jobId]]);
    assert.match(await home.cli("agents", "detect"), /^hermes-agent .*^off +turned off/ms);
    const available = (await home.cliJson("agents", "detect")).filter(
      (it) => it.id in agents && it.available,
    );
    assert.deepEqual(
      available.map((it) => it.path),
      [desk.path("bin/mine")],
    );
  }
});

test("test tries each agent, and ends a limit early", async (t) => {
  const agents = { absent: ABSENT, mine: standIn(". $DESK/next") };
  const { home, desk, run } = await startAutopilot(t, { agents });
  desk.write({ next: "echo Quota used up >&2; exit 1" });
  assert.match(await home.cliFailure("agents", "test"), /No agent/);
  assert.match(await home.cli("agents", "list"), /mine +at its limit until/);
  desk.write({ next: "echo OK" });
  assert.match(await home.cli("agents", "test"), /^absent: command_not_found.*\nmine: succeeded/);
  assertRun(await run("Look", { mode: "plan" }), "succeeded");
  const results = await home.cliJson("agents", "test", "mine");
  assert.deepEqual(
    results.map((it) => it.status),
    ["succeeded"],
  );
  assert.match(await home.cliFailure("agents", "test", "nobody"), /no coding agent "nobody"/);
});

test("test works in strict mode", async (t) => {
  const config = { security: { mode: "strict", allowedDirectories: ["~/project"] } };
  const { home } = await startAutopilot(t, { agents: { mine: standIn("echo OK") }, config });
  assert.match(await home.cli("agents", "test"), /^mine: succeeded/);
});

test("run starts the gateway and shows the result; apply and undo follow", async (t) => {
  const { home, project, gateway } = await startAutopilot(t);
  await gateway.stop();
  const shown = await home.cli(...RUN, "$ echo two > a.txt; echo Changed it");
  assert.match(shown, /\nChanged it\n.*\n\+two\n/s);
  const [, id] = /deskhand agents apply (\w+)/.exec(shown);
  assert.equal(await home.cli("agents", "logs", id), shown);
  const applied = await home.cli("agents", "apply", id);
  assert.equal(project.text("a.txt"), "two\n");
  assert.match(applied, /deskhand undo \w+/);
  await home.cli("undo", /deskhand undo (\S+)/.exec(applied)[1]);
  assert.equal(project.text("a.txt"), "one\n");
});

test("run, logs, apply and discard answer in JSON; --agent replaces the chain", async (t) => {
  const agents = { first: standIn("touch first"), second: standIn("touch second") };
  const { home, project, branches } = await startAutopilot(t, { agents });
  const first = await home.cliJson(...RUN, "Do it");
  const second = await home.cliJson(...RUN, "--agent", "second", "Do it");
  assert.deepEqual([first.changed, second.changed], [["first"], ["second"]]);
  assert.equal((await home.cliJson("agents", "logs", first.jobId)).status, "succeeded");
  assert.equal((await home.cliJson("agents", "discard", first.jobId)).status, "discarded");
  assert.equal((await home.cliJson("agents", "apply", second.jobId)).status, "applied");
  assert.deepEqual([project.names(), await branches()], [[".git", "a.txt", "second"], ""]);
});

test("run follows through a restart, and fails when its run is stopped", async (t) => {
  const { home, gateway } = await startAutopilot(t);
  await gateway.stop();
  const sleeper = new Sleeper(t);
  const following = home.attempt([...RUN, `$ touch half; echo Busy; ${sleeper.command}`]);
  await sleeper.started();
  await home.cli("restart");
  const [{ jobId }] = (await home.cliJson("agents", "list")).runs;
  assert.equal((await home.cliJson("agents", "stop", jobId)).status, "cancelled");
  const { code, stdout, stderr } = await following;
  assert.deepEqual([code, sleeper.pids()], [1, []]);
  assert.match(stderr, /ended as cancelled/);
  assert.match(stdout, /agents apply/);
});

test("`deskhand stop` is not undone by a command that follows a run", async (t) => {
  const { home, gateway } = await startAutopilot(t);
  await gateway.stop();
  const sleeper = new Sleeper(t);
  const following = home.attempt([...RUN, `$ ${sleeper.command}`]);
  await sleeper.started();
  await home.cli("stop");
  assert.equal((await following).code, 1);
  assert.equal(await home.gatewayPid(), undefined);
});

test("apply and discard work while the gateway is stopped", async (t) => {
  const { home, project, gateway, run, branches } = await startAutopilot(t);
  const [kept, dropped] = [await run("$ touch kept"), await run("$ touch dropped")];
  await gateway.stop();
  await home.cli("agents", "apply", kept.meta.jobId);
  await home.cli("agents", "discard", dropped.meta.jobId);
  assert.deepEqual([project.names(), await branches()], [[".git", "a.txt", "kept"], ""]);
});

test("an agent's control codes do not reach the terminal", async (t) => {
  const { home } = await startAutopilot(t);
  const task = String.raw`$ printf 'a\033[2Jb\n' | tee b; cat b >&2; exit 1`;
  const { stdout, stderr } = await home.attempt([...RUN, task]);
  assert.match(stdout, /2Jb/);
  assert.ok(!(stdout + stderr).includes("\x1b"));
});

test("mistakes in commands and settings are explained in a line", async (t) => {
  const { home } = await startAutopilot(t);
  for (const verb of ["logs", "stop", "apply", "discard"]) {
    assert.match(await home.cliFailure("agents", verb, "nope"), /no autopilot run "nope"/);
  }
  assert.match(await home.cliFailure("agents", "run", "--mode", "deploy", "Do"), /mode/);
  assert.match(await home.cliFailure(...RUN, "--agent", "nobody", "Do"), /nobody/);
  const before = home.text(".deskhand/config.json");
  for (const [key, value, cause] of [
    ["autopilot.primary", "nobody", /no coding agent "nobody"/],
    ["autopilot.fallbacks", ["nobody"], /no coding agent "nobody"/],
    ["autopilot.maxFixRounds", 21, /maxFixRounds/],
    ["autopilot.fallbackPolicy.onTimeout", "often", /onTimeout/],
    ["autopilot.fallbackz", [], /fallbackz/],
    ["codingAgents.new", {}, /needs a "command"/],
    ["codingAgents.obedient.format", "xml", /format/],
    ["codingAgents.obedient.logins", ["relative"], /logins/],
    ["codingAgents.obedient.hosts", ["http://x/"], /hosts/],
  ]) {
    assert.match(await home.cliFailure("config", "set", key, JSON.stringify(value)), cause);
  }
  assert.equal(home.text(".deskhand/config.json"), before);
});

test("LocalAnt's settings are understood", async (t) => {
  const old = {
    enabled: true,
    args: [],
    resumeArgs: ["-c"],
    dangerArgs: ["-y"],
    timeoutMs: 600_000,
  };
  const modes = { planArgs: ["-p"], executeArgs: ["-p"] };
  const agents = {
    "claude-code": standIn("exit 1", { ...old, ...modes }),
    codex: standIn("exit 1", { ...old, planArgs: ["exec"], executeArgs: ["exec"] }),
    mine: standIn('echo "$*" > args', { ...old, ...modes }),
  };
  const providers = { "claude-code": { enabled: false }, codex: { enabled: true } };
  const config = { autopilot: { providers, fallbackPolicy: { onTimeout: false } } };
  const { home, run, worktreeOf, order, failure } = await startAutopilot(t, { agents, config });
  const result = await run("Do it");
  assertRun(result, "succeeded", ["codex non_zero_exit", "mine succeeded"]);
  assert.equal(worktreeOf(result).text("args"), "-p\n");
  await configure(home, {
    "codingAgents.codex.enabled": false,
    "codingAgents.mine.enabled": false,
  });
  assertError(
    await failure("autopilot", order("Do it")),
    "NOT_FOUND",
    /No coding agent is enabled/,
  );
});

test("a run whose worktree the owner deleted can be applied or discarded", async (t) => {
  const { home, project, run, branches } = await startAutopilot(t);
  const [kept, dropped] = [await run("$ touch kept"), await run("$ touch dropped")];
  fs.rmSync(home.path(".local/state/deskhand/worktrees"), { recursive: true });
  await project.git("worktree", "prune");
  await home.cli("agents", "apply", kept.meta.jobId);
  await home.cli("agents", "discard", dropped.meta.jobId);
  assert.deepEqual([project.names(), await branches()], [[".git", "a.txt", "kept"], ""]);
});
