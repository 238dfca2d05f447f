// Autopilot's modes, and what a caller can do with a run.
import assert from "node:assert/strict";
import { assertRun, checkoutOf, OBEY, standIn, startAutopilot } from "./support/autopilot.mjs";
import { approve, asked, configure } from "./support/owner.mjs";
import { Sleeper } from "./support/processes.mjs";
import { assertBounded, assertError } from "./support/results.mjs";
import { test } from "./support/test.mjs";
import { assertTree, checkpointOf, treeOf } from "./support/undo.mjs";

const CHECKED = { "a.txt": "one\n", Makefile: "test:\n\t@cat a.txt; grep -q fixed a.txt\n" };

test("a run gives its summary and diff; applying it stages nothing and can be undone", async (t) => {
  const { project, run, finish, refuse, call, branches, worktreeOf } = await startAutopilot(t);
  const before = treeOf(project);
  const result = await run("$ echo two >> a.txt; echo new > b.txt; echo Added $((1+1)) things");
  assertRun(result, "succeeded", ["obedient succeeded"]);
  assert.match(result.text, /\nAdded 2 things\n.*\n\+two\n.*\n\+new\n/s);
  assert.deepEqual(result.meta.changed, ["a.txt", "b.txt"]);
  const raw = await call("shell_get_output", { processId: result.meta.attempts[0].processId });
  assert.match(raw.text, /^Added 2 things\n/);
  assertTree(project, before);
  const worktree = worktreeOf(result);
  const applied = await finish(result, "apply");
  assertRun(applied, "applied");
  assert.equal(await project.git("status", "--short"), " M a.txt\n?? b.txt\n");
  assert.deepEqual([await branches(), worktree.has(".")], ["", false]);
  assertError(await refuse(result, "apply"), "CONFLICT", /applied/);
  await call("undo", { checkpointId: checkpointOf(applied) });
  assertTree(project, before);
});

test("a conflict applies nothing, and the run can be applied once it is gone", async (t) => {
  const { project, run, finish, refuse } = await startAutopilot(t);
  const result = await run("$ echo theirs > a.txt; echo new > 0.txt");
  project.write({ "a.txt": "mine\n" });
  const before = await checkoutOf(project);
  assertError(await refuse(result, "apply"), "CONFLICT", /a\.txt/, new RegExp(result.meta.branch));
  assert.deepEqual(await checkoutOf(project), before);
  project.write({ "a.txt": "one\n" });
  await finish(result, "apply");
  assert.deepEqual(project.snapshot(), { "0.txt": "new\n", "a.txt": "theirs\n" });
});

test("cancelling keeps the work and leaves no process; discarding removes it", async (t) => {
  const { project, start, shows, finish, refuse, call, branches } = await startAutopilot(t);
  const sleeper = new Sleeper(t);
  const id = await start(
    `$ echo half > h; setsid ${sleeper.command} & echo Busy; ${sleeper.command}`,
  );
  await sleeper.started(2);
  const running = await shows(id, /^ +Busy$/m);
  assertError(await refuse(running, "apply"), "CONFLICT", /still going on/);
  const cancelled = await finish(running, "cancel");
  assertRun(cancelled, "cancelled", ["obedient cancelled"]);
  assert.deepEqual(sleeper.pids(), []);
  assert.equal(await project.git("show", `${cancelled.meta.branch}:h`), "half\n");
  assertRun(await finish(cancelled, "discard"), "discarded");
  assert.equal(await branches(), "");
  assert.doesNotMatch(await project.git("worktree", "list"), /worktrees/);
  const { runs } = (await call("autopilot_status", {})).meta;
  assert.deepEqual(
    runs.map((it) => [it.jobId, it.status]),
    [[id, "discarded"]],
  );
});

test("a run discarded as soon as it starts leaves nothing", async (t) => {
  const { home, project, start, call, branches } = await startAutopilot(t);
  const sleeper = new Sleeper(t);
  for (let round = 0; round < 8; round++) {
    const jobId = await start(`$ ${sleeper.command}`);
    for (let n = 0; n < round * 2; n++) await call("autopilot_status", { jobId, waitMs: 0 });
    assertRun(await call("autopilot_finish", { jobId, action: "discard" }), "discarded");
  }
  assert.deepEqual([await branches(), sleeper.pids()], ["", []]);
  assert.doesNotMatch(await project.git("worktree", "list"), /worktrees/);
  assert.deepEqual(home.folder(".local/state/deskhand/worktrees").names(), []);
});

