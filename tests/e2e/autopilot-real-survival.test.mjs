// Real agents across a gateway's death and a cancel, and over ACP.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { claudeCode, codex, opencode } from "./support/agents.mjs";
import { TESTS_ROOT } from "./support/home.mjs";
import { HANG, held } from "./support/model-server.mjs";
import { isAlive, Sleeper } from "./support/processes.mjs";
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
import { until } from "./support/test.mjs";

/** The processes whose working folder is below the home's, as those of its runs are. */
function processesBelow(home) {
  const isBelow = (pid) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/cwd`).startsWith(`${home.root}/`);
    } catch {
      return false; // It has gone, or is not ours.
    }
  };
  return fs.readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && isBelow(pid) && isAlive(pid));
}

realTest("a chain goes on when the gateway is killed during each of its attempts", async (t) => {
  const limit = held(RATE_LIMITED);
  const edit = held(claudeCode.shell("cp half.txt whole.txt"));
  const { home, gateway, models, start, ended } = await startChain(t, [
    [codex, [codex.write("half.txt", "half"), limit]],
    [claudeCode, [edit]],
  ]);
  const jobId = await start();

  // The first agent fails while there is no gateway.
  await models[0].asked(1);
  assert.notDeepEqual(processesBelow(home), []);
  await gateway.kill();
  limit.release();
  await until("Codex has ended", () => processesBelow(home).length === 0);
  await gateway.start();

  // The second is taken up while it still runs.
  await models[1].asked(0);
  await gateway.kill();
  await gateway.start();
  edit.release();
  const done = await ended(jobId);

  assertAttempts(done, "codex rate_limit", "claude-code succeeded");
  assert.equal(written(done, "whole.txt"), "half\n");
  const requests = models.map((model) => model.requests.length);
  assert.deepEqual(requests, [2, 2], "an agent was started twice");
});

for (const agent of AGENTS) {
  realTest(`cancelling ${agent.name} leaves no process, and keeps its work`, async (t) => {
    const sleeper = new Sleeper(t);
    const command = `echo half > half.txt; setsid ${sleeper.command} & ${sleeper.command}`;
    const { home, models, start, call } = await startChain(t, [
      [agent, [agent.shell(command), HANG]],
      [agent === codex ? claudeCode : codex, []],
    ]);
    const jobId = await start();
    await sleeper.started(2);
    assert.ok(processesBelow(home).length > 2);

    const done = await call("autopilot_finish", { jobId, action: "cancel" });

    assertAttempts(done, `${agent.id} cancelled`);
    assert.deepEqual(processesBelow(home), []);
    assert.equal(written(done, "half.txt"), "half\n");
    assert.deepEqual(models[1].requests, []);
  });
}

realTest("opencode is answered over ACP across a kill of the gateway", async (t) => {
  const second = held(opencode.shell("echo two >> log.txt"));
  const script = [opencode.shell("echo one >> log.txt"), second, { text: "I logged both." }];
  // It then asks before each command, so the dialogue has to go on after the restart.
  const env = { OPENCODE_PERMISSION: '{"bash":"ask"}' };
  const { home, gateway, models, start, ended } = await startChain(t, [
    [opencode, script, { format: "acp", args: ["acp"], env }],
  ]);
  const jobId = await start();

  await models[0].asked(1);
  await gateway.kill();
  second.release();
  await gateway.start();
  const done = await ended(jobId);

  assertAttempts(done, "opencode succeeded");
  assert.equal(written(done, "log.txt"), "one\ntwo\n");
  assert.match(done.text, /I logged both\./);
  assert.equal(told(models[0]).split(TASK).length, 2, "the task was sent twice");
  assert.deepEqual(processesBelow(home), []);
});

realTest("the ACP agent that the docs give as an example edits a file", async (t) => {
  const page = fs.readFileSync(join(TESTS_ROOT, "../docs/autopilot.md"), "utf8");
  const [, id, example] = /config set codingAgents\.(\S+) '(.*"acp".*)'/.exec(page);
  const settings = { ...JSON.parse(example), command: opencode.binary };
  const script = [opencode.write("hello.txt", "hello")];
  const { run } = await startChain(t, [[{ ...opencode, id }, script, settings]]);

  const done = await run();

  assertAttempts(done, `${id} succeeded`);
  assert.equal(written(done, "hello.txt"), "hello\n");
});
