// Clients that hog the gateway, a full disk and exhausted descriptors.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { onFreePort } from "./support/dashboard.mjs";
import { startGateway } from "./support/gateway.mjs";
import { request, textOf } from "./support/messages.mjs";
import { configure, connect, storeSecret } from "./support/owner.mjs";
import { assertError, numbered } from "./support/results.mjs";
import { Stdio } from "./support/stdio.mjs";
import { descriptorLimit, MB, rawRequest, toolCall, watchPeak } from "./support/strain.mjs";
import { inParallel, test, until } from "./support/test.mjs";
import { checkpointOf, fieldsOf } from "./support/undo.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

const MAX_CONNECTIONS = 4096;
const SECRET = "dummy-0123456789";
const files = { "a.txt": "alpha\n", "large.txt": `${"x".repeat(99)}\n`.repeat(600) };
const READ = { path: "project/a.txt" };
const READ_LARGE = { path: "project/large.txt" };

let served = 0;

/** A newcomer on each transport gets its work done. */
async function assertServed(t, home) {
  const { tools } = await connect(t, home);
  const name = `served-${++served}`;
  await tools.call("write", { path: `project/${name}`, content: name });
  const { result } = await new Stdio(t, home).ask(
    toolCall("bash", { command: `cat ${name}`, cwd: "project" }),
  );
  assert.ok(textOf(result).startsWith(name), textOf(result));
}

for (const [kind, stall] of Object.entries({
  "say nothing": () => {},
  "stop within their headers": (socket, whole) => socket.write(whole.slice(0, 30)),
  async "stop before their body"(socket, whole) {
    socket.write(whole.split(/(?<=\r\n\r\n)/)[0]);
    await new Promise((resolve) => socket.once("data", resolve).once("close", resolve));
  },
})) {
  test(`clients that ${kind} cannot take every connection`, async (t) => {
    const { home, gateway, http } = await startGateway(t, onFreePort());
    const assertPeakUnder = watchPeak(gateway.pid);
    const whole = rawRequest(http, toolCall("read", READ), { Expect: "100-continue" });
    await inParallel(MAX_CONNECTIONS + 50, 50, async () => stall(await http.socket(), whole));
    await assertServed(t, home);
    assertPeakUnder(400 * MB);
  });
}

test("a client that sends a few bytes at a time is answered, as are others meanwhile", async (t) => {
  const { http, tools } = await startGateway(t, { files });
  const socket = (await http.socket()).setNoDelay();
  const reply = once(socket, "data");
  for (const piece of rawRequest(http, toolCall("read", READ)).match(/.{1,15}/gs)) {
    socket.write(piece);
    assert.match((await tools.call("read", READ)).text, /alpha/);
  }
  assert.match(String(await reply), /^HTTP\/1\.1 200 .*alpha/s);
});

test("replies do not pile up in memory for clients that do not read", async (t) => {
  const { home, gateway, http } = await startGateway(t, { files });
  const assertPeakUnder = watchPeak(gateway.pid);
  const socket = await http.socket();
  socket.write(rawRequest(http, toolCall("read", READ_LARGE)).repeat(10_000));
  const stdio = new Stdio(t, home);
  await stdio.handshake();
  stdio.child.stdout.pause();
  for (let i = 0; i < 10_000; i++) stdio.send(toolCall("read", READ_LARGE));
  await until("replies back up", () => stdio.child.stdout.readableLength && socket.readableLength);
  await assertServed(t, home);
  assertPeakUnder(128 * MB); // They have asked for 1.2 GB.
});

/** Sends `bytes` again and again, as fast as they are taken. Resolves once answers come back. */
function flood(input, output, bytes) {
  const pour = () => input.write(bytes, (error) => error || setImmediate(pour));
  pour();
  return once(output, "data");
}

test("floods of calls and of noise leave room for others", async (t) => {
  const { home, gateway, http, tools } = await startGateway(t, { files });
  const assertPeakUnder = watchPeak(gateway.pid);
  const lines = [toolCall("read", READ), request("unheard_of"), { jsonrpc: "2.0", method: "no" }];
  const floods = [...lines.map((it) => JSON.stringify(it)), "not JSON"].map((line) => {
    const { child } = new Stdio(t, home);
    child.stdout.removeAllListeners("data");
    return flood(child.stdin, child.stdout, `${`${line}\n`.repeat(200)}?\n`);
  });
  for (let i = 0; i < 8; i++) {
    const socket = await http.socket();
    floods.push(flood(socket, socket, rawRequest(http, toolCall("read", READ)).repeat(200)));
  }
  await Promise.all(floods);
  await assertServed(t, home);
  for (let i = 0; i < 10; i++) assert.match((await tools.call("read", READ)).text, /alpha/);
  assertPeakUnder(128 * MB);
});

