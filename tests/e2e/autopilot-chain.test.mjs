// The fallback chain, and how it outlasts the gateway.
import assert from "node:assert/strict";
import fs from "node:fs";
import { assertRun, emit, OBEY, standIn, startAutopilot } from "./support/autopilot.mjs";
import { configure, connect } from "./support/owner.mjs";
import { killIfAlive, Sleeper } from "./support/processes.mjs";
import { assertError, numbered } from "./support/results.mjs";
import { test, until } from "./support/test.mjs";
import { assertTree, checkpointOf, treeOf } from "./support/undo.mjs";

const GOOD = standIn("echo good >> a.txt; echo Done");
const DENIED = emit({ type: "result", result: "May I?", permission_denials: [{}] });

const parentOf = (pid) =>
  Number(/^PPid:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]);

for (const [outcome, key, passesOn, first] of [
  ["timeout", "onTimeout", true, standIn("sleep 300", { timeoutMs: 50 })],
  ["non_zero_exit", "onNonZeroExit", true, standIn("exit 2")],
  ["empty_output", "onEmptyOutput", true, standIn("echo")],
  ["no_changes", "onNoChanges", true, standIn("echo I have done it")],
  ["rate_limit", "onRateLimit", true, standIn("echo HTTP 429 >&2; exit 1")],
  ["command_not_found", "onCommandNotFound", true, { command: "/absent/agent" }],
  ["auth_error", "onAuthError", true, standIn("echo Not logged in >&2; exit 1")],
  ["safety_block", "onSafetyBlock", false, standIn("echo I cannot help with that.")],
  ["approval_required", "onApprovalRequired", false, standIn(DENIED, { format: "claude" })],
]) {
  test(`${outcome} ${passesOn ? "passes" : "does not pass"} the task on, unless ${key} is changed`, async (t) => {
    const { home, run } = await startAutopilot(t, { agents: { first, good: GOOD } });
    const check = async (passes) => {
      const attempts = [`first ${outcome}`, ...(passes ? ["good succeeded"] : [])];
      assertRun(await run("Do it"), passes ? "succeeded" : "failed", attempts);
    };
    await check(passesOn);
    await configure(home, { [`autopilot.fallbackPolicy.${key}`]: !passesOn });
    await check(!passesOn);
  });
}

test("the next agent gets the files and is told what happened", async (t) => {
  const first = standIn("echo half >> a.txt; echo Halfway; echo Out of cheese >&2; exit 1");
  const { project, run, promptsOf } = await startAutopilot(t, { agents: { first, good: GOOD } });
  const { meta } = await run("Make lunch");
  assert.match(promptsOf("good")[0], /Make lunch.*non_zero_exit.*Out of cheese.*Halfway.*a\.txt/s);
  assert.equal(await project.git("show", `${meta.branch}:a.txt`), "one\nhalf\ngood\n");
  assert.equal(await project.git("rev-list", "--count", `main..${meta.branch}`), "1\n");
});

test("an agent that does nothing gets no credit for the half-done work of another", async (t) => {
  const agents = { first: standIn("touch half; exit 1"), mute: standIn(":"), good: GOOD };
  const result = await (await startAutopilot(t, { agents })).run("Do it");
  assertRun(result, "succeeded", ["first non_zero_exit", "mute empty_output", "good succeeded"]);
});

test("when every agent fails, the run says why each did", async (t) => {
  const agents = {
    absent: { command: "/absent/agent" },
    keyless: standIn(":", { secrets: ["MY_KEY"] }),
    crashes: standIn("kill -SEGV $$"),
    silent: standIn("exit 42"),
  };
  const result = await (await startAutopilot(t, { agents })).run("Do it");
  assertRun(result, "failed");
  assert.match(result.text, /^absent: command_not_found.*\/absent\/agent/m);
  assert.match(result.text, /^keyless: auth_error.*secrets set MY_KEY/m);
  assert.match(result.text, /^crashes: non_zero_exit/m);
  assert.match(result.text, /^silent: non_zero_exit.*\b42\b/m);
});

test("an agent at its limit is skipped, also after a restart", async (t) => {
  const agents = { first: standIn("echo Usage limit reached >&2; exit 1"), good: GOOD };
  const { gateway, run, promptsOf } = await startAutopilot(t, { agents });
  await run("Do it");
  await gateway.kill();
  await gateway.start();
  const result = await run("Again");
  assertRun(result, "succeeded", ["first rate_limit", "good succeeded"]);
  assert.match(result.text, /Skipped until/);
  assert.equal(promptsOf("first").length, 1);
});

