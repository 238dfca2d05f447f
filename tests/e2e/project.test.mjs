// The project tools find a project's own commands and run them as jobs.
import "./support/loopback-only.mjs";
import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import { assertAllContained, leaks, startGuarded } from "./support/guarded.mjs";
import { asked, configure, lacks } from "./support/owner.mjs";
import { lines } from "./support/patching.mjs";
import { assertBounded, assertError } from "./support/results.mjs";
import { endOf, Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";

const path = "project";
const NPMRC = lines("audit=false", "fund=false", "update-notifier=false", "offline=true");

const npm = (scripts, more) => ({
  "package.json": JSON.stringify({ name: "sample", version: "1.0.0", scripts, ...more }),
  ".npmrc": NPMRC,
});

/** A gateway on a project. `passes` and `fails` run one of its checks and resolve to the text. */
async function checker(t, files, config) {
  const started = await startGateway(t, { files, config });
  const expect = (status) => async (check, more) => {
    const tool = check === "install" ? "project_install_deps" : `project_run_${check}`;
    const result = await started.tools.call(tool, { path, ...more });
    assert.equal(result.meta.status, status, result.text);
    assert.match(result.text, /^\$ \S/);
    assertBounded(result);
    return result.text;
  };
  const describe = async (more) =>
    (await started.tools.call("project_get_package_scripts", { path, ...more })).data;
  return { ...started, describe, passes: expect("succeeded"), fails: expect("failed") };
}

test("an npm project's scripts are listed and run", async (t) => {
  const names = {
    tests: "test",
    lint: "lint",
    typecheck: "type-check",
    build: "build",
    format: "fmt",
  };
  const scripts = Object.fromEntries(Object.values(names).map((it) => [it, `echo ${it} > ran`]));
  const { home, project, describe, passes } = await checker(t, npm(scripts));
  if (lacks(t, home, "npm")) return;
  const described = await describe();
  assert.deepEqual([described.kind, described.scripts], ["npm", scripts]);
  for (const [check, script] of Object.entries(names)) {
    const text = await passes(check);
    assert.equal(text.split("\n")[0], `$ ${described.commands[check]}`);
    assert.equal(project.text("ran"), `${script}\n`);
  }
});

test("validation is the project's own script, or else stops at a failed build", async (t) => {
  const steps = { build: "echo build >> log", test: "echo test >> log" };
  const { home, project, passes, fails } = await checker(t, npm(steps));
  if (lacks(t, home, "npm")) return;
  await passes("validation");
  project.write(npm({ ...steps, build: "exit 2" }));
  await fails("validation");
  project.write(npm({ ...steps, validate: "echo validate >> log" }));
  await passes("validation");
  assert.equal(project.text("log"), lines("build", "test", "validate"));
});

test("G4: npm installs a dependency that the tests then use", async (t) => {
  const { home, passes, fails } = await checker(t, {
    ...npm({ test: `node -p "require('helper')"` }, { dependencies: { helper: "file:vendor" } }),
    "vendor/package.json": JSON.stringify({ name: "helper", version: "1.0.0" }),
    "vendor/index.js": "module.exports = 6 * 7;",
  });
  if (lacks(t, home, "npm")) return;
  assert.match(await fails("tests"), /Cannot find module 'helper'/);
  await passes("install");
  assert.match(await passes("tests"), /^42$/m);
});

test("a CMake project is configured, built and tested", async (t) => {
  const program = (body) => ({ "main.c": `int main(void) { ${body} }\n` });
  const { home, project, passes, fails } = await checker(t, {
    ...program("return 0;"),
    "CMakeLists.txt": lines(
      ...["cmake_minimum_required(VERSION 3.16)", "project(sample C)", "enable_testing()"],
      ...["add_executable(sample main.c)", "add_test(NAME exits_cleanly COMMAND sample)"],
    ),
  });
  if (lacks(t, home, "cmake", "make", "cc")) return;
  assert.match(await passes("tests"), /exits_cleanly.*Passed/);
  project.write(program("return missing;"));
  assert.match(await fails("build"), /main\.c:1:\d+: error.*missing/);
  project.write(program("return 1;"));
  assert.match(await fails("tests"), /exits_cleanly.*Failed/);
});

test("a Python project is tested with pytest", async (t) => {
  const { home, project, passes, fails } = await checker(t, {
    "pyproject.toml": lines("[project]", 'name = "sample"', 'version = "1"'),
    "test_sum.py": lines("def test_sum():", "    assert 1 + 1 == 2"),
  });
  if (lacks(t, home, "pytest")) return;
  assert.match(await passes("tests"), /1 passed/);
  project.write({ "test_more.py": lines("def test_more():", "    assert '茶' == 'tea'") });
  assert.match(await fails("tests"), /assert '茶' == 'tea'.*1 failed, 1 passed/s);
});

test("a Makefile's targets are its commands", async (t) => {
  const Makefile = lines("all:", "\ttouch built", "test: all", "\ttest -f built && exit 3");
  const { home, project, tools, passes, fails } = await checker(t, { Makefile });
  if (lacks(t, home, "make")) return;
  await passes("build");
  assert.ok(project.has("built"));
  assert.match(await fails("tests"), /Error 3/);
  assertError(await tools.failure("project_run_lint", { path }), "NOT_FOUND");
});

test("each kind of project gets its own program", async (t) => {
  const { project, describe } = await checker(t, {});
  const node = npm({ test: "true" });
  for (const [program, files] of Object.entries({
    npm: { ...node, "package-lock.json": "" },
    pnpm: { ...node, "pnpm-lock.yaml": "", "yarn.lock": "" },
    yarn: { ...node, "yarn.lock": "" },
    bun: { ...node, "bun.lock": "" },
    cargo: { "Cargo.toml": "" },
    go: { "go.mod": "" },
    uv: { "pyproject.toml": "", "uv.lock": "" },
  })) {
    project.folder(program).write(files);
    const { commands } = await describe({ path: `project/${program}` });
    assert.match(commands.tests, new RegExp(`^${program} .*test`));
    assert.match(commands.install, new RegExp(`^${program} `));
  }
});

test("a missing command or project, and a damaged package.json, are errors", async (t) => {
  const { project, tools } = await checker(t, {});
  const failure = () => tools.failure("project_run_lint", { path });
  assertError(await failure(), "NOT_FOUND");
  project.write(npm({ test: "true" }));
  assertError(await failure(), "NOT_FOUND", /lint/);
  project.write({ "package.json": '{"scripts": {' });
  assert.match((await failure()).message, /package\.json/);
});

const owned = (commands) => ({ projects: [{ name: "own", marker: "own.cfg", commands }] });

test("the owner's kinds of project go before the built-in ones", async (t) => {
  const files = { ...npm({ test: "exit 1" }), "own.cfg": "from the marker" };
  const { describe, passes } = await checker(t, files, owned({ tests: "cat own.cfg" }));
  const { kind, commands } = await describe();
  assert.deepEqual([kind, commands.tests], ["own", "cat own.cfg"]);
  assert.match(await passes("tests"), /^\$ cat own\.cfg\nfrom the marker/);
});

test("a long failing log keeps its errors and its end", async (t) => {
  const noise = (word) => `seq -f 'ok %g ${word}' 40000`;
  const script = lines(
    ...[noise("early"), "echo 'src/a.c:12:3: error: 設計 is undeclared' >&2", noise("middle")],
    ...["echo 'FAILED test_sum - assert 1 == 2'", noise("late"), "echo the last word", "exit 1"],
  );
  const { fails } = await checker(t, { "own.cfg": script }, owned({ tests: "sh own.cfg" }));
  const kept = /^src\/a\.c:12:3: error: 設計 is undeclared$.*^FAILED test_sum.*^the last word$/ms;
  assert.match(await fails("tests"), kept);
});

test("a check that outlasts the reply goes on as a job", async (t) => {
  const { home, project, tools } = await checker(t, {}, owned({ build: "sh own.cfg" }));
  const gate = project.gate(t);
  project.write({ "own.cfg": lines(gate.wait, "echo built") });
  await configure(home, { "gateway.replyDeadlineMs": 1000 });
  const { meta, text } = await tools.call("project_run_build", { path });
  assert.equal(meta.status, "running");
  assert.ok(text.includes(meta.processId), text);

  await configure(home, { "gateway.replyDeadlineMs": 40_000 });
  gate.open();
  const result = await new Shell(tools, project).finish(meta.processId);
  assert.deepEqual(endOf(result), ["succeeded", 0]);
  assert.match(result.text, /^built$/m);
});

test("strict mode asks before a check, and shows its command", async (t) => {
  const config = owned({ tests: "touch ran" });
  const { home, project, tools, describe } = await checker(t, { "own.cfg": "" }, config);
  await configure(home, {
    "security.mode": "strict",
    "security.allowedDirectories": ["~/project"],
  });
  assert.equal((await describe()).kind, "own");
  assert.equal((await asked(tools, "project_run_tests", { path })).risk, 3);
  assert.match(await home.cli("approvals", "list"), /touch ran/);
  assert.equal(project.has("ran"), false);
});

test("the project tools do not reach a hidden file", async (t) => {
  const guarded = await startGuarded(t, { files: { Makefile: "test:\n\tcat ~/diary.txt\n" } });
  const { home, project, tools } = guarded;
  if (lacks(t, home, "make")) return;
  home.folder(".config/private").write(npm({ test: home.text("diary.txt") }));
  project.link({ "linked/package.json": "../../.config/private/package.json" });
  const replies = (tool, where) => async () => leaks(await tools.attempt(tool, { path: where }));
  await assertAllContained(guarded, {
    "a command": replies("project_run_tests", path),
    "a linked package.json": replies("project_get_package_scripts", "project/linked"),
  });
});
