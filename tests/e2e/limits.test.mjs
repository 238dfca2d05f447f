// Input past the limits of docs/limits.md. The others are tested beside their features.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { browsing } from "./support/browser.mjs";
import { dashboardPort, STRICT } from "./support/dashboard.mjs";
import { readToEnd } from "./support/http.mjs";
import { heldCall, limit } from "./support/limits.mjs";
import { modernRequest, request } from "./support/messages.mjs";
import { RawClient } from "./support/oauth.mjs";
import { approving, asked, conversation } from "./support/owner.mjs";
import { assertError, numbered } from "./support/results.mjs";
import { Shell } from "./support/shell.mjs";
import { skillFiles } from "./support/skills.mjs";
import { Stdio } from "./support/stdio.mjs";
import { firstOf, MB, rawRequest, toolCall, watchPeak, writeSparse } from "./support/strain.mjs";
import { defer, inParallel, until } from "./support/test.mjs";

const FULL = { config: { tools: { profile: "full", features: { videoStudio: true } } } };
const ONE_JOB = { config: { jobs: { maxConcurrent: 1 } } };
const STRICT_MODE = { config: STRICT };
const BEHIND = { hasServer: true, megabytes: 192 };
const LONG = "x".repeat(200_001);

limit("a message of over a million values, and a batch of over 100", async ({ http }) => {
  const headers = await http.handshake("2025-03-26");
  const pings = (count) => numbered(count, () => request("ping"));
  assert.equal((await http.send(pings(100), { headers })).json.length, 100);
  assert.match((await http.send(pings(101), { headers })).json.error.message, /100 messages/);
  const { json } = await http.send(request("ping", { all: Array(1e6).fill(0) }), { headers });
  assert.match(json.error.message, /1000000 values/);
});

limit("long headers, a long body before sign-in, and many redirect URIs", async (started) => {
  const { t, http } = started;
  const socket = await http.socket();
  socket.write(http.head({ Padding: "x".repeat(33 << 10) }));
  assert.match(await readToEnd(socket), /^HTTP\/1\.1 431 .*header/s);
  const headers = { Authorization: undefined, "Transfer-Encoding": "chunked" };
  const long = await http.send("x".repeat(17 << 10), { path: "/oauth/register", headers });
  assert.deepEqual([long.status, /16384/.test(long.text)], [413, true]);
  const uri = (path) => `https://client.example/${path}`;
  for (const redirect_uris of [numbered(11, uri), [uri("x".repeat(2000))]]) {
    const { text } = await new RawClient(t, started).register({ redirect_uris });
    assert.match(text, /10 redirect_uris, of 2000 bytes/);
  }
});

limit("a connection beyond 4,096 that are all in use", { megabytes: 128 }, async ({ http }) => {
  async function listen() {
    const socket = await http.socket();
    socket.write(rawRequest(http, modernRequest("subscriptions/listen", { notifications: {} })));
    return [socket, String(await new Promise((r) => socket.once("data", r).once("close", r)))];
  }
  const held = [];
  await inParallel(4096, 50, async () => held.push((await listen())[0]));
  assert.match((await listen())[1], /^HTTP\/1\.1 503 .*connections/s);
  await Promise.all(held.map((socket) => once(socket.end().resume(), "close")));
});

limit("over 1,024 calls in flight in a conversation", { megabytes: 96 }, async (started) => {
  const { tools } = started;
  const { args, open } = await heldCall(started);
  const calls = numbered(1030, () => tools.attempt("shell_get_output", args, conversation("a")));
  for (const { data } of await firstOf(6, calls)) assertError(data.error, "BUSY", /1024 calls/);
  await tools.call("shell_list", {}, conversation("b"));
  open();
  assert.equal((await Promise.all(calls)).filter(({ isError }) => !isError).length, 1024);
});

limit("over 8,192 calls in flight in a family", { megabytes: 256 }, async (started) => {
  const { http, tools } = started;
  const { args, open } = await heldCall(started);
  const headers = await http.handshake("2025-03-26");
  const batches = numbered(83, (n) => {
    const params = { name: "shell_get_output", arguments: args, _meta: conversation(`${n}`) };
    return http.send(
      numbered(100, () => request("tools/call", params)),
      { headers },
    );
  });
  // A probe that gets in stays in flight too, so that it leaves no free place behind.
  const probes = [];
  const answers = [];
  await until("the family is full", () => {
    const probe = tools.attempt("shell_get_output", args, conversation(`probe-${probes.length}`));
    probes.push(probe.then((answer) => answers.push(answer)));
    return answers.length > 0;
  });
  assertError(answers[0].data.error, "BUSY", /in flight/);
  await tools.call("read", { path: "project/a.txt" });
  open();
  for (const { json } of await Promise.all(batches)) assert.equal(json.length, 100);
  await Promise.all(probes);
});

