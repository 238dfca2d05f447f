// Background jobs: following, feeding, stopping, queueing and retrying them.
import assert from "node:assert/strict";
import fs from "node:fs";
import { Gateway, startGateway } from "./support/gateway.mjs";
import { Home } from "./support/home.mjs";
import { connect, conversation, filesBelow, lacks, ownShell } from "./support/owner.mjs";
import { Sleeper } from "./support/processes.mjs";
import { endOf, outputOf, Shell } from "./support/shell.mjs";
import { test, until } from "./support/test.mjs";

async function startShell(t, config, options) {
  const started = await startGateway(t, { config, ...options });
  return { ...started, shell: new Shell(started.tools, started.project) };
}

test("a command that outlasts the reply deadline goes on for a new connection", async (t) => {
  const { home, project, shell } = await startShell(t, { gateway: { replyDeadlineMs: 2000 } });
  const gate = project.gate(t);
  const early = await shell.attempt(`echo begun; ${gate.wait}; echo done; exit 3`);
  const { processId, status, nextOffset } = early.meta;
  assert.deepEqual([status, outputOf(early)], ["running", "begun\n"]);
  assert.ok(early.text.includes(processId) && early.text.includes("shell_get_output"), early.text);
  gate.open();
  const later = new Shell((await connect(t, home)).tools, project, conversation("new"));
  const rest = await later.finish(processId, { offset: nextOffset });
  assert.deepEqual([outputOf(rest), ...endOf(rest)], ["done\n", "failed", 3]);
});

test("children that a shell leaves behind go on as a listed job", async (t) => {
  const { project, shell } = await startShell(t);
  const gate = project.gate(t);
  const sleeper = new Sleeper(t);
  const result = await shell.attempt(`(${gate.wait}; echo late; ${sleeper.command}) & echo ok`);
  const { processId, exitCode } = result.meta;
  assert.deepEqual([outputOf(result), exitCode], ["ok\n", 0]);
  assert.match(result.text, /shell_stop/);
  gate.open();
  await shell.expect(processId, "late");
  await sleeper.started();
  assert.equal((await shell.jobs()).find((job) => job.processId === processId).status, "running");
  await shell.stop(processId);
  assert.deepEqual(sleeper.pids(), []);
});

test("output is read by offset, from the end, or on waiting for it", async (t) => {
  const { project, shell } = await startShell(t);
  const gate = project.gate(t);
  const steps = ["one", "two", "three", "four"].map((word) => `echo ${word}; ${gate.wait}`);
  const job = await shell.start(steps.join("; "));
  const read = async (args) => {
    const result = await shell.read(job, args);
    return [outputOf(result), result.meta.nextOffset, result.meta.status];
  };
  const waitMs = 30_000;
  assert.deepEqual(await read({ offset: 0, waitMs, waitFor: "output" }), ["one\n", 4, "running"]);
  assert.deepEqual(await read({ offset: 4, waitMs: 1, pattern: "never" }), ["", 4, "running"]);
  const matched = read({ offset: 4, waitMs, pattern: "thr.e" });
  gate.open();
  gate.open();
  assert.deepEqual(await matched, ["two\nthree\n", 14, "running"]);
  const ended = read({ offset: 14, waitMs, pattern: "never" });
  gate.open();
  gate.open();
  assert.deepEqual(await ended, ["four\n", 19, "succeeded"]);
  assert.deepEqual(await read({ offset: -11 }), ["three\nfour\n", 19, "succeeded"]);
  assert.deepEqual(await read({ offset: 4, maxBytes: 4 }), ["two\n", 8, "succeeded"]);
});

test("a job takes input until it is closed", async (t) => {
  const { shell } = await startShell(t);
  const job = await shell.start('while read -r line; do echo "got $line"; done; echo end; exit 4');
  assert.equal(outputOf(await shell.type(job, "a\n", { pattern: "got a\n" })), "got a\n");
  await shell.type(job, "b\n", { eof: true });
  const result = await shell.finish(job);
  assert.deepEqual([outputOf(result), ...endOf(result)], ["got a\ngot b\nend\n", "failed", 4]);
  await shell.tools.failure("shell_write_input", { processId: job, input: "late\n" });
});

test("an unknown job is an error", async (t) => {
  const { tools } = await startShell(t);
  for (const name of ["shell_get_output", "shell_stop"]) {
    for (const processId of ["absent", "../config.json"]) {
      assert.equal((await tools.failure(name, { processId })).code, "JOB_NOT_FOUND");
    }
  }
});

for (const [status, args] of [
  ["cancelled", {}],
  ["timed_out", { timeoutMs: 1500 }],
]) {
  test(`a ${status} job gets TERM, then KILL, across its whole tree`, async (t) => {
    const { project, shell } = await startShell(t);
    const sleeper = new Sleeper(t);
    const polite = `trap "echo > termed; exit" TERM; ${sleeper.command} & wait`;
    const stubborn = `trap "" TERM; ${sleeper.command}`;
    const tree = `setsid sh -c '${polite}' & (setsid sh -c '${stubborn}' &); ${sleeper.command}`;
    const job = await shell.start(tree, args);
    if (status === "cancelled") {
      await sleeper.started(3);
      await shell.stop(job);
    }
    assert.equal((await shell.finish(job)).meta.status, status);
    assert.deepEqual(sleeper.pids(), []);
    assert.ok(project.has("termed"));
  });
}

