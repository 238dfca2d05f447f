// How the real agents fail, and what the chain makes of it.
import assert from "node:assert/strict";
import { claudeCode, codex, opencode } from "./support/agents.mjs";
import { HANG } from "./support/model-server.mjs";
import {
  AGENTS,
  assertAttempts,
  RATE_LIMITED,
  realTest,
  startChain,
  TASK,
  told,
  written,
} from "./support/real-autopilot.mjs";

const HOUR_S = 3600;
const MINUTE_S = 60;
const BAD_KEY = { status: 401, error: { type: "authentication_error", message: "Bad key" } };

const otherThan = (agent) => (agent === codex ? claudeCode : codex);
const finishing = (agent) => [agent, [agent.write("hello.txt", "hello")]];

/** A chain of `agent`, and another that does the task. */
const withFallback = (t, agent, script, options) =>
  startChain(t, [[agent, script], finishing(otherThan(agent))], options);

const assertPassedOn = (run, agent, outcome) =>
  assertAttempts(run, `${agent.id} ${outcome}`, `${otherThan(agent).id} succeeded`);

async function limitedUntil(home, agent) {
  const { agents } = await home.cliJson("agents", "list");
  return Date.parse(agents.find(({ id }) => id === agent.id).limitedUntil) / 1000;
}

realTest("a rate-limited Claude Code is not left to use up its ten retries", async (t) => {
  const { models, run } = await withFallback(t, claudeCode, [RATE_LIMITED]);

  const done = await run();

  assertPassedOn(done, claudeCode, "rate_limit");
  assert.equal(written(done, "hello.txt"), "hello\n");
  // The first retry is due after half a second, which a busy machine may let pass.
  assert.ok(models[0].requests.length < 3, `${models[0].requests.length} requests`);
});

for (const agent of [claudeCode, codex]) {
  realTest(`the next agent inherits the work of a rate-limited ${agent.name}`, async (t) => {
    const next = otherThan(agent);
    const { models, run } = await startChain(t, [
      [agent, [agent.write("half.txt", "first half"), RATE_LIMITED]],
      [next, [next.shell("(cat half.txt; echo second half) > whole.txt")]],
    ]);

    const done = await run();

    assertPassedOn(done, agent, "rate_limit");
    assert.deepEqual(done.meta.changed, ["half.txt", "whole.txt"]);
    assert.equal(written(done, "whole.txt"), "first half\nsecond half\n");
    const prompt = JSON.stringify(models[1].requests[0]);
    assert.match(prompt, new RegExp(`${TASK}.*stopped \\(rate_limit\\).*Changed: half\\.txt`));
  });
}

realTest("a rate-limited opencode passes the task on", async (t) => {
  // Without the header, its silent retries take over a minute.
  const reply = { ...RATE_LIMITED, headers: { "retry-after-ms": "1" } };
  const { run } = await withFallback(t, opencode, [reply]);

  assertPassedOn(await run(), opencode, "rate_limit");
});

realTest("the last agent of a chain is left to retry", async (t) => {
  const replies = [RATE_LIMITED, claudeCode.write("hello.txt", "hello")];
  const { run } = await startChain(t, [[claudeCode, [() => replies.shift()]]]);

  assertAttempts(await run(), "claude-code succeeded");
  assert.deepEqual(replies, []);
});

const claudePlanLimit = (reset) => ({
  ...RATE_LIMITED,
  headers: {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": reset,
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
  },
});
const codexPlanLimit = (resets_at) => ({
  status: 429,
  error: { type: "usage_limit_reached", plan_type: "plus", resets_at },
});

// Codex words the time in the local zone, to the minute, and leaves out today's date.
for (const [agent, reply, hours] of [
  [claudeCode, claudePlanLimit, 2],
  [codex, codexPlanLimit, 1],
  [codex, codexPlanLimit, 72],
]) {
  realTest(`${agent.name} is skipped until its plan resets in ${hours} h`, async (t) => {
    const reset = Math.floor(Date.now() / 1000) + hours * HOUR_S;
    const env = { TZ: "Asia/Kolkata" };
    const { home, models, run } = await withFallback(t, agent, [reply(reset)], { env });

    assertPassedOn(await run(), agent, "rate_limit");
    const late = (await limitedUntil(home, agent)) - reset;
    assert.ok(late >= 0 && late <= MINUTE_S, `the rest ends ${late} s after the reset`);

    const asked = models[0].requests.length;
    const next = await run();
    assertPassedOn(next, agent, "rate_limit");
    assert.match(next.text, /Skipped until/);
    assert.equal(models[0].requests.length, asked);
  });
}

for (const agent of AGENTS) {
  realTest(`a logged-out ${agent.name} passes the task on`, async (t) => {
    const { run } = await withFallback(t, agent, [BAD_KEY], { loggedIn: [otherThan(agent)] });

    assertPassedOn(await run(), agent, "auth_error");
  });
}

realTest("a missing agent, then one whose login is refused, pass the task on", async (t) => {
  const { run } = await startChain(t, [
    [opencode, [], { command: `${opencode.binary}-absent` }],
    [claudeCode, [BAD_KEY]],
    finishing(codex),
  ]);

  const expected = ["opencode command_not_found", "claude-code auth_error", "codex succeeded"];
  assertAttempts(await run(), ...expected);
});

realTest("an agent whose model never answers passes the task on at its time limit", async (t) => {
  const { models, run } = await startChain(t, [
    [claudeCode, [HANG], { timeoutMs: 2000 }],
    finishing(codex),
  ]);

  assertPassedOn(await run(), claudeCode, "timeout");
  assert.match(told(models[1]), /stopped \(timeout\)/);
});

realTest("agents that claim success but change nothing fail the run", async (t) => {
  const { project, models, run } = await startChain(t, [
    [claudeCode, [{ text: "I added the greeting." }]],
    [codex, [codex.shell("cat a.txt")]],
  ]);

  const done = await run();

  assertAttempts(done, "claude-code no_changes", "codex no_changes");
  assert.equal(done.meta.status, "failed");
  assert.match(told(models[1]), /stopped \(no_changes\).*I added the greeting\./);
  assert.equal(await project.git("branch", "--list", "deskhand/*"), "");
});

const REFUSAL = { text: "No.", stop: "refusal" };

for (const [agent, refusal] of [
  [claudeCode, REFUSAL],
  [
    codex,
    { failure: { code: "cyber_policy", message: "Flagged for possible cybersecurity risk." } },
  ],
]) {
  realTest(`a safety refusal to ${agent.name} is not passed on`, async (t) => {
    const { models, run } = await withFallback(t, agent, [refusal]);

    const done = await run();

    assertAttempts(done, `${agent.id} safety_block`);
    assert.equal(done.meta.status, "failed");
    assert.deepEqual(models[1].requests, []);
  });
}