limit("calls beyond 256 on a stdio connection wait their turn", async (started) => {
  const { args, open } = await heldCall(started);
  const stdio = new Stdio(started.t, started.home);
  const hold = () => stdio.ask(toolCall("shell_get_output", args));
  const calls = numbered(255, hold);
  await stdio.ask(request("ping"));
  calls.push(hold(), stdio.ask(request("ping", {}, "late")));
  await started.tools.call("shell_list");
  open();
  for (const { result } of await Promise.all(calls)) assert.ok(!result.isError);
  assert.notEqual(stdio.messages.all[1].id, "late");
});

limit("grants beyond 256, and calls beyond 64 that wait for one", async ({ t, home, tools }) => {
  const { owner } = await dashboardPort(t, home);
  const wish = (n) => ["approval_request", { action: "read", path: `.aws/${n}` }];
  home.write(Object.fromEntries(numbered(257, (n) => [`.aws/${n}`, "dummy\n"])));
  for (let n = 1; n <= 257; n++) {
    const { approvalId: id, requirement } = await asked(tools, ...wish(n));
    const repeats = numbered(n === 1 ? 70 : 1, () => tools.attempt(...wish(n)));
    const turnedBack = n === 1 ? await firstOf(6, repeats) : [];
    for (const { data } of turnedBack) assert.equal(data.approvalRequired.approvalId, id);
    if (requirement === "double") await owner("approvals.approve", { id });
    await owner("approvals.approve", { id });
    await Promise.all(repeats);
  }
  assertError(await tools.failure("read", { path: ".aws/1" }), "PATH_DENIED");
  for (const path of [".aws/2", ".aws/257"]) await tools.call("read", { path });
});

limit("large files, pictures and patches", async ({ home, project, tools }) => {
  writeSparse(project, "large.txt", "text\n".repeat(9999), 64 * MB + 1);
  writeSparse(
    project,
    "wide.txt",
    Buffer.from("\uFEFFtext\n".repeat(9999), "utf16le"),
    64 * MB + 1,
  );
  writeSparse(project, "large.png", Buffer.from("89504e470d0a1a0a", "hex"), 8 * MB + 1);
  const edit = { path: "project/large.txt", oldString: "text", newString: "" };
  const refused = async (cause, ...call) =>
    assertError(await tools.failure(...call), "FILE_TOO_LARGE", cause);
  await refused(/maxFileSizeBytes/, "edit", edit);
  await refused(/maxFileSizeBytes/, "read", { path: "project/wide.txt" });
  await refused(/8388608/, "read", { path: "project/large.png" });
  await home.cli("config", "set", "security.maxFileSizeBytes", `${1024 * MB}`);
  writeSparse(project, "large.txt", "text\n", 512 * MB + 1);
  const patch = "*** Begin Patch\n*** Delete File: large.txt\n*** End Patch\n";
  await refused(/512 MB/, "apply_patch", { cwd: "project", patch });
});

limit("an edit that would make a file larger than can be edited", async ({ project, tools }) => {
  project.write({ b: "a\n".repeat(1000) });
  const edit = { path: "project/b", oldString: "a", newString: LONG, replaceAll: true };
  assertError(await tools.failure("edit", edit), "FILE_TOO_LARGE", /maxFileSizeBytes/);
  assert.equal(project.bytes("b").length, 2000);
});

limit("a long path, and a chain of over 40 links", async ({ project, tools }) => {
  project.link(Object.fromEntries(numbered(41, (n) => [n, n > 1 ? `${n - 1}` : "a.txt"])));
  assert.match((await tools.call("read", { path: "project/40" })).text, /alpha/);
  assert.match((await tools.failure("read", { path: "project/41" })).message, /symbolic links/);
  assert.match((await tools.failure("read", { path: "a/".repeat(2100) })).message, /long/);
});

limit("removing a tree that is over 1,000 folders deep", async ({ t, project, tools }) => {
  const bottom = project.path("d/".repeat(1002));
  fs.mkdirSync(bottom, { recursive: true });
  defer(t, () => execFileSync("rm", ["-r", project.path("d")]));
  const { message } = await tools.failure("delete_file", { path: "project/d", recursive: true });
  assert.match(message, /1,?000 /);
});

limit("long or deeply nested arguments", FULL, async ({ home, tools }) => {
  const glob = (pattern) => ["glob", { path: "project", pattern }];
  const video = (scenes) => ["video_studio_project", { title: "A", scenes }];
  for (const [cause, ...call] of [
    [/4096/, ...glob("x".repeat(4097))],
    [/512 alternatives/, ...glob("{a,b}".repeat(40))],
    [/131000/, "bash", { command: `: ${LONG}` }],
    [/64/, "bash", { command: `${"$(".repeat(30_000)}true${")".repeat(30_000)}` }],
    [/64/, "bash", { command: `${"env ".repeat(30_000)}true` }],
    [/200000/, "autopilot", { task: LONG, cwd: "project" }],
    [/60/, ...video(numbered(61, () => ({ text: "A" })))],
    [/2000/, ...video([{ text: "x".repeat(2001) }])],
  ]) {
    assert.match((await tools.failure(...call)).message, cause);
  }
  assert.match((await home.attempt(["secrets", "set", "A"], { input: LONG })).stderr, /65536/);
});