for (const git of [true, false]) {
  const where = git ? "in a worktree" : "in place";

  test(`${where}, a chain goes on through a kill in each attempt and validation`, async (t) => {
    const pause = (name) => `echo ${name} >> $DESK/log; read -r _ < $DESK/gate`;
    const agents = {
      first: standIn(`echo first >> a.txt; ${pause("first")}; exit 1`),
      second: standIn(`${pause("second")}; echo second >> a.txt`),
    };
    const started = await startAutopilot(t, { agents, git });
    const { project, desk, gateway, start, wait, call, finish } = started;
    const check = pause("check").replaceAll("$DESK", desk.root);
    project.write({ Makefile: `all:\ntest:\n\t${check}\n` });
    const before = treeOf(project);
    const gate = desk.gate(t);
    const id = await start("Do it", { mode: "fix" });
    for (const stage of ["first", "second", "check"]) {
      await until(`${stage} runs`, () => desk.has("log") && desk.text("log").includes(stage));
      await gateway.kill();
      await gateway.start();
      gate.open();
    }
    const result = await wait(id);
    assertRun(result, "succeeded", ["first non_zero_exit", "second succeeded"]);
    assert.equal(desk.text("log"), "first\nsecond\ncheck\n");
    const landed = git ? await finish(result, "apply") : result;
    assert.equal(project.text("a.txt"), "one\nfirst\nsecond\n");
    await call("undo", { checkpointId: checkpointOf(landed) });
    assertTree(project, before);
  });

  test(`${where}, an agent that ends while the gateway is down is judged afterwards`, async (t) => {
    const { gateway, start, wait, promptsOf } = await startAutopilot(t, { git });
    const sleeper = new Sleeper(t);
    const id = await start(`$ ${sleeper.command}; touch b; echo Made $(ls b)`);
    await sleeper.started();
    const [pid] = sleeper.pids();
    const agent = parentOf(pid);
    await gateway.kill();
    killIfAlive(pid);
    await until("the agent has ended", () => !fs.existsSync(`/proc/${agent}`));
    await gateway.start();
    const result = await wait(id);
    assertRun(result, "succeeded", ["obedient succeeded"]);
    assert.match(result.text, /\nMade b\n/);
    assert.deepEqual([result.meta.changed, promptsOf("obedient").length], [["b"], 1]);
  });
}

test("no attempt runs twice, at whatever moment the gateway is killed", async (t) => {
  const agents = { first: standIn("echo first >> a.txt; exit 1"), good: GOOD };
  const { project, gateway, start, wait, call, promptsOf } = await startAutopilot(t, { agents });
  const ROUNDS = 8;
  for (let round = 0; round < ROUNDS; round++) {
    const jobId = await start("Do it");
    for (let n = 0; n < round * 4; n++) await call("autopilot_status", { jobId, waitMs: 0 });
    await gateway.kill();
    await gateway.start();
    const result = await wait(jobId);
    assertRun(result, "succeeded", ["first non_zero_exit", "good succeeded"]);
    assert.equal(await project.git("show", `${result.meta.branch}:a.txt`), "one\nfirst\ngood\n");
  }
  assert.deepEqual([promptsOf("first").length, promptsOf("good").length], [ROUNDS, ROUNDS]);
});

test("`deskhand restart` lets a run go on, and `deskhand stop` cancels it", async (t) => {
  const agents = { first: standIn(OBEY), good: GOOD };
  const { home, gateway, start, promptsOf } = await startAutopilot(t, { agents });
  const sleeper = new Sleeper(t);
  const jobId = await start(`$ touch half; ${sleeper.command}`);
  await sleeper.started();
  const pids = sleeper.pids();
  const status = async (waitMs) =>
    (await connect(t, home)).tools.call("autopilot_status", { jobId, waitMs });
  await home.cli("restart");
  await gateway.stop();
  assertRun(await status(0), "running", ["first running"]);
  assert.deepEqual(sleeper.pids(), pids);
  await home.cli("stop");
  await sleeper.gone();
  await home.cli("start");
  const result = await status(30_000);
  assertRun(result, "cancelled", ["first cancelled"]);
  assert.deepEqual([result.meta.changed, promptsOf("good")], [["half"], []]);
});

test("a run whose keeper was killed reads interrupted, and can be continued", async (t) => {
  const agents = { first: standIn(OBEY), good: GOOD };
  const { gateway, start, wait, followUp } = await startAutopilot(t, { agents });
  const sleeper = new Sleeper(t);
  const id = await start(`$ touch half; ${sleeper.command}`);
  await sleeper.started();
  const isOurs = (pid) =>
    ["cmdline", "environ", "mountinfo"].some((file) =>
      fs.readFileSync(`/proc/${pid}/${file}`, "latin1").includes(gateway.home.root),
    );
  const lineage = (pid) =>
    pid > 1 && pid !== gateway.pid && isOurs(pid) ? [...lineage(parentOf(pid)), pid] : [];
  const pids = lineage(sleeper.pids()[0]);
  await gateway.kill();
  // Parents go first, so that none is left to report a child's death.
  pids.forEach(killIfAlive);
  await sleeper.gone();
  await gateway.start();
  const result = await wait(id);
  assertRun(result, "interrupted", ["first interrupted"]);
  assert.deepEqual((await followUp(result, "$ touch rest")).meta.changed, ["half", "rest"]);
});

test("a crash is not taken for a refusal or a limit by a word in the agent's log", async (t) => {
  const agents = { first: standIn(OBEY), good: GOOD };
  const { run } = await startAutopilot(t, { agents });
  for (const log of ["lint: 2 lines flagged", "Editing src/login.ts", "Editing src/quota.ts"]) {
    const result = await run(`$ echo '${log}' >&2; echo Segmentation fault >&2; exit 139`);
    assertRun(result, "succeeded", ["first non_zero_exit", "good succeeded"]);
  }
});

test("sixteen runs go on at once, and a seventeenth is refused", async (t) => {
  const { desk, start, wait, order, failure } = await startAutopilot(t);
  const gate = desk.gate(t);
  const ids = await Promise.all(
    numbered(16, () => start(`$ ${gate.wait}; echo Done`, { mode: "plan" })),
  );
  assertError(await failure("autopilot", order("One more")), "QUEUE_FULL", /16/);
  ids.forEach(gate.open);
  for (const id of ids) assertRun(await wait(id), "succeeded");
});
