// A skill's life: installed or generated, approved, run, changed, shared and removed.
import assert from "node:assert/strict";
import { Site } from "./support/browser.mjs";
import { approve, asked, configure } from "./support/owner.mjs";
import { commitFiles } from "./support/repository.mjs";
import { assertError } from "./support/results.mjs";
import { skillFiles, startSkills } from "./support/skills.mjs";
import { test } from "./support/test.mjs";

const WORD_COUNT = {
  "skill.json": JSON.stringify({
    name: "word-count",
    displayName: "Word count",
    version: "0.3.0",
    description: "Counts words.",
    author: "Someone",
    license: "MIT",
    entry: "src/index.ts",
    riskLevel: 1,
    permissions: {
      filesystem: { mode: "read", allowedDirectories: ["~/project"] },
      shell: { mode: "none", allowedCommands: [] },
      network: { mode: "none", allowedHosts: [] },
      secrets: [],
      browser: "none",
      adb: "none",
      git: "none",
      agent: "none",
    },
    tools: [
      {
        name: "count",
        description: "Counts.",
        riskLevel: 0,
        inputSchema: { type: "object" },
        outputSchema: {},
      },
    ],
  }),
  "README.md": "# Word count\n",
  "package.json": '{"type": "module", "dependencies": {"@localant/skill-sdk": "workspace:*"}}',
  "src/words.ts": `export enum Unit { Word = "words" }
export const count = (text: string): number => text.split(/\\s+/).filter(Boolean).length;`,
  "src/index.ts": `import { readFile } from "node:fs/promises";
import { defineSkill, z, type SkillContext } from "@localant/skill-sdk";
import { count, Unit } from "./words.js";

export default defineSkill({
  name: "word-count",
  tools: {
    count: {
      description: "Counts.",
      riskLevel: 0,
      inputSchema: z.object({ path: z.string(), extra: z.number().default(0) }),
      handler: async ({ path, extra }, context: SkillContext) => {
        context.log("counting");
        console.log("noise before the answer");
        return { [Unit.Word]: count(await readFile(path, "utf8")) + extra };
      },
    },
  },
});`,
  "tests/index.test.ts": `import { describe, expect, it } from "vitest";
import { count } from "../src/words";
describe("count", () => { it("counts two", () => { expect(count("a b")).toBe(2); }); });`,
};

async function repositoryOf(home, name, files) {
  const folder = home.folder(name);
  folder.write(files);
  await folder.initRepository();
  return folder;
}

test("a skill in LocalAnt's format is installed from git, approved and run", async (t) => {
  const skills = await startSkills(t, { files: { "a.txt": "one two\nthree\n" } });
  const { home, project, tools, owned, run, refuse } = skills;
  const [name, input] = ["word-count", { path: project.path("a.txt") }];
  const url = `file://${(await repositoryOf(home, "source", WORD_COUNT)).root}`;
  assert.equal((await owned.call("skill_install_from_git", { url })).data.state, "disabled");
  assertError(await refuse(name, input, "count"), "SKILL_DENIED", /skills enable word-count/);
  assert.match((await owned.call("skill_validate", { name })).data.tests, /counts two/);

  const request = await asked(tools, "skill_enable", { name });
  assert.match(await home.cli("approvals", "list", "--json"), /Files: read ~\/project/);
  assert.equal(await skills.stateOf(name), "disabled");
  await approve(home, request);
  await tools.call("skill_enable", { name });
  assert.deepEqual(await run(name, input, "count"), { words: 3 });
  assertError(await refuse(name, {}, "count"), "SKILL_FAILED", /path: Required/);
  assertError(await refuse(name, {}, "cuont"), "NOT_FOUND", /count/);
  assertError(await owned.failure("skill_install_from_git", { url }), "ALREADY_EXISTS");
  await tools.call("skill_disable", { name });
  assertError(await refuse(name, input, "count"), "SKILL_DENIED");
});

