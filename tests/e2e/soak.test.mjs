// Steady mixed load, under which the gateway must not grow. SOAK_MINUTES=20 makes it the long run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { dashboardPort, onFreePort } from "./support/dashboard.mjs";
import { readToEnd } from "./support/http.mjs";
import { initialize, request } from "./support/messages.mjs";
import { asked, conversation } from "./support/owner.mjs";
import { numbered } from "./support/results.mjs";
import { startBehind } from "./support/servers.mjs";
import { Shell } from "./support/shell.mjs";
import { Stdio } from "./support/stdio.mjs";
import { rawRequest, toolCall, usageOf } from "./support/strain.mjs";
import { inParallel, until } from "./support/test.mjs";
import { checkpointOf } from "./support/undo.mjs";

const SOAK_MS = Number(process.env.SOAK_MINUTES ?? 0) * 60_000;
const WARM_UP_ROUNDS = SOAK_MS ? 100 : 8;
const ROUNDS = 24;
/** The long run rests this many times as long as it works. */
const REST = 5;
/**
 * Workers start on demand, and up to 8 sandboxes stay warm when the machine's folders change. One
 * descriptor, thread or process lost in each round still shows.
 */
const SLACK = { kilobytes: 8192, descriptors: 8, threads: 8, sandboxes: 7, processes: 2 };

const READ = { path: "project/src/1.txt" };
const config = {
  jobs: { keepCount: 8 },
  undo: { keepBytes: 1 << 18 },
  security: { maxAuditBytes: 1 << 20 },
};
const files = Object.fromEntries(numbered(50, (n) => [`src/${n}.txt`, `word ${n}\n`.repeat(200)]));

async function approval({ tools, owner }, mark, verdict) {
  const call = [
    "approval_request",
    { action: "bash", host: `${mark}.invalid` },
    conversation(mark),
  ];
  const { approvalId: id } = await asked(tools, ...call);
  await owner(`approvals.${verdict}`, { id });
  assert.equal((await tools.attempt(...call)).data.granted === true, verdict === "approve");
}

/** Each does a round's share of one kind of work, under a `mark` that is new each time. */
const WORK = [
  async ({ tools }, mark) => {
    for (let n = 0; n < 40; n++) await tools.call("read", READ, conversation(`${mark}-${n}`));
    await tools.failure("read", { path: `project/${mark}` });
  },
  async ({ tools, shell, project }, mark) => {
    const path = "project/src/2.txt";
    const edit = { path, oldString: "word", newString: mark, replaceAll: true };
    const checkpointId = checkpointOf(await tools.call("edit", edit));
    assert.match((await tools.call("grep", { path: "project", query: mark })).text, /2\.txt/);
    await tools.call("undo", { checkpointId });
    assert.equal(project.text("src/2.txt"), files["src/2.txt"]);
    await shell.output(`mkdir ${mark} && seq 999 > ${mark}/made`);
    assert.match((await tools.call("glob", { path: "project", pattern: "made" })).text, /made/);
    await tools.call("delete_file", { path: `project/${mark}`, recursive: true });
    await tools.call("git_status", { repo: "project" });

    for (const pty of [false, true]) {
      const job = await shell.start("cat", { pty });
      await shell.type(job, `${mark}\n`, { waitMs: 0 });
      await shell.expect(job, mark);
      await shell.stop(job);
    }
    assert.equal((await shell.finish(await shell.start("seq 20000"))).meta.exitCode, 0);
  },
  async ({ http }) => {
    for (let n = 0; n < 5; n++) {
      const socket = await http.socket();
      socket.write(rawRequest(http, toolCall("read", READ), { Connection: "close" }));
      assert.match(await readToEnd(socket), /^HTTP\/1\.1 200 /);
    }
    (await http.socket()).end("POST /mcp HTTP/1.1\r\n");
    const headers = await http.handshake();
    assert.deepEqual((await http.send(request("ping"), { headers })).json.result, {});
    await http.send(undefined, { method: "DELETE", headers });
  },
  async ({ t, home }) => {
    const stdio = new Stdio(t, home);
    await stdio.handshake();
    assert.ok(!(await stdio.ask(toolCall("read", READ))).result.isError);
    assert.equal(await stdio.close(), 0);
  },
  async (started, mark) => {
    await approval(started, `${mark}-yes`, "approve");
    await approval(started, `${mark}-no`, "deny");
  },
  async ({ run }, text) => {
    for (let n = 0; n < 10; n++) assert.equal((await run.call("echo", { text })).text, text);
    await run.failure("refuse", { text });
  },
  async ({ port, owner }) => {
    const events = await port.open({}, { path: "/api/events" });
    await events.messages.next();
    for (const name of ["gateway.status", "approvals.list", "jobs.list", "undo.list", "mcp.list"]) {
      await owner(name);
    }
    await owner("audit.search", { limit: 50 });
    events.disconnect();
  },
];

