// Finding out how the gateway is: doctor, logs and /metrics.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { createInterface } from "node:readline";
import { Gateway } from "./support/gateway.mjs";
import { DESKHAND } from "./support/home.mjs";
import { Endpoint } from "./support/http.mjs";
import { Inbox } from "./support/inbox.mjs";
import { Machine } from "./support/machine.mjs";
import { modernRequest } from "./support/messages.mjs";
import { configure } from "./support/owner.mjs";
import { numbered } from "./support/results.mjs";
import { Shell } from "./support/shell.mjs";
import { defer, test } from "./support/test.mjs";
import { install, startMachine } from "./support/tunnels.mjs";

const LOG = ".deskhand/gateway.log";

const byName = ({ checks }) => Object.fromEntries(checks.map((check) => [check.name, check]));

/** The exit `code` of doctor, and each check by its name. */
async function examine(home) {
  const { code, stdout } = await home.attempt(["doctor", "--json"]);
  const report = JSON.parse(stdout);
  for (const { name, status, fix } of report.checks) assert.ok(status === "ok" || fix, name);
  return { code, ...byName(report) };
}

function assertCheck({ status, detail, fix }, expected, words) {
  assert.equal(status, expected, detail);
  assert.match(`${detail} ${fix}`, words);
}

test("doctor checks each part, and tells a caller the same as the owner", async (t) => {
  const { home, http, tools } = await startMachine(t);
  const { code, ...checks } = await examine(home);
  assert.equal(code, 0);
  const text = await home.cli("doctor");
  const asTool = byName((await tools.call("doctor")).data);
  for (const name of ["sandbox", "ports", "tunnel", "store", "programs", "agents", "errors"]) {
    assert.match(text, new RegExp(`^\\S ${name} `, "m"));
    assert.equal(asTool[name].status, checks[name].status, name);
  }
  assertCheck(checks.ports, "ok", new RegExp(http.url.port));
  assertCheck(checks.programs, "warning", /pdftotext.*apt install.*poppler-utils/);
  assertCheck(checks.agents, "warning", /codex is not installed/);
});

test("doctor works with no gateway, and finds a busy port and a missing git", async (t) => {
  const home = await Machine.create(t);
  assertCheck((await examine(home)).ports, "warning", /deskhand start/);
  const other = net.createServer().listen(0, "127.0.0.1");
  defer(t, () => other.close());
  await once(other, "listening");
  await configure(home, { "gateway.port": other.address().port, "security.sandbox": "off" });
  fs.rmSync(home.bin.path("git"));
  const { code, ports, programs, sandbox } = await examine(home);
  assert.equal(code, 1);
  assertCheck(ports, "problem", /another program.*gateway\.port/);
  assertCheck(programs, "problem", /apt install git/);
  assertCheck(sandbox, "warning", /security\.sandbox on/);
  assert.match(await home.cliFailure("doctor"), /ports, programs/);
  assert.equal(await home.gatewayPid(), undefined);
});

test("doctor tests the tunnel from outside", async (t) => {
  const { home } = await startMachine(t, { enabled: true });
  await home.tunnelIs("retrying");
  assertCheck((await examine(home)).tunnel, "problem", /Install Tailscale/);
  install(home, "tailscale");
  await home.cli("tunnel", "restart");
  assertCheck((await examine(home)).tunnel, "ok", /ts\.net\/mcp/);
  home.internet.isBroken = true;
  assertCheck((await examine(home)).tunnel, "problem", /502.*tunnel restart/);
});

test("doctor reports a server that failed, but not a caller's own mistake", async (t) => {
  const { home, tools } = await startMachine(t);
  await tools.failure("read", { path: "absent.txt" });
  assert.equal((await examine(home)).errors.status, "ok");
  await home.cli("mcp", "add", "broken", "--", "sh", "-c", "exit 3");
  await tools.failure("mcp_server_list_tools", { name: "broken" });
  const { errors } = await examine(home);
  assertCheck(errors, "warning", /SERVER_FAILED/);
  const id = /audit show (\w+)/.exec(errors.fix)[1];
  assert.match(await home.cli("audit", "show", id), /broken/);
});

test("doctor names a broken config.json, whether or not the gateway runs", async (t) => {
  const { home, gateway } = await startMachine(t);
  home.write({ ".deskhand/config.json": '{"security": {"mode": "strcit"}}' });
  assertCheck((await examine(home)).settings, "problem", /security\.mode/);
  await gateway.stop();
  const { code, stdout, stderr } = await home.attempt(["doctor"]);
  assert.equal(code, 1);
  assert.match(stdout + stderr, /config\.json.*security\.mode/s);
});

