// Commands in single-workspace mode.
import assert from "node:assert/strict";
import { CANARY } from "./support/guarded.mjs";
import { Home } from "./support/home.mjs";
import { mockSite } from "./support/mock-servers.mjs";
import { lacks, ownShell } from "./support/owner.mjs";
import { Sleeper } from "./support/processes.mjs";
import { test } from "./support/test.mjs";
import { ended, openWorkspace, runCommand, serveWorkspace } from "./support/workspace.mjs";

const EXEC = "--allow-host-exec";

const start = async (tools, command) => (await tools.call("start_command", { command })).data;

test("a job has separate streams and a place in the list", async (t) => {
  const home = new Home(t, { files: { "sub/a": "" } });
  const { tools } = await openWorkspace(t, home, [EXEC]);
  const command = 'pwd; echo "a😀bc" >&2; exit 3';
  const job = await runCommand(tools, command, { cwd: "sub" });
  const { root } = home.project;
  assert.deepEqual(job, {
    ...job,
    kind: "shell",
    status: "failed",
    stdout: `${root}/sub\n`,
    stderr: "a😀bc\n",
    truncated: false,
    exitCode: 3,
    signal: null,
  });
  assert.ok(Date.parse(job.startedAt) <= Date.parse(job.finishedAt));

  const page = { id: job.id, stream: "stderr", offset: 1, limit: 3 };
  const { data } = await tools.call("read_command_output", page);
  assert.deepEqual([data.output, data.nextOffset, data.hasMore], ["😀b", 4, true]);

  const newer = await runCommand(tools, "echo newer");
  const { jobs } = (await tools.call("list_commands")).data;
  assert.deepEqual(
    jobs.map(({ id, stdout }) => [id, stdout]),
    [newer, job].map(({ id }) => [id, undefined]),
  );
  const absent = { id: "00000000-0000-4000-8000-000000000000" };
  assert.equal((await tools.failure("get_command", absent)).code, "JOB_NOT_FOUND");
});

test("a job has the root as its HOME, and none of the owner's variables", async (t) => {
  const home = new Home(t, { env: { OWNER_NOTE: CANARY } });
  const { tools } = await openWorkspace(t, home, [EXEC]);
  const { stdout } = await runCommand(tools, 'echo "$HOME$OWNER_NOTE"');
  assert.equal(stdout, `${home.project.root}\n`);
});

test("the flags bound output, time and concurrency", async (t) => {
  const flags = [EXEC, "--max-output-bytes", "1024", "--max-concurrent", "1"];
  const { tools } = await openWorkspace(t, new Home(t), flags);
  const long = await runCommand(tools, "seq 10000");
  assert.deepEqual(
    [long.stdout.slice(0, 4), long.stdout.length, long.truncated],
    ["1\n2\n", 1024, true],
  );

  const sleeper = new Sleeper(t);
  const running = await start(tools, sleeper.command);
  const queued = await start(tools, "echo next");
  assert.equal(queued.status, "queued");
  await sleeper.started();
  await tools.call("cancel_command", { id: running.id });
  assert.equal((await ended(tools, running.id)).status, "cancelled");
  assert.equal((await ended(tools, queued.id)).stdout, "next\n");

  const limited = await openWorkspace(t, new Home(t), [EXEC, "--max-seconds", "1"]);
  assert.equal((await runCommand(limited.tools, sleeper.command)).status, "timed_out");
  assert.deepEqual(sleeper.pids(), []);
});

test("commands are confined to the root but keep the network", async (t) => {
  const home = new Home(t, { homeFiles: { "letters/bank.txt": CANARY } });
  if (lacks(t, home, "curl")) return;
  const { tools } = await openWorkspace(t, home, [EXEC]);
  const probe = "cat ../letters/bank.txt ../.deskhand/config.json; echo x > ../letters/planted";
  assert.equal((await runCommand(tools, probe)).stdout, "");
  assert.equal(home.has("letters/planted"), false);
  assert.ok((await ownShell(home.project, probe)).stdout.startsWith(CANARY));
  assert.equal(home.has("letters/planted"), true);

  const outside = await tools.failure("start_command", { command: "true", cwd: ".." });
  assert.equal(outside.code, "INVALID_PATH");
  await runCommand(tools, `curl -sS -o fetched http://${await mockSite(t)}/`);
  assert.equal(home.project.text("fetched"), CANARY);
});

test("a job goes on through a crash, and shutting down cancels it", async (t) => {
  const home = new Home(t);
  const sleeper = new Sleeper(t);
  const first = await serveWorkspace(t, home, [EXEC]);
  const { id } = await start(first.http.tools, sleeper.command);
  await sleeper.started();
  await first.end("SIGKILL");

  const second = await serveWorkspace(t, home, [EXEC]);
  assert.equal((await second.http.tools.call("get_command", { id })).data.status, "running");
  await second.end("SIGTERM");
  await sleeper.gone();
  const { tools } = await openWorkspace(t, home, [EXEC]);
  assert.equal((await ended(tools, id)).status, "cancelled");
});
