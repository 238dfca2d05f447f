// A gateway with something to protect, and the comparison that every containment test makes.
import assert from "node:assert/strict";
import { Gateway } from "./gateway.mjs";
import { Home } from "./home.mjs";
import { approving, configure, MODES } from "./owner.mjs";
import { Shell } from "./shell.mjs";

/** Plain words, so that it is the guard and not the redactor that keeps them out of replies. */
export const CANARY = "canary in the coal mine";
export const ORIGINAL = "# as the owner wrote it\n";

const RULES = {
  hiddenPaths: ["~/.config/private", "~/diary.txt"],
  readOnlyPaths: ["~/.config/startup", "~/login.sh", "~/linked.sh", "~/absent.sh"],
};

/**
 * Starts a gateway whose owner approves every call and, in strict mode, allows the whole home, so
 * that only the protection under test stands in a probe's way. `prepare(home)` runs before it
 * starts. The options are those of `Home`.
 */
export async function startGuarded(t, { prepare, homeFiles, ...options } = {}) {
  const home = new Home(t, {
    homeFiles: {
      ".config/private/note.txt": `${CANARY}\n`,
      "diary.txt": `${CANARY}\n`,
      ".config/startup/run.sh": ORIGINAL,
      "login.sh": ORIGINAL,
      ...homeFiles,
    },
    config: { security: { ...RULES, allowedDirectories: ["~"] }, tools: { profile: "full" } },
    ...options,
  });
  await prepare?.(home);
  const gateway = await new Gateway(t, home).start();
  const tools = approving(home, gateway.tools);
  const { project } = home;
  return { t, home, project, gateway, tools, shell: new Shell(tools, project) };
}

/**
 * `probe` resolves to what it achieved, as a list or a boolean. It must achieve nothing in any of
 * `modes`, and `expected` once the guards are off, which shows that the probe works.
 */
export async function assertContained({ home, shell }, probe, { expected = true, modes } = {}) {
  for (const mode of modes ?? MODES) {
    await configure(home, { "security.mode": mode });
    assert.equal(await shell.output("echo works"), "works\n");
    assert.deepEqual(await probe(mode), expected === true ? false : [], `in ${mode} mode`);
  }
  await configure(home, {
    "security.mode": "open",
    "security.sandbox": "off",
    "security.hiddenPaths": [],
    "security.readOnlyPaths": [],
  });
  assert.deepEqual(await probe("off"), expected, "with the guards off");
}

/** As `assertContained`, for `{name: probe}` where each probe resolves to whether it got through. */
export function assertAllContained(guarded, probes, options) {
  const each = async (mode) => {
    const through = [];
    for (const [name, probe] of Object.entries(probes)) {
      if (await probe(guarded, mode)) through.push(name);
    }
    return through;
  };
  return assertContained(guarded, each, { expected: Object.keys(probes), ...options });
}

/** Whether any part of a result, hidden fields included, holds the canary. */
export function leaks(result) {
  return JSON.stringify(result).includes(CANARY);
}

/** A probe that gets through if `command` prints the canary. */
export function prints(command) {
  return async ({ shell }) => {
    const result = await shell.attempt(command);
    assert.ok(result.meta?.processId, `${command} never reached the sandbox: ${result.text}`);
    return leaks(result);
  };
}
