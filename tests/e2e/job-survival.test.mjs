// Jobs and records outlast a crash, a restart, an upgrade and a full disk.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import fs from "node:fs";
import { startGateway } from "./support/gateway.mjs";
import { DESKHAND } from "./support/home.mjs";
import { connect } from "./support/owner.mjs";
import { isAlive, killIfAlive, Sleeper } from "./support/processes.mjs";
import { endOf, outputOf, Shell } from "./support/shell.mjs";
import { test, until } from "./support/test.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

function procField(pid, file) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return ""; // The process has gone, or may not be inspected.
  }
}

function parentOf(pid) {
  return Number(/^PPid:\s+(\d+)/m.exec(procField(pid, "status"))?.[1]);
}

/** The living processes whose arguments, environment or mounts mention `home`. */
function processesOf(home) {
  const mentions = (pid) =>
    ["cmdline", "environ", "mountinfo"].some((file) => procField(pid, file).includes(home.root));
  return fs.readdirSync("/proc").map(Number).filter(Boolean).filter(mentions).filter(isAlive);
}

test("50 jobs lose nothing when the gateway is killed 20 times", async (t) => {
  const [JOBS, KILLS, LINES] = [50, 20, 25];
  const config = { jobs: { maxConcurrent: JOBS } };
  const { home, project, gateway } = await startGateway(t, { config });
  const shell = () => new Shell(gateway.tools, project);
  const jobs = [];
  for (let i = 0; i < JOBS; i++) {
    // Each prints a batch whenever its gate opens, and jobs end in different rounds.
    const gate = project.gate(t, `gate-${i}`);
    const rounds = 1 + (i % KILLS);
    const batch = `for _ in {1..${LINES}}; do echo "${i}:$((++n))"; done`;
    const id = await shell().start(
      `for _ in {1..${rounds}}; do ${gate.wait}; ${batch}; done; exit ${i}`,
    );
    jobs.push({ id, gate, rounds });
  }
  await until("every job and keeper is seen", () => processesOf(home).length >= 2 * JOBS);
  const moments = Array.from({ length: KILLS }, () => randomInt(JOBS));
  t.diagnostic(`killed after opening gates ${moments}`);
  for (const moment of moments) {
    for (const [i, { id, gate }] of jobs.entries()) {
      gate.open();
      if (i !== moment) continue;
      await shell().read(id);
      await gateway.kill();
    }
    await gateway.start();
  }
  for (const [i, { id, rounds }] of jobs.entries()) {
    const result = await shell().finish(id);
    const lines = Array.from({ length: rounds * LINES }, (_, n) => `${i}:${n + 1}\n`);
    assert.equal(outputOf(result), lines.join(""));
    assert.deepEqual(endOf(result), [i === 0 ? "succeeded" : "failed", i]);
  }
  await gateway.stop();
  await until("no process is left over", () => processesOf(home).length === 0);
});

for (const [event, replace] of Object.entries({
  "a crash": async (home) => {
    const pid = await home.gatewayPid();
    killIfAlive(pid);
    await until("the gateway is dead", () => !isAlive(pid));
    await home.cli("start");
  },
  "a restart": (home) => home.cli("restart"),
  "an upgrade": (home) => {
    fs.unlinkSync(home.launcher[0]);
    fs.copyFileSync(DESKHAND, home.launcher[0]);
    return home.cli("restart");
  },
})) {
  test(`after ${event}, jobs still take input and can be cancelled`, async (t) => {
    const home = new WrappedHome(t);
    home.launcher = [home.outside.path("deskhand")];
    fs.copyFileSync(DESKHAND, home.launcher[0]);
    const { shell: before } = await home.start(t);
    const sleeper = new Sleeper(t);
    const endless = await before.start(sleeper.command);
    const asking = await before.start('echo before; read -r word; echo "$word"; exit 5');
    await before.expect(asking, "before");
    const pid = await home.gatewayPid();

    await replace(home);
    assert.notEqual(await home.gatewayPid(), pid);
    const shell = new Shell((await connect(t, home)).tools, home.project);
    await shell.type(asking, "after\n");
    const result = await shell.finish(asking);
    assert.deepEqual([outputOf(result), ...endOf(result)], ["before\nafter\n", "failed", 5]);
    assert.equal(sleeper.pids().length, 1);
    assert.equal((await shell.stop(endless)).meta.status, "cancelled");
    assert.deepEqual(sleeper.pids(), []);
  });
}