test("the owner does the same from the command line", async (t) => {
  const { home, project } = await startSkills(t, { files: { "a.txt": "one two" } });
  await repositoryOf(home, "source", WORD_COUNT);
  assert.match(await home.cli("skills", "install", "source"), /disabled/);
  assert.match(await home.cliFailure("skills", "enable", "word-count"), /--yes/);
  assert.match(await home.cli("skills", "list"), /word-count +disabled +Counts words/);
  assert.match(await home.cli("skills", "enable", "word-count", "--yes"), /Network: none/);
  const input = JSON.stringify({ path: project.path("a.txt") });
  const output = await home.cli("skills", "run", "word-count", "count", input);
  assert.deepEqual(JSON.parse(output), { words: 2 });
  await home.cli("skills", "uninstall", "word-count");
  assert.match(await home.cliFailure("skills", "info", "word-count"), /no skill word-count/);
  await home.cli("skills", "generate", "mine", "Convert files with pandoc.");
  assert.match(await home.cli("skills", "info", "mine"), /Programs: pandoc/);
  await home.cli("skills", "new", "plain");
  assert.match(await home.cli("skills", "validate", "plain"), /plain is valid/);
  assert.match(await home.cli("skills", "publish", "plain", "shared"), /plain is commit/);
});

test("a repository that is no sound skill leaves nothing behind", async (t) => {
  const { home, owned, stateOf } = await startSkills(t);
  const source = await repositoryOf(home, "source", { "README.md": "" });
  const install = (url = source.root) => owned.failure("skill_install_from_git", { url });
  assert.match((await install()).message, /no skill\.json/);
  assert.match((await install(home.path("absent"))).message, /absent/);
  for (const [files, cause] of [
    [skillFiles("../up", ""), /name/],
    [skillFiles("bad", "", { entry: "../../x.ts" }), /within the skill/],
    [skillFiles("bad", "", { entry: "other.ts" }), /no other\.ts/],
    [skillFiles("bad", "", { permissions: { git: "all" } }), /git/],
    [skillFiles("hello-world", ""), /already/],
    [{ "skill.json": "{" }, /skill\.json/],
  ]) {
    await commitFiles(source, "Next", files);
    assert.match((await install()).message, cause);
  }
  source.link({ outside: "../.gitconfig" });
  await commitFiles(source, "Link", skillFiles("bad", ""));
  assert.match((await install()).message, /leads out/);
  assert.equal(await stateOf("bad"), undefined);
  const left = home.folder(".deskhand/skill-data").names();
  assert.ok(!left.some((name) => name.startsWith(".new")), left.join());
});

test("a generated skill has the permissions that its words name, validates and runs", async (t) => {
  const { owned, run, refuse } = await startSkills(t);
  const name = "weather-notes";
  const { data } = await owned.call("skill_generate_from_prompt", {
    name,
    description: 'Fetch "today" from https://api.weather.test/v1 with WEATHER_API_KEY.',
    requirements: ["Save it in ~/notes."],
  });
  assert.deepEqual(data.files, ["README.md", "skill.json", "src/index.ts", "tests/skill.test.ts"]);
  const { filesystem, network, secrets, shell } = data.permissions;
  assert.deepEqual(filesystem, { mode: "write", allowedDirectories: ["~/notes"] });
  assert.deepEqual(network, { mode: "allowlist", allowedHosts: ["api.weather.test"] });
  assert.deepEqual([secrets, shell.mode], [["WEATHER_API_KEY"], "none"]);
  assert.equal((await owned.call("skill_validate", { name })).data.valid, true);
  await owned.call("skill_enable", { name });
  assert.deepEqual(await run(name, { text: "hi" }, "weather_notes"), { received: "hi" });

  const files = { "src/index.ts": skillFiles(name, "")["src/index.ts"] };
  assert.equal((await owned.call("skill_edit", { name, files })).data.state, "changed");
  assertError(await refuse(name, {}, "weather_notes"), "SKILL_DENIED", /changed/);
  assertError(
    await owned.failure("skill_validate", { name }),
    "SKILL_FAILED",
    /no tool "weather_notes"/,
  );
});

test("a skill with no tests is not valid if its entry cannot load", async (t) => {
  const { owned, folderOf } = await startSkills(t);
  const validate = { name: "plain" };
  folderOf("plain").write(skillFiles("plain", "return 1;"));
  assert.equal((await owned.call("skill_validate", validate)).data.valid, true);
  folderOf("plain").write(skillFiles("plain", "return (;"));
  assertError(await owned.failure("skill_validate", validate), "SKILL_FAILED", /index\.ts/);
  folderOf("plain").write(skillFiles("plain", "", { tool: { name: "other" } }));
  assertError(await owned.failure("skill_validate", validate), "SKILL_FAILED", /no tool "other"/);
});