/** Fills the tables whose size is no setting: conversations, sessions and closed approvals. */
async function fillTables(started) {
  const { t, home, http } = started;
  const stdio = new Stdio(t, home);
  await inParallel(17_000, 64, (n) =>
    stdio.ask(toolCall("get_file_info", READ, conversation(`early-${n}`))),
  );
  await stdio.close();
  await inParallel(210, 4, (n) => approval(started, `early-${n}`, "deny"));
  // The short run adds too few sessions to notice.
  await inParallel(SOAK_MS ? 8400 : 0, 4, async (n) => {
    const headers = { "Mcp-Session-Id": (await http.send(initialize())).headers["mcp-session-id"] };
    if (n % 2) await http.send(undefined, { method: "DELETE", headers });
  });
}

/** The least of each figure: what a round leaves for a moment is gone from some sample. */
function floorOf(samples) {
  const least = (name) => Math.min(...samples.map((sample) => sample[name]));
  return Object.fromEntries(Object.keys(SLACK).map((name) => [name, least(name)]));
}

test("memory, descriptors, threads and processes stay flat under steady load", {
  timeout: 240_000 + 2 * SOAK_MS,
}, async (t) => {
  const behind = await startBehind(t, onFreePort({ files, config }));
  const { home, project, gateway, tools } = behind;
  project.write({ ".gitignore": "*.journal\n" });
  await project.initRepository();
  const shell = new Shell(tools, project);
  const started = { t, ...behind, ...(await dashboardPort(t, home)), shell };
  const samples = [];
  async function round() {
    const begun = Date.now();
    await Promise.all(WORK.map((work) => work(started, `round-${samples.length}`)));
    if (SOAK_MS) await delay(REST * (Date.now() - begun));
    samples.push(usageOf(gateway.pid));
  }

  await fillTables(started);
  while (samples.length < WARM_UP_ROUNDS) await round();
  const end = Date.now() + SOAK_MS;
  while (samples.length < WARM_UP_ROUNDS + ROUNDS || Date.now() < end) await round();

  const measured = samples.slice(WARM_UP_ROUNDS);
  const quarter = Math.floor(measured.length / 4);
  const [first, last] = [measured.slice(0, quarter), measured.slice(-quarter)].map(floorOf);
  const middle = floorOf(measured.slice(2 * quarter, 3 * quarter));
  t.diagnostic(`${measured.length} rounds`);
  t.diagnostic(`first: ${JSON.stringify(first)}`);
  t.diagnostic(`third quarter: ${JSON.stringify(middle)}`);
  t.diagnostic(`last: ${JSON.stringify(last)}`);
  for (const [name, slack] of Object.entries(SLACK)) {
    const isFlat = () => Math.min(last[name], usageOf(gateway.pid)[name]) <= first[name] + slack;
    await until(`${name} are back from ${last[name]} to ${first[name]}`, isFlat);
  }
  await home.cli("audit", "verify");
});