test("a follow-up goes on from the work so far", async (t) => {
  const { project, run, followUp, finish, promptsOf } = await startAutopilot(t);
  const first = await run("$ echo two >> a.txt; echo First summary", { constraints: "Be brief" });
  assertRun(await followUp(first, "$ echo three >> a.txt"), "succeeded", ["obedient succeeded"]);
  assert.match(promptsOf("obedient")[1], /Be brief.*three.*said:\nFirst summary/s);
  assert.equal(await project.git("rev-list", "--count", `main..${first.meta.branch}`), "2\n");
  await finish(first, "apply");
  assert.equal(project.text("a.txt"), "one\ntwo\nthree\n");
});

test("a follow-up is judged by its own changes", async (t) => {
  const { run, followUp } = await startAutopilot(t);
  const idle = await followUp(await run("$ touch b"), "$ echo Did nothing");
  assertRun(idle, "failed", ["obedient no_changes"]);
  assert.deepEqual(idle.meta.changed, ["b"]);
});

test("a run that changed nothing leaves no branch, and can still be continued", async (t) => {
  const { project, run, followUp, refuse, finish, branches } = await startAutopilot(t);
  const idle = await run("$ echo Which file?");
  assertRun(idle, "failed", ["obedient no_changes"]);
  assert.equal(await branches(), "");
  assertError(await refuse(idle, "apply"), "CONFLICT", /no changes/);
  await finish(await followUp(idle, "$ echo two > a.txt"), "apply");
  assert.equal(project.text("a.txt"), "two\n");
});

test("plan and review cannot write, and are refused without the sandbox", async (t) => {
  const { home, project, run, order, gateway, wait, promptsOf } = await startAutopilot(t);
  const before = await checkoutOf(project);
  const task = "$ echo x > a.txt; touch new; git branch b; echo Read $(cat a.txt)";
  for (const mode of [undefined, "review"]) {
    const result = await run(task, { mode });
    assertRun(result, "succeeded");
    assert.deepEqual([result.meta.mode, result.meta.branch], [mode ?? "plan", null]);
    assert.match(result.text, /\nRead one\n/);
  }
  await configure(home, { "security.sandbox": "off" });
  const answer = await gateway.tools.attempt("autopilot", order(task, { mode: "plan" }));
  const refused = answer.isError ? answer : await wait(answer.meta.jobId);
  assert.match(refused.text, /security\.sandbox/);
  assert.equal(promptsOf("obedient").length, 2);
  assert.deepEqual(await checkoutOf(project), before);
});

test("fix gives a failed validation back, at most maxFixRounds times", async (t) => {
  const config = { autopilot: { maxFixRounds: 2 } };
  const { project, run, promptsOf } = await startAutopilot(t, { files: CHECKED, config });
  const mends = "$ if grep -q tried a.txt; then echo fixed; else echo tri''ed; fi >> a.txt";
  const fixed = await run(mends, { mode: "fix" });
  assertRun(fixed, "succeeded", ["obedient succeeded", "obedient succeeded"]);
  assert.equal(fixed.meta.validation, "succeeded");
  assert.match(promptsOf("obedient")[1], /validation `.*make test` failed.*one\ntried\n/s);
  const hopeless = await run("$ echo again >> a.txt", { mode: "fix" });
  assertRun(hopeless, "failed", Array(3).fill("obedient succeeded"));
  assert.equal(hopeless.meta.validation, "non_zero_exit");
  assert.match(hopeless.text, /output ends:\none\nagain\nagain\nagain\n/);
  assert.equal(project.text("a.txt"), "one\n");
});

test("fix says so when there is nothing to validate with", async (t) => {
  const result = await (await startAutopilot(t)).run("$ touch b", { mode: "fix" });
  assertRun(result, "succeeded");
  assert.match(result.text, /Nothing was validated/);
});

test("what a validation leaves behind is not applied", async (t) => {
  const files = { Makefile: "test:\n\ttouch report.xml\n" };
  const { project, run, finish } = await startAutopilot(t, { files });
  const result = await run("$ touch b", { mode: "fix" });
  assert.deepEqual([result.meta.validation, result.meta.changed], ["succeeded", ["b"]]);
  await finish(result, "apply");
  assert.deepEqual(project.names(), [".git", "Makefile", "b"]);
});