test("the spool is bounded, and keeps the start and the end", async (t) => {
  const { home, shell } = await startShell(t, { jobs: { maxSpoolBytes: 1 << 20 } });
  const job = await shell.start("seq 3000000");
  assert.match(outputOf(await shell.finish(job)), /^1\n2\n3\n/);
  assert.equal(outputOf(await shell.read(job, { offset: -16 })), "2999999\n3000000\n");
  const middle = await shell.read(job, { offset: 10_000_000 });
  assert.match(middle.text, /left out|dropped|omitted|not kept/);
  const sizes = filesBelow(home.path(".deskhand")).map((path) => fs.statSync(path).blocks * 512);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 8 << 20, `${sizes}`);
});

test("jobs over the limit queue, and a conversation with none running goes first", async (t) => {
  const { project, tools, shell } = await startShell(t, { jobs: { maxConcurrent: 2 } });
  const gate = project.gate(t);
  const other = new Shell(tools, project, conversation("other"));
  await shell.start(project.gate(t, "shut").wait);
  await shell.start(gate.wait);
  const jobs = {};
  for (const name of ["a1", "dropped", "a2", "a3", "b1"]) {
    jobs[name] = await (name === "b1" ? other : shell).start(`echo ${name} >> order`);
    assert.equal((await shell.read(jobs[name])).meta.status, "queued");
  }
  assert.equal((await shell.stop(jobs.dropped)).meta.status, "cancelled");
  gate.open();
  for (const job of Object.values(jobs)) await shell.finish(job);
  assert.equal(project.text("order"), "b1\na1\na2\na3\n");
});

for (const jobs of [{ keepCount: 3 }, { keepBytes: 1 << 20 }]) {
  test(`${Object.keys(jobs)} keeps the newest finished jobs, and every running one`, async (t) => {
    const { project, shell } = await startShell(t, { jobs });
    const running = await shell.start(project.gate(t).wait);
    const finished = [];
    for (let i = 0; i < 8; i++) {
      finished.push(await shell.start("seq 60000"));
      await shell.finish(finished[i]);
    }
    await until("old jobs are dropped", async () => (await shell.jobs()).length <= 4);
    const kept = (await shell.jobs()).map(({ processId }) => processId);
    assert.ok(kept.includes(running) && kept.includes(finished[7]), `${kept}`);
    const { code } = await shell.tools.failure("shell_get_output", { processId: finished[0] });
    assert.equal(code, "JOB_NOT_FOUND");
  });
}

test("a retry with the same idempotency key runs once", async (t) => {
  const { project, gateway, tools, shell } = await startShell(t);
  const command = "echo x >> log; echo $RANDOM$RANDOM";
  const key = { idempotencyKey: "first" };
  const outputs = await Promise.all([1, 2, 3].map(() => shell.output(command, key)));
  assert.equal((await shell.refusal("echo y >> log", key)).code, "CONFLICT");
  const create = { path: "project/a", content: "a", idempotencyKey: "second" };
  assert.equal((await tools.call("write", create)).text, (await tools.call("write", create)).text);
  await gateway.kill();
  outputs.push(await new Shell((await gateway.start()).tools, project).output(command, key));
  assert.equal(new Set(outputs).size, 1);
  assert.equal(project.text("log"), "x\n");
});

test("a virtualenv that is first on PATH stays first", async (t) => {
  const profile = "PATH=/usr/bin:/bin:$PATH\n";
  const home = new Home(t, { homeFiles: { ".profile": profile, ".bashrc": profile } });
  if (lacks(t, home, "python3")) return;
  await ownShell(home, "python3 -m venv --without-pip venv");
  home.env.PATH = `${home.path("venv/bin")}:${home.env.PATH}`;
  const { tools } = await new Gateway(t, home).start();
  const python = home.path("venv/bin/python3");
  assert.equal(await new Shell(tools, home.project).output("command -v python3"), `${python}\n`);
  const { data } = await tools.call("command_exists", { command: "python3" });
  assert.deepEqual([data.exists, data.path], [true, python]);
});

test("a program that only the shell profile adds is found, or the reply says how", async (t) => {
  const homeFiles = { ".profile": "PATH=$HOME/.nvm/bin:$PATH\n", ".nvm/bin/nvm-node": "echo v1\n" };
  const { home, tools, shell } = await startShell(t, {}, { homeFiles });
  fs.chmodSync(home.path(".nvm/bin/nvm-node"), 0o755);
  const { meta, text } = await shell.attempt("nvm-node");
  if (meta.exitCode !== 0)
    assert.ok(text.includes("/usr/bin") && text.includes("shell.path"), text);
  assert.equal(
    (await tools.call("command_exists", { command: "absent-program" })).data.exists,
    false,
  );
  await home.cli("config", "set", "shell.path", `${home.path(".nvm/bin")}:/usr/bin:/bin`);
  assert.equal(await shell.output("nvm-node"), "v1\n");
});

test("the owner lists, follows and stops jobs from the command line", async (t) => {
  const { home, project, shell } = await startShell(t);
  const gate = project.gate(t);
  const job = await shell.start(`echo one; ${gate.wait}; echo two`);
  const tail = home.cli("jobs", "tail", job);
  const [listed] = await home.cliJson("jobs", "list");
  assert.deepEqual([listed.processId, listed.status], [job, "running"]);
  gate.open();
  assert.equal(await tail, "one\ntwo\n");

  const endless = await shell.start(gate.wait);
  await home.cli("jobs", "stop", endless);
  assert.equal((await shell.read(endless)).meta.status, "cancelled");
  assert.match(await home.cliFailure("jobs", "tail", "absent"), /absent/);
});