/** A gateway with a small disk at `folder`, which `fill` fills and `free` frees again. */
async function startOnSmallDisk(t, folder, setup) {
  const home = new WrappedHome(t);
  const mount = `mount -t tmpfs -o size=16m,mode=700 tmpfs ~/${folder} && ${setup}`;
  const inside = await home.enterNamespace(t, mount);
  if (!inside) return;
  await configure(home, { "gateway.port": 0, "dashboard.port": 0 });
  return {
    ...(await home.start(t)),
    home,
    inside: async (command) => (await inside(command)).stdout,
    fill: async () =>
      assert.match((await inside(`cat /dev/zero > ~/${folder}/filler`)).stderr, /No space/),
    free: () => inside(`rm ~/${folder}/filler`),
  };
}

test("on a project's full disk each change fails whole, and works once there is room", async (t) => {
  const setup = "cd ~/project && for n in a b c d e; do seq 9 > $n; done && ln b twin && cd";
  const disk = await startOnSmallDisk(t, "project", `${setup} && seq 30000 > project/gone`);
  if (!disk) return;
  const { home, tools, shell, inside } = disk;
  const long = "long".repeat(20_000);
  const patch = `*** Begin Patch\n*** Delete File: d\n*** Update File: e\n@@\n-5\n+${long}\n*** End Patch\n`;
  home.write({ "source.txt": long });
  const removal = await tools.call("delete_file", { path: "project/gone" });
  const changes = [
    ["write", { path: "project/new", content: long }],
    ["write", { path: "project/a", content: long, overwrite: true }],
    ["edit", { path: "project/b", oldString: "5", newString: long }],
    ["apply_patch", { cwd: "project", patch }],
    ["copy_file", { from: "source.txt", to: "project/c", overwrite: true }],
    ["move_file", { from: "source.txt", to: "project/moved" }],
    ["undo", { checkpointId: checkpointOf(removal) }],
  ];
  await disk.fill();
  const state = () => inside("cd; ls -A project; cksum source.txt project/*");
  const before = await state();

  for (const [name, args] of changes) {
    assertError(await tools.failure(name, args), "DISK_FULL", /space/);
    assert.equal(await state(), before, `${name} left a change`);
  }
  assert.match((await shell.attempt("seq 30000 >> filler")).text, /No space/);
  assert.match((await tools.call("read", { path: "project/a" })).text, /9/);

  await disk.free();
  for (const [name, args] of changes) await tools.call(name, args);
  assert.equal(await inside("cd ~/project; cat new a c moved"), long.repeat(4));
  assert.equal(await inside("cd ~/project; cmp b twin && tail -1 gone"), "30000\n");
});