test("pr commits with the drafted title and body, and pushes nothing", async (t) => {
  const { home, project, run, finish, branches } = await startAutopilot(t);
  await home.outside.git("init", "--quiet", "--bare");
  await project.git("remote", "add", "origin", home.outside.root);
  const task = "$ touch b; printf '## Add b\\n\\nIt was missing.\\n\\n# Tests\\nNone\\n'";
  const result = await run(task, { mode: "pr" });
  const { title, body, branch } = result.meta;
  assert.deepEqual([title, body], ["Add b", "It was missing.\n\n# Tests\nNone"]);
  const log = await project.git("log", "--format=%an: %B", `main..${branch}`);
  assert.equal(log.trim(), `Test Owner: ${title}\n\n${body}`);
  await finish(result, "apply");
  assert.equal(await branches(), `${branch}\n`);
  assert.equal(await home.outside.git("for-each-ref"), "");
});

test("a folder without git is changed in place, by one run, under one checkpoint", async (t) => {
  const agents = { first: standIn("echo 1 > a.txt; touch b; exit 1"), second: standIn(OBEY) };
  const started = await startAutopilot(t, { agents, git: false });
  const { project, desk, start, wait, shows, order, failure, followUp, refuse, call } = started;
  const before = treeOf(project);
  const gate = desk.gate(t);
  const id = await start(`$ echo 2 >> a.txt; touch c; echo Busy; ${gate.wait}`);
  await shows(id, /^ +Busy$/m);
  assertError(await failure("autopilot", order("Too")), "CONFLICT", new RegExp(id));
  gate.open();
  const result = await wait(id);
  assertRun(result, "succeeded", ["first non_zero_exit", "second succeeded"]);
  assert.deepEqual(result.meta.changed.toSorted(), ["a.txt", "b", "c"]);
  assert.match(result.text, /\n-one\n\+1\n\+2\n/);
  assert.equal(checkpointOf(await followUp(result, "$ touch d")), checkpointOf(result));
  assertError(await refuse(result, "discard"), "CONFLICT", /undo/);
  await call("undo", { checkpointId: checkpointOf(result) });
  assertTree(project, before);
});

test("in strict mode a run waits for approval, which shows the task", async (t) => {
  const config = { security: { mode: "strict", allowedDirectories: ["~/project"] } };
  const { home, gateway, order, wait, promptsOf } = await startAutopilot(t, { config });
  const args = order("$ echo two > a.txt");
  const request = await asked(gateway.tools, "autopilot", args);
  assert.match(await home.cli("approvals", "list"), /execute mode/);
  assert.deepEqual(promptsOf("obedient"), []);
  await approve(home, request);
  const { jobId } = (await gateway.tools.call("autopilot", args)).meta;
  assertRun(await wait(jobId), "succeeded");
  await asked(gateway.tools, "autopilot_continue", { jobId, task: "More" });
});

test("a long task arrives whole, and a long result is cut", async (t) => {
  const { run, promptsOf } = await startAutopilot(t);
  const task = `${"é".repeat(90_000)}\n$ seq 99999 > big; touch $(seq 700)`;
  const result = await run(task);
  assertRun(result, "succeeded");
  assert.ok(promptsOf("obedient")[0].includes(task));
  assertBounded(result);
  assert.ok(result.text.includes("[The rest is left out: git diff "));
});

test("bad arguments start nothing", async (t) => {
  const { home, project, order, failure, call } = await startAutopilot(t);
  for (const [args, cause] of [
    [{ task: "" }, /task/],
    [{ mode: "deploy" }, /mode/],
    [{ timeoutMs: 0 }, /timeoutMs/],
    [{ agent: "obedient" }, /agent/],
    [{ cwd: project.path("a.txt") }, /not a directory/],
    [{ cwd: project.path("absent") }, /absent/],
    [{ cwd: home.root }, /no project/],
    [{ cwd: home.path(".deskhand"), mode: "plan" }, /\.deskhand/],
  ]) {
    assert.match((await failure("autopilot", order("Do it", args))).message, cause);
  }
  for (const [verb, args] of [
    ["status"],
    ["continue", { task: "x" }],
    ["finish", { action: "apply" }],
  ]) {
    assertError(await failure(`autopilot_${verb}`, { jobId: "no", ...args }), "JOB_NOT_FOUND");
  }
  assert.equal((await call("autopilot_status", {})).text, "No runs.");
});
