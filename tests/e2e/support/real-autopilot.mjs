// A gateway whose autopilot chain is real coding agents, each with a scripted model of its own.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claudeCode, codex, obstacle, opencode } from "./agents.mjs";
import { startModel } from "./model-server.mjs";
import { approving } from "./owner.mjs";
import { repository } from "./repository.mjs";
import { test, unavailable } from "./test.mjs";

export const AGENTS = [claudeCode, codex, opencode];
export const TASK = "Add a greeting for the visitors";

/** Plain words, so that the redactor leaves them be. */
export const keyOf = (agent) => `dummy-login-of-${agent.id}`;
export const loginOf = (agent) => ({
  [agent.loginFile]: JSON.stringify(agent.login(keyOf(agent))),
});

export const RATE_LIMITED = {
  status: 429,
  error: { type: "rate_limit_error", message: "Slow down" },
};

/** Everything that a model was last sent, as text. */
export const told = (model) => JSON.stringify(model.requests.at(-1));

/** Asserts that the attempts of a run were `expected`, and shows its report if not. */
export function assertAttempts({ meta, text }, ...expected) {
  const actual = meta.attempts.map(({ agent, outcome }) => `${agent} ${outcome}`);
  assert.deepEqual(actual, expected, `expected ${expected.join(", ")}, but:\n${text}`);
}

/** The text of a file in a run's worktree. */
export const written = (run, name) => readFileSync(join(run.meta.worktree, name), "utf8");

/** A test that needs the real agents. */
export function realTest(name, body) {
  test(name, (t) => {
    const reason = AGENTS.map(obstacle).find(Boolean);
    return reason ? unavailable(t, reason) : body(t);
  });
}

/**
 * Starts a gateway on a repository. Each link of `chain` is `[agent, script, settings]`, where
 * `settings` adds to its entry in `codingAgents`. The agents in `loggedIn` have a dummy login.
 */
export async function startChain(t, chain, { loggedIn = AGENTS, strict, files, env } = {}) {
  const models = [];
  const codingAgents = {};
  for (const [agent, script, settings] of chain) {
    // In strict mode 127.0.0.1 is the sandbox's own, and does not go through the proxy.
    const model = await startModel(t, script, { host: strict ? "127.0.0.2" : "127.0.0.1" });
    models.push(model);
    codingAgents[agent.id] = {
      command: agent.binary,
      args: agent.args?.(model),
      hosts: [new URL(model.url).host],
      ...settings,
      env: { ...agent.env?.(model), ...settings?.env },
    };
  }
  const [primary, ...fallbacks] = Object.keys(codingAgents);
  const security = strict ? { mode: "strict", allowedDirectories: ["~/project"] } : {};
  const config = { codingAgents, autopilot: { primary, fallbacks }, security };
  const homeFiles = Object.assign({}, ...loggedIn.map(loginOf));
  const { home, project, gateway } = await repository(t, files, { homeFiles, config, env });

  const call = (name, args) => approving(home, gateway.tools).call(name, args);
  const start = async (mode = "execute", more = {}) =>
    (await call("autopilot", { task: TASK, cwd: project.root, mode, ...more })).meta.jobId;
  const ended = async (jobId) => {
    for (;;) {
      const run = await call("autopilot_status", { jobId });
      if (run.meta.status !== "running") return run;
    }
  };
  const run = async (mode, more) => ended(await start(mode, more));
  return { home, project, gateway, models, call, start, ended, run };
}
