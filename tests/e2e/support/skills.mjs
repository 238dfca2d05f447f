// Skills as their authors write them, and as an owner and a model use them.
import fs from "node:fs";
import { startGateway } from "./gateway.mjs";
import { approving } from "./owner.mjs";

/** The files of a skill in LocalAnt's format, whose one tool `go` runs `body`. */
export function skillFiles(name, body, { permissions, tool, ...manifest } = {}) {
  const go = { name: "go", description: "Goes.", riskLevel: 1, inputSchema: {}, ...tool };
  const whole = { name, version: "1.0.0", entry: "src/index.ts", permissions, tools: [go] };
  return {
    "skill.json": JSON.stringify({ ...whole, ...manifest }, null, 2),
    "README.md": `# ${name}\n`,
    "src/index.ts": `import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { defineSkill, z } from "@localant/skill-sdk";

export default defineSkill({
  name: "${name}",
  tools: { go: { inputSchema: z.any(), handler: async (input: any, context) => { ${body} } } },
});
`,
  };
}

/** Evaluates each of its input's `steps`, and answers with the value or with `{stopped}`. */
export const PROBE = `const all = [];
  const names = { fs, http, execFileSync, execSync, context, input };
  for (const step of input.steps) {
    try {
      all.push((await new Function(...Object.keys(names), "return " + step)(...Object.values(names))) ?? null);
    } catch (error) {
      all.push({ stopped: String(error.cause ?? error) });
    }
  }
  return all;`;

/** A gateway with every tool, and an `owned` view of them whose owner approves. */
export async function startSkills(t, { config, ...options } = {}) {
  const settings = { tools: { profile: "full" }, ...config };
  const started = await startGateway(t, { ...options, config: settings });
  const { home, tools } = started;
  const owned = approving(home, tools);
  const enable = (name) => home.cli("skills", "enable", name, "--yes");
  const folderOf = (name) => home.folder(`.deskhand/skills/${name}`);
  const run = async (name, input, tool = "go") =>
    (await owned.call("skill_run", { name, tool, input })).data.result;
  return {
    ...started,
    owned,
    enable,
    folderOf,
    run,
    refuse: (name, input, tool = "go") => owned.failure("skill_run", { name, tool, input }),
    probe: (name, ...steps) => run(name, { steps }),
    /** Copies a skill into place, as its owner might, and enables it. */
    async add(name, body, manifest, more = {}) {
      const folder = folderOf(name);
      folder.write({ ...skillFiles(name, body, manifest), ...more });
      for (const [file, content] of Object.entries(more)) {
        if (content.startsWith("#!")) fs.chmodSync(folder.path(file), 0o755);
      }
      await enable(name);
    },
    async stateOf(name) {
      const { skills } = (await tools.call("skill_list")).data;
      return skills.find((skill) => skill.name === name)?.state;
    },
  };
}
