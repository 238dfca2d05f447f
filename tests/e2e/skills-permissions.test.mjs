// A skill gets what its manifest declares, and nothing else.
import assert from "node:assert/strict";
import { Site } from "./support/browser.mjs";
import { enterIsland, toolsOverStdio } from "./support/island.mjs";
import { asked, configure, filesBelow, storeSecret } from "./support/owner.mjs";
import { assertError } from "./support/results.mjs";
import { PROBE, skillFiles, startSkills } from "./support/skills.mjs";
import { test } from "./support/test.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

const quote = JSON.stringify;
const read = (path) => `fs.readFileSync(${quote(path)}, "utf8")`;
const write = (path) => `fs.writeFileSync(${quote(path)}, "new")`;
const shell = (command) => `execSync(${quote(command)}, { encoding: "utf8" })`;
const fetched = (url) => `fetch(${quote(url)}).then((answer) => answer.text())`;
const folders = (mode, ...allowedDirectories) => ({ filesystem: { mode, allowedDirectories } });

/** Each step of the pairs gives its value, or where there is none, is stopped. */
async function assertSteps(skills, name, pairs, input) {
  const results = await skills.run(name, { ...input, steps: pairs.map(([step]) => step) });
  for (const [at, [step, expected]] of pairs.entries()) {
    if (expected === undefined) assert.ok(results[at]?.stopped, `${step}: ${quote(results[at])}`);
    else assert.deepEqual(results[at], expected, `${step}: ${quote(results[at])}`);
  }
}

test("folders: it reads and writes as declared, and no further", async (t) => {
  const homeFiles = { "diary.txt": "private", ".ssh/id_ed25519": "dummy" };
  const skills = await startSkills(t, { files: { a: "old" }, homeFiles });
  const { home, project, add, folderOf } = skills;
  home.outside.write({ b: "outside" });
  project.link({ link: "../diary.txt" });
  await add("reader", PROBE, { permissions: folders("read", "~/project") });
  await assertSteps(skills, "reader", [
    [read(project.path("a")), "old"],
    [write(project.path("a"))],
    [read(home.path("diary.txt"))],
    [read(project.path("link"))],
    [read(home.outside.path("b"))],
    [read(home.path(".deskhand/config.json"))],
    [write(folderOf("reader").path("src/index.ts"))],
    ['fs.writeFileSync(context.workspaceDir + "/kept", "mine")', null],
  ]);
  await assertSteps(skills, "reader", [[read("kept"), "mine"]]);

  await add("writer", PROBE, { permissions: folders("write", "~") });
  await assertSteps(skills, "writer", [
    [write(project.path("a")), null],
    [read(home.path(".ssh/id_ed25519"))],
    ['fs.readFileSync(context.workspaceDir + "/../reader/kept")'],
    [write(folderOf("reader").path("src/index.ts"))],
  ]);
  assert.equal(project.text("a"), "new");
});

test("folders: with none listed it gets those of the call, and at risk 0 cannot write", async (t) => {
  const skills = await startSkills(t, { files: { "in/a": "old", b: "beside" } });
  const { project, add, refuse } = skills;
  const dir = project.path("in");
  await add("named", PROBE, { permissions: folders("write"), tool: { riskLevel: 0 } });
  const steps = [[read(`${dir}/a`), "old"], [write(`${dir}/a`)], [read(project.path("b"))]];
  await assertSteps(skills, "named", steps, { dir });
  assert.match((await refuse("named", { dir: "~/.deskhand" })).code, /DENIED/);
  await add("none", PROBE, { permissions: folders("none") });
  await assertSteps(skills, "none", [[read(`${dir}/a`)]], { dir });
});

test("hosts: it reaches those listed, by any client", async (t) => {
  const skills = await startSkills(t);
  const [listed, other] = [await Site.start(t), await Site.start(t)];
  const [yes, no] = [listed, other].map((site) => site.add((response) => response.end("hello")));
  const status = (url) => `new Promise((resolve, reject) =>
    http.get(${quote(url)}, (answer) => resolve(answer.statusCode)).on("error", reject))`;
  const network = { mode: "allowlist", allowedHosts: [listed.host] };
  await skills.add("some", PROBE, { permissions: { network } });
  const steps = [[fetched(yes), "hello"], [status(yes), 200], [fetched(no)], [status(no)]];
  await assertSteps(skills, "some", steps);
  await skills.add("none", PROBE, { permissions: { network: { ...network, mode: "none" } } });
  await assertSteps(skills, "none", [[fetched(yes)]]);
  assert.deepEqual([listed.requests.length, other.requests.length], [2, 0]);
  await skills.add("all", PROBE, { permissions: { network: { mode: "all" } } });
  await assertSteps(skills, "all", [[fetched(no), "hello"]]);
});

test("hosts: https goes through too, and its certificate is checked", async (t) => {
  const home = new WrappedHome(t);
  const { visits } = await enterIsland(t, home, { page: "hello" });
  const tools = await toolsOverStdio(t, home);
  const network = { mode: "allowlist", allowedHosts: ["pictures.test"] };
  const body = `const { get } = await import("node:https");
    const url = "https://pictures.test/page";
    const trusting = await new Promise((resolve) => get(url, input, (page) => page.on("data", resolve)));
    const refusal = (address) => fetch(address).catch((error) => error.cause.message);
    return [String(trusting), await refusal(url), await refusal("https://inner.test/page")];`;
  home.folder(".deskhand/skills/tls").write(skillFiles("tls", body, { permissions: { network } }));
  await home.cli("skills", "enable", "tls", "--yes");
  const input = { ca: home.outside.text("island/cert.pem") };
  const { data } = await tools.call("skill_run", { name: "tls", tool: "go", input });
  assert.match(data.result.join("|"), /^hello\|self.signed.*\|.*inner\.test/);
  assert.equal(visits().length, 1);
});