test("on the gateway's full disk, settings, secrets and undo history are kept", async (t) => {
  const disk = await startOnSmallDisk(t, ".deskhand", "true");
  if (!disk) return;
  const { home, tools, shell } = disk;
  home.project.write({ "a.txt": "one\n" });
  await storeSecret(home, "OLD", SECRET);
  const edit = await tools.call("edit", { ...READ, oldString: "one", newString: "two" });
  const [pid, token] = [await home.gatewayPid(), await home.token()];
  const settings = await disk.inside("cat ~/.deskhand/config.json");
  await disk.fill();

  assert.match(await home.cliFailure("config", "set", "jobs.keepCount", "7"), /space/);
  assert.match(await home.cliFailure("token", "rotate"), /space/);
  // A small record may still fit in a block that the journal has, so this may be accepted.
  const large = await home.attempt(["secrets", "set", "NEW"], { input: SECRET.repeat(4000) });
  assert.ok(large.code === 0 || /space/.test(large.stderr), large.stderr);
  assert.equal(await home.gatewayPid(), pid);

  await disk.free();
  assert.equal(await disk.inside("cat ~/.deskhand/config.json"), settings);
  assert.equal(await home.token(), token);
  assert.equal(/NEW/.test(await home.cli("secrets", "list")), large.code === 0);
  assert.match(await shell.output(`echo ${SECRET}`), /^\[REDACTED/);
  await tools.call("undo", { checkpointId: checkpointOf(edit) });
  assert.equal(home.project.text("a.txt"), "one\n");
  await home.cli("audit", "verify");
});

test("a file is not given up when there is no room for undo's copy of it", async (t) => {
  const disk = await startOnSmallDisk(t, ".deskhand", "true");
  if (!disk) return;
  const { home, tools } = disk;
  const content = randomBytes(MB).toString("hex");
  home.project.write({ "a.txt": content });
  await disk.fill();
  await disk.inside("truncate --size=-512K ~/.deskhand/filler");
  assertError(await tools.failure("delete_file", READ), "DISK_FULL", /space/);
  const overwrite = { ...READ, content: "", overwrite: true };
  assertError(await tools.failure("write", overwrite), "DISK_FULL", /space/);
  assert.match((await disk.shell.attempt("touch new")).text, /disk is full/);
  await disk.free();
  const checkpointId = checkpointOf(await tools.call("delete_file", READ));
  await tools.call("undo", { checkpointId });
  assert.ok(home.project.text("a.txt") === content);
});

/** Each kind of call, as `[tool, arguments, what its text must show]`, for the folder `cwd`. */
const callsIn = (cwd) => [
  ["read", { path: `${cwd}/a.txt` }, /alpha/],
  ["list_files", { path: cwd, depth: 3 }, /b\.txt|could not be read/],
  ["grep", { path: cwd, query: "beta" }, /b\.txt:1:beta|could not be read/],
  ["glob", { path: cwd, pattern: "b.*" }, /b\.txt/],
  ["edit", { path: `${cwd}/a.txt`, oldString: "one", newString: "two" }, /\+two/],
  ["bash", { cwd, command: "echo more >> src/deep/b.txt; cat .env" }, /^KEY_PASSWORD=\[REDACTED/],
  ["git_status", { repo: cwd }, /main/],
];

test("however few descriptors are left, a call is right or says why it failed", async (t) => {
  const { home, gateway, http, tools } = await startGateway(t, onFreePort());
  const limit = descriptorLimit(t, gateway);
  await tools.call("bash", { command: "true" });
  const wrong = [];
  let failures = 0;
  for (const spare of [-2, -1, 0, 1, 2, 3, 4, 5, 6, 10]) {
    const folder = home.project.folder(`with-${spare}`);
    const env = `KEY_PASSWORD=dummy-${spare}-0123456789\n`;
    const original = { "a.txt": "alpha\none\n", "src/deep/b.txt": "beta\n", ".env": env };
    folder.write(original);
    await folder.initRepository();
    // Idle connections take up the gaps among the gateway's descriptors.
    await inParallel(12, 12, async () => {
      const socket = await http.socket();
      socket.write(rawRequest(http, toolCall("workspace_info", {})));
      await once(socket, "data");
    });
    const changes = [];
    const check = ([name, , shown], result, when) => {
      if (result.isError || !shown.test(result.text)) wrong.push(`${name} ${when}: ${result.text}`);
      else if (["edit", "bash"].includes(name)) changes.unshift(result);
    };
    for (const call of callsIn(folder.root)) {
      const before = folder.snapshot();
      limit.leave(spare);
      const result = await tools.attempt(call[0], call[1]);
      limit.restore();
      if (result.isError && /open files|descriptors/.test(result.text)) {
        failures++;
        assert.deepEqual(folder.snapshot(), before, `${call[0]} failed, but changed a file`);
        check(call, await tools.attempt(call[0], call[1]), `after having ${spare}`);
      } else check(call, result, `with ${spare}`);
    }
    // A change that undo does not cover must say so.
    const covered = changes.filter(({ text }) => !/Undo does not/.test(text));
    for (const change of covered) {
      const { checkpointId } = fieldsOf(change);
      const undone = await tools.attempt("undo", { checkpointId });
      if (undone.isError) wrong.push(`undo with ${spare} of ${change.text}: ${undone.text}`);
    }
    if (covered.length === 2 && wrong.length === 0) assert.deepEqual(folder.snapshot(), original);
  }
  assert.deepEqual(wrong, []);
  assert.ok(failures > 0, "the descriptors never ran out");
  await home.cli("audit", "verify");
});

test("a rule that is added while descriptors have run out is not missed", async (t) => {
  const { home, gateway, tools } = await startGateway(t, { files });
  const limit = descriptorLimit(t, gateway);
  await tools.call("read", READ);
  limit.exhaust();
  const settings = { gateway: { port: 0 }, security: { hiddenPaths: ["~/project/a.txt"] } };
  home.write({ ".deskhand/config.json": JSON.stringify(settings) });
  await tools.failure("read", READ);
  limit.restore();
  assertError(await tools.failure("read", READ), "PATH_DENIED");
});

test("callers and jobs that meet exhausted descriptors go on once some are free", async (t) => {
  const { home, project, gateway, http, tools } = await startGateway(t, { files });
  const limit = descriptorLimit(t, gateway);
  const gate = project.gate(t);
  const command = `echo ready; ${gate.wait}; echo last words; touch ended; exit 6`;
  const { meta } = await tools.call("shell_run_background", { command, cwd: "project" });
  const job = { processId: meta.processId, waitMs: 30_000 };
  await tools.call("shell_get_output", { ...job, pattern: "ready" });

  limit.exhaust();
  const sockets = await Promise.all(numbered(20, () => http.socket()));
  const replies = sockets.map((socket) => once(socket, "data"));
  for (const socket of sockets) socket.write(rawRequest(http, toolCall("workspace_info", {})));
  gate.open();
  await until("the job has ended", () => project.has("ended"));
  limit.restore();

  for (const reply of await Promise.all(replies)) assert.match(String(reply), /^HTTP\/1\.1 200 /);
  const ended = await tools.call("shell_get_output", { ...job, waitFor: "exit" });
  assert.deepEqual([ended.meta.exitCode, ended.text.split("\n")[1]], [6, "last words"]);
  await assertServed(t, home);
});
