// Autopilot with shell scripts as its coding agents.
import assert from "node:assert/strict";
import fs from "node:fs";
import { Folder } from "./folder.mjs";
import { Gateway } from "./gateway.mjs";
import { Home } from "./home.mjs";
import { approving, configure } from "./owner.mjs";
import { defer, until } from "./test.mjs";
import { treeOf } from "./undo.mjs";

/** An agent that runs `commands`, with its prompt in `$prompt`. `$DESK` is the test's `desk`. */
export function standIn(commands, settings) {
  const script = `prompt=$(cat); printf '%s\\0' "$prompt" >> "$DESK/$0"; ${commands}`;
  return { script, ...settings };
}

/** Runs what follows `$ ` on the last such line of its prompt. */
export const OBEY = `eval "$(printf '%s\\n' "$prompt" | sed -n 's/^\\$ //p' | tail -n 1)"`;

/** Commands that print each event as a line of JSON. */
export function emit(...events) {
  const quoted = events.map((event) => `'${JSON.stringify(event).replaceAll("'", "'\\''")}'`);
  return `printf '%s\\n' ${quoted.join(" ")}`;
}

/** The attempts of a run as `agent outcome` lines. */
export const attemptsOf = ({ meta }) => meta.attempts.map((it) => `${it.agent} ${it.outcome}`);

export function assertRun(result, status, attempts) {
  assert.equal(result.meta.status, status, result.text);
  if (attempts) assert.deepEqual(attemptsOf(result), attempts, result.text);
}

/** All of a checkout that a run must leave alone. */
export async function checkoutOf(folder) {
  const gitFile = async (name) => {
    const path = await folder.git("rev-parse", "--path-format=absolute", "--git-path", name);
    return fs.readFileSync(path.trim(), "latin1");
  };
  return {
    files: treeOf(folder),
    index: await gitFile("index"),
    head: await gitFile("HEAD"),
    config: await gitFile("config"),
    refs: (await folder.git("for-each-ref")).replace(/.*refs\/heads\/deskhand\/.*\n/g, ""),
  };
}

/** The settings that make `agents` the whole chain, in order, so that none on PATH can run. */
function settingsFor(agents, desk) {
  const [primary, ...fallbacks] = Object.keys(agents);
  const codingAgents = {};
  for (const [id, { script, env, ...settings }] of Object.entries(agents)) {
    const command = desk.path(`bin/${id}`);
    if (script) desk.writeScripts({ [`bin/${id}`]: script.replace("$DESK/$0", `$DESK/${id}`) });
    codingAgents[id] = { command, env: { DESK: desk.root, ...env }, ...settings };
  }
  return { primary, fallbacks, codingAgents };
}

/**
 * A gateway whose chain is `agents`, by default one that obeys. Its project is a repository unless
 * `git` is false. `desk` is a folder that every agent can write. Other options are those of `Home`.
 */
export async function startAutopilot(t, options = {}) {
  const { agents = { obedient: standIn(OBEY) }, git = true, config, ...rest } = options;
  const root = fs.mkdtempSync("/tmp/deskhand-desk-");
  defer(t, () => fs.rmSync(root, { recursive: true, force: true }));
  const desk = new Folder(root);
  const { codingAgents, ...chain } = settingsFor(agents, desk);
  const home = new Home(t, {
    files: { "a.txt": "one\n" },
    config: { ...config, codingAgents, autopilot: { ...chain, ...config?.autopilot } },
    ...rest,
  });
  desk.env = home.env;
  const { project } = home;
  if (git) await project.initRepository();
  const gateway = await new Gateway(t, home).start();
  const tools = () => approving(home, gateway.tools);
  const call = (name, args) => tools().call(name, args);
  const order = (task, args) => ({ task, cwd: project.root, mode: "execute", ...args });
  const start = async (task, args) => (await call("autopilot", order(task, args))).meta.jobId;
  const wait = (jobId) => call("autopilot_status", { jobId });
  return {
    home,
    project,
    desk,
    gateway,
    call,
    order,
    start,
    wait,
    failure: (name, args) => tools().failure(name, args),
    run: async (task, args) => wait(await start(task, args)),
    finish: ({ meta }, action) => call("autopilot_finish", { jobId: meta.jobId, action }),
    refuse: ({ meta }, action) =>
      tools().failure("autopilot_finish", { jobId: meta.jobId, action }),
    async followUp({ meta }, task) {
      await call("autopilot_continue", { jobId: meta.jobId, task });
      return wait(meta.jobId);
    },
    /** Resolves to the run's status once that shows `pattern`. */
    shows: (jobId, pattern) =>
      until(`the run shows ${pattern}`, async () => {
        const result = await call("autopilot_status", { jobId, waitMs: 0 });
        return pattern.test(result.text) && result;
      }),
    /** Every prompt that the agent has been given. */
    promptsOf: (id) => (desk.has(id) ? desk.text(id).split("\0").slice(0, -1) : []),
    worktreeOf: ({ meta }) => new Folder(meta.worktree, home.env),
    branches: () => project.git("branch", "--list", "--format=%(refname:short)", "deskhand/*"),
    useChain: (primary, ...fallbacks) =>
      configure(home, { autopilot: { ...config?.autopilot, primary, fallbacks } }),
  };
}