test("an approval holds for the content that the owner saw", async (t) => {
  const { home, tools, add, run, refuse, folderOf, stateOf } = await startSkills(t);
  const name = "pinned";
  await add(name, "return 1;");
  folderOf(name).write({ "src/extra.ts": "" });
  assertError(await refuse(name), "SKILL_DENIED", /changed/);
  await approve(home, await asked(tools, "skill_enable", { name }));
  folderOf(name).write(skillFiles(name, "return 2;"));
  await configure(home, { "security.mode": "yolo" });
  const again = await asked(tools, "skill_enable", { name });
  assert.equal(await stateOf(name), "changed");

  await approve(home, again);
  await tools.call("skill_enable", { name });
  assert.equal(await run(name), 2);
  const path = folderOf(name).path("src/index.ts");
  await tools.failure("write", { path, content: "", overwrite: true });
  assert.equal(await stateOf(name), "enabled");
});

test("a tool at risk 4 needs two confirmations, for one input", async (t) => {
  const { home, tools, add } = await startSkills(t);
  await add("loud", "return input.word;", { tool: { riskLevel: 4 } });
  const call = { name: "loud", tool: "go", input: { word: "yes" } };
  const { approvalId, requirement } = await asked(tools, "skill_run", call);
  assert.equal(requirement, "double");
  await home.cli("approvals", "approve", approvalId);
  assert.deepEqual((await home.cliJson("jobs", "list")).length, 0);
  await home.cli("approvals", "approve", approvalId);
  await asked(tools, "skill_run", { ...call, input: { word: "no" } });
  assert.equal((await tools.call("skill_run", call)).data.result, "yes");
  await asked(tools, "skill_run", call);
});

test("skill.json may have a byte order mark, CRLF and comments; a broken one is listed", async (t) => {
  const { tools, add, run, folderOf } = await startSkills(t);
  const files = Object.entries(skillFiles("windows", 'return "é";'));
  const saved = files.map(([name, text]) => [
    name,
    `\uFEFF// mine\n${text}`.replaceAll("\n", "\r\n"),
  ]);
  await add("windows", "", {}, Object.fromEntries(saved));
  assert.equal(await run("windows"), "é");
  folderOf("broken").write({ "skill.json": "[]" });
  const { skills } = (await tools.call("skill_list")).data;
  assert.match(skills.find(({ name }) => name === "broken").problem, /skill\.json/);
});

test("registries are searched, and one that fails is named", async (t) => {
  const site = await Site.start(t);
  const found = { name: "pdf-merge", description: "Joins PDF files", url: "file:///pdf" };
  const list = JSON.stringify({ skills: [found, { name: "other", description: "Files" }] });
  const { home, tools } = await startSkills(t);
  assertError(await tools.failure("skill_search_registry"), "NOT_READY", /skillRegistry\.sources/);
  const sources = [site.add((response) => response.end(list)), `${site.origin}/absent`];
  await configure(home, { "skillRegistry.sources": sources });
  const { data } = await tools.call("skill_search_registry", { query: "files pdf" });
  assert.deepEqual(data.skills, [found]);
  assert.match(data.problems.join(), /Registry 2.*404/);
  assert.match(await home.cli("skills", "search"), /pdf-merge.*\nother/);
});

test("a published skill can be installed again after it is removed", async (t) => {
  const { home, project, tools, owned, enable, run } = await startSkills(t, { files: { a: "" } });
  const name = "echo";
  await owned.call("skill_create", { name, description: "Echoes." });
  await enable(name);
  const publish = { name, path: home.path("shared"), remote: home.path("remote.git") };
  const request = await asked(tools, "skill_publish_to_git", publish);
  assert.equal(request.requirement, "double");
  await approve(home, request);
  await tools.call("skill_publish_to_git", publish);
  await owned.call("skill_edit", { name, files: { "README.md": "Second\n" } });
  await owned.call("skill_publish_to_git", publish);
  const shared = home.folder("shared");
  assert.equal(await shared.git("log", "--format=%s"), "echo 0.1.0\necho 0.1.0\n");
  assert.equal((await shared.git("remote", "get-url", "origin")).trim(), publish.remote);
  await owned.failure("skill_publish_to_git", { name, path: project.root });
  assert.deepEqual(project.names(), ["a"]);

  await enable(name);
  await owned.call("skill_uninstall", { name });
  const { data } = await owned.call("skill_install_from_git", { url: shared.root });
  assert.equal(data.state, "disabled");
  await enable(name);
  assert.deepEqual(await run(name, { text: "again" }, name), { received: "again" });
  assert.match(
    (await owned.failure("skill_uninstall", { name: "hello-world" })).message,
    /bundled/,
  );
});
