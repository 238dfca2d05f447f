/** Runs one tool of a skill, or with the argument `test`, its tests. */
import { readFileSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";
import { connectThrough } from "./proxy";
import type { SkillDefinition, SkillToolDefinition } from "./sdk";

interface Request {
  entry: string;
  tool: string;
  input: unknown;
  secrets: Record<string, string>;
  workspaceDir: string;
}

async function toolOf(entry: string, tool: string): Promise<SkillToolDefinition> {
  const skill: SkillDefinition | undefined = (await import(pathToFileURL(entry).href)).default;
  const definition = skill?.tools?.[tool];
  if (!definition) throw new Error(`Its entry's default export has no tool "${tool}".`);
  return definition;
}

/** `entry` is empty if it is not for Node. */
async function test({
  entry,
  tools,
  tests,
}: {
  entry: string;
  tools: string[];
  tests: string[];
}): Promise<void> {
  for (const tool of entry ? tools : []) await toolOf(entry, tool);
  if (tests.length === 0)
    process.stdout.write("Its entry loads. It has no tests.\n", () => process.exit());
  for (const file of tests) await import(pathToFileURL(file).href);
}

async function run({ entry, tool, input, secrets, workspaceDir }: Request): Promise<unknown> {
  process.chdir(workspaceDir);
  const definition = await toolOf(entry, tool);
  const parsed = await definition.inputSchema.safeParseAsync(input);
  if (!parsed.success)
    throw new Error(
      parsed.error.issues
        .map(({ path, message }) => `${path.join(".") || "input"}: ${message}`)
        .join("; "),
    );
  return definition.handler(parsed.data, {
    workspaceDir,
    getSecret: async (name) => (Object.hasOwn(secrets, name) ? secrets[name] : undefined),
    log: (...words) => console.error(...words),
  });
}

function inWords(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? `${error.message}: ${inWords(error.cause)}` : error.message;
}

function finish(answer: { ok: boolean; result?: unknown; error?: string }): void {
  // A timer that the skill has left must not keep it running.
  process.stdout.write(`\n${JSON.stringify(answer)}\n`, () => process.exit(answer.ok ? 0 : 1));
}

register("./hooks.mjs", import.meta.url);
// The sandbox sets this where a program has a network of its own.
if (process.env.NODE_USE_ENV_PROXY) connectThrough(new URL(process.env.https_proxy ?? ""));

const request = JSON.parse(readFileSync(0, "utf8"));
if (process.argv[2] === "test") {
  await test(request).catch((error) =>
    process.stdout.write(`${inWords(error)}\n`, () => process.exit(1)),
  );
} else {
  const fail = (error: unknown): void => finish({ ok: false, error: inWords(error) });
  process.on("uncaughtException", fail);
  process.once("beforeExit", () => fail("Its handler waits for something that cannot happen."));
  await run(request)
    .then((result) => finish({ ok: true, result: result ?? null }))
    .catch(fail);
}
