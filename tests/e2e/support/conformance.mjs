// Runs the official conformance suite, and reads its verdicts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { TESTS_ROOT } from "./home.mjs";
import { run } from "./processes.mjs";

const SUITE = join(TESTS_ROOT, "node_modules/@modelcontextprotocol/conformance");
const PRELOAD = new URL("conformance-preload.mjs", import.meta.url).href;

/** The scenarios that a revision requires of a "server" or a "client". */
export function required(revision, role) {
  const yaml = fs.readFileSync(join(SUITE, `requirements/${revision}.yaml`), "utf8");
  const section = yaml.split(/^(?=\w+:)/m).find((part) => part.startsWith(`${role}:`));
  return section.match(/(?<=^ {2}- )\S+/gm);
}

/** Resolves to each scenario's `checks` by its name, and the `output`. */
export async function runSuite(home, args, env = {}) {
  const results = home.outside.path("results");
  const { stdout, stderr } = await run(
    process.execPath,
    ["--import", PRELOAD, join(SUITE, "dist/index.js"), ...args, "--output-dir", results],
    { env: { ...home.env, ...env }, cwd: home.root },
  );
  const output = stdout + stderr;
  assert.ok(fs.existsSync(results), output);
  const checks = {};
  for (const folder of fs.readdirSync(results)) {
    const file = join(results, folder, "checks.json");
    const scenario = folder.replace(/-\d{4}-\d\d-\d\dT.*/, "");
    if (fs.existsSync(file)) checks[scenario] = JSON.parse(fs.readFileSync(file, "utf8"));
  }
  return { checks, output };
}

/** What is wrong in a scenario, in words. A warning, for a SHOULD, counts too. */
export function faults(checks = [], isExcused = () => false) {
  if (!checks.some(({ status }) => status === "SUCCESS" || status === "FAILURE")) {
    return [`nothing passed: ${JSON.stringify(checks)}`];
  }
  return checks
    .filter((check) => ["FAILURE", "WARNING"].includes(check.status) && !isExcused(check))
    .map(
      ({ id, status, errorMessage, description }) =>
        `${status} ${id}: ${errorMessage ?? description}`,
    );
}