test("logs prints the last lines, across a rotation, with no escape left in them", async (t) => {
  const home = await Machine.create(t);
  assert.match(await home.cliFailure("logs"), /no log yet/);
  const lines = numbered(6, (n) => `line ${n}\n`);
  home.write({
    ".deskhand/gateway.1.log": lines.slice(0, 4).join(""),
    [LOG]: lines.slice(4).join(""),
  });
  for (const count of [0, 1, 3, 6, 100]) {
    const expected = lines.slice(Math.max(0, lines.length - count)).join("");
    assert.equal(await home.cli("logs", "-n", `${count}`), expected);
  }
  assert.match(await home.cliFailure("logs", "-n", "many"), /--lines/);
  home.write({ [LOG]: "\u001b[2Jwiped\n" });
  assert.ok(!(await home.cli("logs")).includes("\u001b"));
});

test("a full log is rotated, and logs -f goes on in the new one", async (t) => {
  const home = await Machine.create(t);
  const full = `${"an old line.....".repeat(63)}an old line....\n`.repeat(4096);
  home.write({ [LOG]: full });
  const child = spawn(DESKHAND, ["logs", "-f", "-n", "1"], { env: home.env });
  defer(t, () => child.kill());
  const lines = new Inbox();
  createInterface({ input: child.stdout })
    .on("line", (line) => lines.push(line))
    .on("close", () => lines.close());
  assert.match(await lines.next(), /an old line/);

  const gateway = await new Gateway(t, home).start();
  assert.match(await lines.next(), /has started/);
  await gateway.stop();
  await lines.next((line) => line.includes("has stopped"));
  assert.equal(home.bytes(".deskhand/gateway.1.log").length, full.length);
  assert.doesNotMatch(home.text(LOG), /an old line/);
});

async function metricsOf(t, home) {
  const { dashboardUrl } = await home.cliJson("status");
  const port = new Endpoint(t, dashboardUrl, home.text(".deskhand/dashboard-token").trim());
  return (headers) => port.send(undefined, { method: "GET", path: "/metrics", headers });
}

test("/metrics counts calls and jobs in Prometheus's format", async (t) => {
  const { home, http, tools } = await startMachine(t);
  await tools.call("read", { path: "project/a.txt" });
  await tools.call("read", { path: "project/a.txt" });
  await tools.failure("read", { path: "absent.txt" });
  await http.modern(modernRequest("tools/call", { name: "made_up", arguments: {} }));
  const shell = new Shell(tools, home.project);
  const job = await shell.start("echo ready; cat");
  await shell.expect(job, "ready");
  const { status, headers, text } = await (await metricsOf(t, home))();
  await shell.stop(job);
  assert.equal(status, 200);
  assert.match(headers["content-type"], /^text\/plain; version=0\.0\.4/);
  assert.doesNotMatch(text, /made_up|absent/);

  const samples = new Map();
  for (const line of text.trimEnd().split("\n")) {
    if (line.startsWith("#")) continue;
    const [, series, name, value] = /^((\w+)(?:\{(?:\w+="[^"]*",?)+\})?) ([\d.e+-]+)$/.exec(line);
    assert.ok(text.includes(`# TYPE ${name.replace(/_(bucket|sum|count)$/, "")} `), name);
    assert.ok(!samples.has(series), series);
    samples.set(series, Number(value));
  }
  const starting = (start) =>
    [...samples].filter(([key]) => key.startsWith(start)).map((x) => x[1]);
  assert.deepEqual(starting('deskhand_calls_total{tool="read"').sort(), [1, 2]);
  const buckets = starting('deskhand_call_duration_seconds_bucket{tool="read"');
  assert.deepEqual(
    buckets,
    buckets.toSorted((a, b) => a - b),
  );
  assert.equal(buckets.at(-1), 3);
  assert.equal(samples.get('deskhand_jobs{status="running"}'), 1);
  assert.equal(samples.get("deskhand_tunnel_up"), 0);
  assert.ok(samples.get("process_resident_memory_bytes") > 1 << 20);
});

test("/metrics is for the owner only", async (t) => {
  const { home, http } = await startMachine(t);
  const scrape = await metricsOf(t, home);
  assert.equal((await scrape({ Authorization: undefined })).status, 401);
  assert.equal((await scrape({ Authorization: `Bearer ${http.token}` })).status, 401);
  assert.equal((await scrape({ "X-Forwarded-For": "192.0.2.1" })).status, 403);
  assert.equal((await http.send(undefined, { method: "GET", path: "/metrics" })).status, 404);
  const { json } = await http.modern(modernRequest("tools/call", { name: "metrics" }));
  assert.match(json.error.message, /Unknown tool/);
});