limit("input for a job that has over 1 MB unread", async (started) => {
  const { args, open } = await heldCall(started);
  const typed = { processId: args.processId, input: "x".repeat(65_536), waitMs: 0 };
  const type = async () => (await started.tools.attempt("shell_write_input", typed)).data?.error;
  assertError(await until("input is refused", type), "BUSY", /not read/);
  open();
  await started.shell.finish(args.processId);
});

limit("over 512 queued jobs", ONE_JOB, async (started) => {
  const { shell, tools } = started;
  const { args } = await heldCall(started);
  const queued = [];
  await inParallel(512, 16, async () => queued.push(await shell.start("true")));
  const error = await tools.failure("shell_run_background", { command: "true" });
  await inParallel(512, 16, (n) => shell.stop(queued[n]));
  await shell.stop(args.processId);
  assertError(error, "QUEUE_FULL", /512 jobs/);
});

limit("too many entries in the home folder for the sandbox", async ({ home, shell }) => {
  const names = numbered(3000, (n) => `file-${n}`);
  home.write(Object.fromEntries(names.map((name) => [name, ""])));
  assert.match((await shell.refusal("true")).message, /2,900 entries/);
  for (const name of names) fs.rmSync(home.path(name));
  assert.equal(await shell.output("echo ran"), "ran\n");
});

limit(
  "over 512 connections through the sandbox's proxy",
  STRICT_MODE,
  async ({ home, tools, project }) => {
    const open = `exec {fd}<>/dev/tcp/127.0.0.1/\${HTTP_PROXY##*:}`;
    const shell = new Shell(approving(home, tools), project);
    const command = `ulimit -Sn 1024; for n in $(seq 513); do ${open}; done; cat <&$fd`;
    assert.match(await shell.output(command), /^HTTP\/1\.1 503 .*connections/s);
  },
);

limit("a command in over 4 projects names what undo leaves out", async ({ home, tools }) => {
  const folders = numbered(5, (n) => home.folder(`work/part-${n}`));
  for (const folder of folders) await folder.initRepository();
  const command = folders.map(({ root }) => `cd ${root} && touch made`).join("; ");
  const { text } = await tools.call("bash", { command, cwd: folders[0].root });
  assert.match(text, /Undo does not.*part-5/);
});

const HUGE_MESSAGE = `printf 'Content-Length: ${61 * MB}\\r\\n\\r\\n'; exec cat > /dev/null`;
const toy = { name: "toy", command: ["sh", "-c", HUGE_MESSAGE], languages: { ".txt": "toy" } };
const TOY = { config: { languageServers: [toy] } };

limit("a language server's message of over 60 MB", TOY, async ({ tools }) => {
  const error = await tools.failure("lsp_diagnostics", { path: "project/a.txt" });
  assertError(error, "LANGUAGE_SERVER", /60 MB/);
});

limit("over 1,024 calls in flight at another server", BEHIND, async ({ run, server }) => {
  const calls = numbered(1030, (n) => run.attempt("hold", { n }, conversation(`${n}`)));
  for (const { data } of await firstOf(6, calls)) assertError(data.error, "BUSY", /1024 calls/);
  await server.called("hold", 1024);
  for (const release of server.fixture.held) release();
  assert.equal((await Promise.all(calls)).filter(({ text }) => text === "done").length, 1024);
});

limit(
  "another server's endless list of tools is cut at 8 MB",
  BEHIND,
  async ({ tools, server }) => {
    server.intercept = (_, reply, { id, method }) => {
      if (method !== "tools/list") return false;
      const tool = { name: `t${id}`, description: LONG, inputSchema: { type: "object" } };
      const body = { jsonrpc: "2.0", id, result: { tools: [tool], nextCursor: `${id}` } };
      return reply.setHeader("Content-Type", "application/json").end(JSON.stringify(body));
    };
    const { text } = await tools.call("mcp_server_list_tools", { name: "s" });
    const bytes = text.match(/^t\d+:/gm).length * LONG.length;
    assert.ok(bytes > 7 * MB && bytes < 9 * MB, `${bytes} bytes of tools were kept`);
  },
);

browsing("over 24 frames in an outline", {}, async (_, { gateway, visitor }) => {
  const assertPeakUnder = watchPeak(gateway.pid);
  const frames = numbered(25, () => `<iframe srcdoc="Inside"></iframe>`);
  const outline = await visitor.show(frames.join(""));
  const counts = [/Inside/g, /frame is not shown/g].map((words) => outline.match(words)?.length);
  assert.deepEqual(counts, [24, 1]);
  assert.match(await visitor.show("Next"), /Next/);
  assertPeakUnder(48 * MB);
});

limit("a skill of over 64 MB, or of over 10,000 files", async ({ home }) => {
  const folder = home.folder(".deskhand/skills/big");
  const enable = () => home.cliFailure("skills", "enable", "big", "--yes");
  folder.write(skillFiles("big", "return 1;"));
  writeSparse(folder, "data", "", 64 * MB + 1);
  assert.match(await enable(), /64 MB/);
  folder.write({ data: "" });
  for (let n = 0; n < 10_000; n++) fs.linkSync(folder.path("data"), folder.path(`${n}`));
  assert.match(await enable(), /10000 files/);
});
