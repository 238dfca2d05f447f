/** Runs one tool of a skill, or with arguments, those test files. */
import { readFileSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";
import { connectThrough } from "./proxy";
import type { SkillDefinition } from "./sdk";

interface Request {
  entry: string;
  tool: string;
  input: unknown;
  secrets: Record<string, string>;
  workspaceDir: string;
}

async function run({ entry, tool, input, secrets, workspaceDir }: Request): Promise<unknown> {
  process.chdir(workspaceDir);
  const skill: SkillDefinition | undefined = (await import(pathToFileURL(entry).href)).default;
  const definition = skill?.tools?.[tool];
  if (!definition) throw new Error(`Its entry's default export has no tool "${tool}".`);
  const parsed = definition.inputSchema.safeParse(input);
  if (!parsed.success) throw new Error(parsed.error.issues.map(({ path, message }) => `${path.join(".") || "input"}: ${message}`).join("; "));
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

if (process.argv.length > 2) {
  for (const file of process.argv.slice(2)) await import(pathToFileURL(file).href);
} else {
  try {
    finish({ ok: true, result: (await run(JSON.parse(readFileSync(0, "utf8")))) ?? null });
  } catch (error) {
    finish({ ok: false, error: inWords(error) });
  }
}