test("a time limit holds while no gateway runs", async (t) => {
  const { project, gateway, tools } = await startGateway(t);
  const sleeper = new Sleeper(t);
  const job = await new Shell(tools, project).start(sleeper.command, { timeoutMs: 2000 });
  await sleeper.started();
  await gateway.kill();
  await sleeper.gone();
  const shell = new Shell((await gateway.start()).tools, project);
  assert.equal((await shell.finish(job)).meta.status, "timed_out");
});

for (const [status, event, end] of [
  [
    "cancelled",
    "stop",
    async ({ home, gateway }) => {
      await home.cli("stop");
      await until("the gateway has exited", () => !isAlive(gateway.pid));
    },
  ],
  [
    "interrupted",
    "a reboot",
    async ({ home, gateway }, sleeper) => {
      await gateway.kill();
      const ours = processesOf(home);
      const lineage = (pid) => (ours.includes(pid) ? [...lineage(parentOf(pid)), pid] : []);
      // Parents go first, so that none is left to report a child's death.
      lineage(sleeper.pids()[0]).forEach(killIfAlive);
    },
  ],
]) {
  test(`after ${event}, a job reads ${status} and is not run again`, async (t) => {
    const started = await startGateway(t);
    const { project, gateway, tools } = started;
    const sleeper = new Sleeper(t);
    const job = await new Shell(tools, project).start(`echo x | tee -a log; ${sleeper.command}; :`);
    await new Shell(tools, project).expect(job, "x");
    await sleeper.started();
    await end(started, sleeper);
    await sleeper.gone();
    const result = await new Shell((await gateway.restart()).tools, project).finish(job);
    assert.deepEqual([result.meta.status, outputOf(result)], [status, "x\n"]);
    assert.equal(project.text("log"), "x\n");
  });
}

test("a full disk gives clear errors, and the store opens whole afterwards", async (t) => {
  const home = new WrappedHome(t);
  const mount = "mount -t tmpfs -o size=16m,mode=700 tmpfs ~/.deskhand";
  const inside = await home.enterNamespace(t, mount);
  if (!inside) return;
  for (const key of ["gateway.port", "dashboard.port"]) await home.cli("config", "set", key, "0");
  const { tools, shell } = await home.start(t);
  const gate = home.project.gate(t);
  const job = await shell.start(`echo ready; ${gate.wait}; seq 500000; exit 6`);
  await shell.expect(job, "ready");

  assert.match((await inside("cat /dev/zero > ~/.deskhand/filler")).stderr, /No space/);
  gate.open();
  const written = [];
  let result;
  do {
    written.push(`file-${written.length}`);
    const path = `project/${written.at(-1)}`;
    result = await tools.attempt("write", { path, content: "words ".repeat(2000) });
  } while (!result.isError && written.length < 500);
  assert.equal(result.data.error?.code, "DISK_FULL", result.text);
  assert.equal(home.project.has(written.pop()), false, "a call ran without its record");
  await until("the job has ended", async () => {
    const { meta, isError } = await tools.attempt("shell_get_output", { processId: job });
    return isError || meta.status !== "running";
  });

  await inside("rm ~/.deskhand/filler");
  const ended = await shell.finish(job, { offset: -100 });
  assert.equal(ended.meta.exitCode, 6);
  assert.match(ended.text, /disk|space/i);
  assert.equal(await shell.output("echo recovered"), "recovered\n");
  await home.cli("restart");
  await home.cli("audit", "verify");
  const recorded = (await home.audit()).map(({ input }) => input.path ?? input.command);
  for (const name of written) assert.ok(recorded.includes(`project/${name}`), name);
  assert.ok(recorded.includes("echo recovered"));
});
