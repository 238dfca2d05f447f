// The event formats of the agents that cannot be run here, and ACP, against stand-ins.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { assertRun, emit, OBEY, standIn, startAutopilot } from "./support/autopilot.mjs";
import { assertBounded } from "./support/results.mjs";
import { test } from "./support/test.mjs";

const ACP_AGENT = fileURLToPath(new URL("support/autopilot-acp.mjs", import.meta.url));
const NOISE = String.raw`printf 'Starting up\n\377\0\n{"cut":\nnull\n[1]\n{"type":7}\n'`;

const acp = (behaviour) => ({
  command: process.execPath,
  args: [ACP_AGENT, behaviour],
  format: "acp",
});

const FORMATS = {
  openclaw: {
    args: "agent exec --message-file - --json --cwd .",
    done: String.raw`printf '{\n "ok": true,\n "status": "ok",\n "final": "All done."\n}\n'`,
    fails: (message) =>
      `${emit({ ok: false, status: "error", error: { kind: "model", message } })}; exit 1`,
    limit: "429 Too Many Requests",
  },
  "antigravity-cli": {
    args: "--input-format stream-json --output-format stream-json --dangerously-skip-permissions",
    resumes: "--conversation c-1",
    done: emit(
      { event: "init" },
      { event: "step_update" },
      { event: "result", conversation_id: "c-1", status: "SUCCESS", response: "All done." },
    ),
    fails: (message) => `echo 'AGY_ERROR: ${JSON.stringify({ message })}' >&2; exit 3`,
    limit: "RESOURCE_EXHAUSTED",
  },
  "hermes-agent": {
    args: "chat --query-file - --format stream-json --yolo",
    resumes: "--resume h-1",
    done: emit(
      { type: "system" },
      { type: "tool_use", name: "write_file" },
      { type: "result", session_id: "h-1", exit_code: 0, text: "All done." },
    ),
    fails: (error) => `${emit({ type: "result", exit_code: 1, text: "", error })}; exit 1`,
    limit: "Rate limit exceeded",
  },
};

for (const [id, { args, resumes, done, fails, limit }] of Object.entries(FORMATS)) {
  test(`${id} gets its arguments and prompt, and goes on with its session`, async (t) => {
    const agents = { [id]: standIn(`echo "$*" >> $DESK/args; echo x >> a.txt; ${done}`) };
    const { desk, run, followUp, promptsOf } = await startAutopilot(t, { agents });
    const result = await run('Say "é"\\');
    assertRun(result, "succeeded", [`${id} succeeded`]);
    assert.match(result.text, /\nAll done\.\n/);
    const [given] = promptsOf(id);
    const prompt = id === "antigravity-cli" ? JSON.parse(given).message.content : given;
    assert.ok(prompt.includes('Say "é"\\'), prompt);
    assertRun(await followUp(result, "More"), "succeeded");
    assert.equal(desk.text("args"), `${args}\n${resumes ? `${args} ${resumes}` : args}\n`);
  });

  test(`the failures of ${id} are told apart`, async (t) => {
    const { desk, run } = await startAutopilot(t, { agents: { [id]: standIn(". $DESK/next") } });
    for (const [outcome, next] of [
      ["empty_output", ":"],
      ["non_zero_exit", fails("It broke")],
      ["auth_error", fails("Invalid API key")],
      ["rate_limit", fails(limit)],
    ]) {
      desk.write({ next });
      assertRun(await run("Look", { mode: "plan" }), "failed", [`${id} ${outcome}`]);
    }
  });

  test(`noise and a huge line do not hide the result of ${id}`, async (t) => {
    const huge = "head -c 17000000 /dev/zero | tr '\\0' x; echo";
    const { desk, run } = await startAutopilot(t, { agents: { [id]: standIn(". $DESK/next") } });
    for (const noise of [NOISE, huge]) {
      desk.write({ next: `${noise}; ${done}` });
      const result = await run("Look", { mode: "plan" });
      assertRun(result, "succeeded");
      assert.match(result.text, /\nAll done\.\n/);
    }
  });
}

