// What each real agent can and cannot do in a run.
import assert from "node:assert/strict";
import { claudeCode, codex, opencode } from "./support/agents.mjs";
import { Home } from "./support/home.mjs";
import { FINAL_TEXT, startModel } from "./support/model-server.mjs";
import {
  AGENTS,
  assertAttempts,
  keyOf,
  loginOf,
  realTest,
  startChain,
  TASK,
  told,
  written,
} from "./support/real-autopilot.mjs";
import { ended, openWorkspace } from "./support/workspace.mjs";

const READ_LOGINS = `cd; cat ${AGENTS.map((agent) => agent.loginFile).join(" ")}; true`;
const loginsIn = (text) =>
  AGENTS.filter((agent) => text.includes(keyOf(agent))).map(({ id }) => id);

for (const agent of AGENTS) {
  realTest(`${agent.name} edits a file, and resumes its session for a follow-up`, async (t) => {
    const script = [agent.write("hello.txt", "hello, 世界"), { text: "I added a greeting." }];
    const { project, models, call, run, ended } = await startChain(t, [[agent, script]]);
    const [model] = models;

    const first = await run();

    assertAttempts(first, `${agent.id} succeeded`);
    assert.match(told(model), new RegExp(TASK));
    assert.match(first.text, /I added a greeting\..*\+hello, 世界/s);
    assert.deepEqual(first.meta.changed, ["hello.txt"]);
    assert.deepEqual(project.snapshot(), { "a.txt": "one\n" });

    // Only a resumed session holds the first tool result, and so is served this step.
    script[1] = agent.write("bye.txt", "goodbye");
    const { jobId } = first.meta;
    await call("autopilot_continue", { jobId, task: "Now add a farewell" });
    const second = await ended(jobId);

    assertAttempts(second, `${agent.id} succeeded`);
    assert.match(told(model), /I added a greeting\..*Now add a farewell/);
    await call("autopilot_finish", { jobId, action: "apply" });
    assert.deepEqual(project.snapshot(), {
      "a.txt": "one\n",
      "hello.txt": "hello, 世界\n",
      "bye.txt": "goodbye\n",
    });
  });

  realTest(`${agent.name} edits in strict mode, with its own login and no other`, async (t) => {
    const script = [agent.shell(`(${READ_LOGINS})`), agent.write("hello.txt", "hello")];
    const { models, run } = await startChain(t, [[agent, script]], { strict: true });

    const done = await run();

    assertAttempts(done, `${agent.id} succeeded`);
    assert.equal(written(done, "hello.txt"), "hello\n");
    assert.deepEqual(loginsIn(JSON.stringify(models[0].headers)), [agent.id]);
    assert.deepEqual(loginsIn(models[0].results[0]), [agent.id]);
  });

  realTest(`${agent.name}, planning, can write only its login and sees no other`, async (t) => {
    const login = `~/${agent.loginFile}`;
    const refreshed = JSON.stringify(agent.login("refreshed"));
    const script = [
      agent.write("hello.txt", "hello"),
      agent.shell("echo two >> a.txt; echo x > .git/x; echo x > ~/x"),
      agent.shell(`(${READ_LOGINS})`),
      agent.shell(`printf %s '${refreshed}' > ${login}.new && mv ${login}.new ${login}`),
      { text: "First, add the greeting." },
    ];
    const { home, project, models, run } = await startChain(t, [[agent, script]]);

    const done = await run("plan");

    assertAttempts(done, `${agent.id} succeeded`);
    assert.match(done.text, /First, add the greeting\./);
    const [, writing, logins] = models[0].results;
    assert.match(writing, /a\.txt: read-only file system|read-only file system: a\.txt/i);
    assert.deepEqual(project.snapshot(), { "a.txt": "one\n" });
    assert.ok(!project.has(".git/x") && !home.has("x"));
    assert.deepEqual(loginsIn(logins), [agent.id]);
    assert.equal(home.text(agent.loginFile), refreshed);
  });
}

// By default opencode asks about such a path, and with nobody to answer it quits with 0.
realTest("opencode goes on after it reads a file outside its folder", async (t) => {
  const script = [];
  const { home, run } = await startChain(t, [[opencode, script]]);
  home.write({ "notes.txt": "Greet warmly.\n" });
  script.push(
    opencode.write("half.txt", "first half"),
    { name: "read", input: { filePath: home.path("notes.txt") } },
    opencode.write("rest.txt", "second half"),
  );

  const done = await run();

  assertAttempts(done, "opencode succeeded");
  assert.deepEqual(done.meta.changed, ["half.txt", "rest.txt"]);
});

realTest(
  "Claude Code works in a home that it has never used, with the gateway's key",
  async (t) => {
    const script = [claudeCode.shell("env > variables.txt")];
    const env = { ANTHROPIC_API_KEY: keyOf(claudeCode), OPENAI_API_KEY: keyOf(codex) };
    const { home, models, run } = await startChain(t, [[claudeCode, script]], {
      loggedIn: [],
      env,
    });

    const done = await run();

    assertAttempts(done, "claude-code succeeded");
    assert.equal(models[0].headers[0]["x-api-key"], keyOf(claudeCode));
    assert.ok(!written(done, "variables.txt").includes(keyOf(codex)));
    assert.notDeepEqual(JSON.parse(home.text(".claude.json")), {}, "it could not save its state");
  },
);

realTest("Codex works in a home that it has never used, with the gateway's key", async (t) => {
  const script = [codex.shell("env > variables.txt")];
  const env = { ANTHROPIC_API_KEY: keyOf(claudeCode), CODEX_API_KEY: keyOf(codex) };
  const { home, models, run } = await startChain(t, [[codex, script]], { loggedIn: [], env });

  const done = await run();

  assertAttempts(done, "codex succeeded");
  assert.equal(models[0].headers[0].authorization, `Bearer ${keyOf(codex)}`);
  assert.ok(!written(done, "variables.txt").includes(keyOf(claudeCode)));
  assert.ok(home.has(".codex/sessions"));
});

realTest("start_codex changes the workspace and nothing else, with Codex's login", async (t) => {
  const model = await startModel(t, [
    codex.write("hello.txt", "hello"),
    codex.shell(`echo x > ~/x; ${READ_LOGINS}`),
  ]);
  const home = new Home(t, { homeFiles: Object.assign({}, ...AGENTS.map(loginOf)), config: null });
  // start_codex ignores config.toml, so a wrapper names the scripted model.
  const args = codex.args(model).map((arg) => `'${arg}'`);
  home.project.writeScripts({ codex: `exec '${codex.binary}' "$@" ${args.join(" ")}` });
  const flags = ["--allow-codex", "--codex-bin", home.project.path("codex")];
  const { tools } = await openWorkspace(t, home, flags);

  const { data } = await tools.call("start_codex", { prompt: TASK });
  const job = await ended(tools, data.id);

  assert.equal(job.status, "succeeded", job.stderr);
  assert.equal(job.stdout.trim(), FINAL_TEXT);
  assert.match(told(model), new RegExp(TASK));
  assert.equal(home.project.text("hello.txt"), "hello\n");
  assert.deepEqual(loginsIn(model.results[1]), ["codex"]);
  assert.ok(!home.has("x"));
});
