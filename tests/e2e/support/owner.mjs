// What the owner does beside a running gateway: change settings, approve, store secrets.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { Endpoint } from "./http.mjs";
import { Tools } from "./messages.mjs";
import { run } from "./processes.mjs";
import { unavailable } from "./test.mjs";

export const MODES = ["open", "strict", "yolo"];

/** Applies `{key: value}` through the CLI. */
export async function configure(home, settings) {
  for (const [key, value] of Object.entries(settings)) {
    await home.cli("config", "set", key, JSON.stringify(value));
  }
}

/** The options of a call that belongs to the conversation `label`. */
export function conversation(label) {
  return { "openai/session": label };
}

/** Gives a request as many confirmations as it takes. */
export async function approve(home, { approvalId, requirement }) {
  await home.cli("approvals", "approve", approvalId);
  if (requirement === "double") await home.cli("approvals", "approve", approvalId);
}

/** `tools`, with an owner who approves every request and a caller who then repeats the call. */
export function approving(home, tools) {
  return new Tools(async ({ name, arguments: args }, options) => {
    const result = await tools.attempt(name, args, options);
    if (!result.data?.approvalRequired) return result;
    await approve(home, result.data.approvalRequired);
    return tools.attempt(name, args, options);
  });
}

/** A call that must ask for approval. Resolves to the request. */
export async function asked(tools, name, args, options) {
  const result = await tools.call(name, args, options);
  assert.ok(result.data?.approvalRequired, `${name} did not ask: ${result.text}`);
  return result.data.approvalRequired;
}

export async function storeSecret(home, name, value) {
  const { code, stderr } = await home.attempt(["secrets", "set", name], { input: value });
  assert.equal(code, 0, stderr);
}

/** Runs a command in the owner's own shell, with no gateway in between. */
export function ownShell(folder, command) {
  return run("bash", ["-c", command], { env: folder.env, cwd: folder.root });
}

/** The endpoint of the gateway that now runs on `home`, however it was started. */
export async function connect(t, home) {
  return new Endpoint(t, (await home.cliJson("status")).mcpUrl, await home.token());
}

/** True, after skipping or failing the test, if one of `programs` is not on the home's PATH. */
export function lacks(t, home, ...programs) {
  const folders = home.env.PATH.split(":");
  const absent = programs.find((name) => !folders.some((dir) => fs.existsSync(join(dir, name))));
  if (absent) unavailable(t, `${absent} is not installed`);
  return Boolean(absent);
}

/** The path of every regular file below `root`. */
export function filesBelow(root) {
  return fs.readdirSync(root, { withFileTypes: true }).flatMap((entry) => {
    const path = join(root, entry.name);
    if (entry.isDirectory()) return filesBelow(path);
    return entry.isFile() ? [path] : [];
  });
}