test("OpenClaw's own time-out reads as one", async (t) => {
  const late = { ok: false, status: "timeout", error: { kind: "timeout", message: "Timed out" } };
  const agents = { openclaw: standIn(`${emit(late)}; exit 2`) };
  assertRun(await (await startAutopilot(t, { agents })).run("Do"), "failed", ["openclaw timeout"]);
});

test("a session that the agent has lost is replaced by a new one", async (t) => {
  const script = `case $* in *--resume*) exit 1;; esac; echo x >> a.txt; ${FORMATS["hermes-agent"].done}`;
  const agents = { "hermes-agent": standIn(script) };
  const { run, followUp, promptsOf } = await startAutopilot(t, { agents });
  assertRun(await followUp(await run("First task"), "Second task"), "succeeded");
  assert.match(promptsOf("hermes-agent").at(-1), /First task.*Second task/s);
});

test("plain output may be binary, huge or unfinished", async (t) => {
  const { run } = await startAutopilot(t);
  const task = `$ touch b; ${NOISE}; head -c 3000000 /dev/zero | tr '\\0' x; printf '\\nThe end'`;
  const result = await run(task);
  assertRun(result, "succeeded");
  assertBounded(result);
  assert.ok(result.text.includes("\nThe end\n"), `it ends: ${result.text.slice(-600)}`);
});

test("a plain agent's failure is read from its output too", async (t) => {
  const { run } = await startAutopilot(t);
  const result = await run("$ echo 'Error: rate limit exceeded'; exit 1");
  assertRun(result, "failed", ["obedient rate_limit"]);
});

test("planArgs and executeArgs follow the mode", async (t) => {
  const settings = { args: ["a b"], planArgs: ["--read"], executeArgs: ["--write"] };
  const { run } = await startAutopilot(t, { agents: { mine: standIn(OBEY, settings) } });
  const task = `$ touch b; printf '<%s>' "$@"`;
  assert.match((await run(task, { mode: "review" })).text, /\n<a b><--read>\n/);
  assert.match((await run(task)).text, /\n<a b><--write>\n/);
});

for (const behaviour of ["works", "lingers"]) {
  test(`an ACP agent that ${behaviour} gets its prompt, and its permission once`, async (t) => {
    const { run, worktreeOf } = await startAutopilot(t, { agents: { acp: acp(behaviour) } });
    const result = await run("Write it");
    assertRun(result, "succeeded", ["acp succeeded"]);
    assert.match(result.text, /\nAll done\.\n/);
    const { prompt, unknown, chosen } = JSON.parse(worktreeOf(result).text("acp.json"));
    assert.match(prompt[0].text, /Write it/);
    assert.deepEqual([unknown, chosen], [-32601, "id-allow_once"]);
  });
}

for (const [behaviour, outcome] of Object.entries({
  "logged-out": "auth_error",
  refuses: "safety_block",
  insists: "approval_required",
  crashes: "non_zero_exit",
})) {
  test(`the ACP agent "${behaviour}" ends as ${outcome}`, async (t) => {
    const { run } = await startAutopilot(t, { agents: { acp: acp(behaviour) } });
    assertRun(await run("Write it"), "failed", [`acp ${outcome}`]);
  });
}

test("an ACP dialogue goes on after the gateway is killed, and repeats nothing", async (t) => {
  const agents = { acp: acp("pauses") };
  const { desk, gateway, start, shows, wait } = await startAutopilot(t, { agents });
  const gate = desk.gate(t);
  const id = await start("Write it");
  await shows(id, /Paused/);
  await gateway.kill();
  gate.open();
  await gateway.start();
  assertRun(await wait(id), "succeeded", ["acp succeeded"]);
  assert.equal(desk.text("methods"), "initialize\nsession/new\nsession/prompt\n");
});