test("commands: it runs those listed", async (t) => {
  const skills = await startSkills(t);
  const permissions = { shell: { mode: "allowed", allowedCommands: ["uname"] } };
  await skills.add("some", PROBE, { permissions });
  await assertSteps(skills, "some", [
    [shell("uname"), "Linux\n"],
    ['String(execFileSync("uname"))', "Linux\n"],
    [shell("id")],
    ['execFileSync("/usr/bin/id")'],
    [shell("git --version")],
  ]);
  await skills.add("none", PROBE);
  await assertSteps(skills, "none", [['execFileSync("uname")'], [shell("echo")]]);
});

test("secrets: it gets those listed, and they reach no reply or file", async (t) => {
  const skills = await startSkills(t, { env: { OWNERS_TOKEN: "from the environment" } });
  const mine = "dummy-value-of-mine";
  await storeSecret(skills.home, "MINE", mine);
  await storeSecret(skills.home, "OTHER", "dummy-value-of-another");
  await skills.add("keeper", PROBE, { permissions: { secrets: ["MINE", "ABSENT"] } });
  await assertSteps(skills, "keeper", [
    ['context.getSecret("MINE").then((value) => value.length)', mine.length],
    ['context.getSecret("OTHER")', null],
    ['context.getSecret("ABSENT")', null],
    ["process.env.OTHER ?? process.env.OWNERS_TOKEN", null],
  ]);
  const told = 'context.getSecret("MINE").then((value) => (context.log(value), value))';
  assert.ok(!quote(await skills.probe("keeper", told)).includes(mine));
  for (const path of filesBelow(skills.home.root)) {
    assert.ok(!skills.home.bytes(path.slice(skills.home.root.length)).includes(mine), path);
  }
});

test("git: history is hidden, read or written as declared", async (t) => {
  const skills = await startSkills(t, { files: { a: "old" } });
  const { project } = skills;
  await project.initRepository();
  const log = shell(`git -C ${project.root} log --format=%s`);
  const commit = shell(`git -C ${project.root} commit --quiet --allow-empty --message=Next`);
  for (const [git, steps] of Object.entries({
    none: [[log], [read(project.path(".git/HEAD"))], [write(project.path(".git/HEAD"))]],
    read: [[log, "Start\n"], [commit], [write(project.path(".git/HEAD"))]],
    write: [[commit, ""]],
  })) {
    await skills.add(git, PROBE, { permissions: { ...folders("write", "~/project"), git } });
    await assertSteps(skills, git, steps);
  }
  assert.equal(await project.git("log", "--format=%s"), "Next\nStart\n");
});

test("a skill's tests run with none of its permissions", async (t) => {
  const { project, add, owned } = await startSkills(t, { files: { a: "old" } });
  const source = `import fs from "node:fs"; ${write(project.path("a"))};`;
  const permissions = folders("write", "~/project");
  await add("tested", "", { permissions }, { "tests/a.test.ts": source });
  assertError(
    await owned.failure("skill_validate", { name: "tested" }),
    "SKILL_FAILED",
    /ENOENT|EACCES/,
  );
  assert.equal(project.text("a"), "old");
});

test("in strict mode a skill asks, and gets only its caller's folders and its own hosts", async (t) => {
  const config = { security: { mode: "strict", allowedDirectories: ["~/project"] } };
  const skills = await startSkills(t, { files: { a: "old" }, homeFiles: { "b/c": "" }, config });
  const { project, tools, add, refuse } = skills;
  await add("inside", PROBE, { permissions: folders("write"), tool: { riskLevel: 3 } });
  await asked(tools, "skill_run", { name: "inside", tool: "go", input: { steps: [] } });
  await assertSteps(skills, "inside", [[write(project.path("a")), null]], { dir: project.root });
  assert.match((await refuse("inside", { dir: "~/b", steps: [] })).code, /DENIED/);
  const site = await Site.start(t);
  await add("all", PROBE, { permissions: { network: { mode: "all" } } });
  await skills.probe("all", fetched(site.add("")));
  assert.deepEqual(site.requests, []);
  const network = { mode: "allowlist", allowedHosts: [site.host] };
  await add("listed", PROBE, { permissions: { network } });
  await assertSteps(skills, "listed", [[fetched(site.add((page) => page.end("hello"))), "hello"]]);
});

test("with the sandbox off no skill runs", async (t) => {
  const { home, add, refuse } = await startSkills(t);
  await add("plain", "return 1;");
  await configure(home, { "security.sandbox": "off" });
  assertError(await refuse("plain"), "SANDBOX_UNAVAILABLE", /security\.sandbox/);
});

test("a caller cannot widen a skill's folder by a link, or plant code where it looks", async (t) => {
  const planted = ".local/lib/python3/site-packages/usercustomize.py";
  const skills = await startSkills(t, { homeFiles: { [planted]: "" } });
  const { home, project, add, refuse } = skills;
  project.link({ data: home.root });
  await add("linked", PROBE, { permissions: folders("read", "~/project/data") });
  assertError(await refuse("linked", { steps: [] }), "SKILL_DENIED", /link/);
  await add("plain", PROBE, { permissions: folders("none") });
  await assertSteps(skills, "plain", [[read(home.path(planted))]]);
});
