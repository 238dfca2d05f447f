// Single-workspace mode as a drop-in for GPT Web Agent: its flags, file tools and HTTP endpoint.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { Home } from "./support/home.mjs";
import { initialize } from "./support/messages.mjs";
import { test } from "./support/test.mjs";
import { openWorkspace, runCommand, serveWorkspace } from "./support/workspace.mjs";

const READING = ["list_files", "list_tasks", "read_file", "search_text", "workspace_info"];
const WRITING = ["import_image", "patch_file", "save_task", "write_file"];
const RUNNING = [
  "cancel_command",
  "get_command",
  "list_commands",
  "read_command_output",
  "start_command",
];

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

for (const over of ["stdio", "http"]) {
  test(`a wrong function is written, seen to fail and fixed, over ${over}`, async (t) => {
    const home = new Home(t);
    const { tools } = await openWorkspace(t, home, ["--allow-host-exec"], { over });
    const write = async (path, content, expectedSha256 = null) =>
      (await tools.call("write_file", { path, content, expectedSha256 })).data;
    const wrong = "module.exports = (a, b) => a - b;\n";
    await write("src/sum.cjs", wrong);
    await write("check.cjs", 'require("assert").equal(require("./src/sum.cjs")(2, 3), 5);\n');
    const failed = await runCommand(tools, "node check.cjs");
    assert.deepEqual([failed.status, failed.exitCode], ["failed", 1]);
    assert.match(failed.stderr, /AssertionError/);

    const path = "src/sum.cjs";
    const { data: read } = await tools.call("read_file", { path });
    assert.deepEqual(read, { path, content: wrong, sha256: sha256(wrong), bytes: wrong.length });
    const right = wrong.replace("-", "+");
    const written = await write(path, right, read.sha256);
    assert.deepEqual(written, { path, sha256: sha256(right), bytes: right.length });
    const passed = await runCommand(tools, "node check.cjs");
    assert.deepEqual([passed.status, passed.exitCode], ["succeeded", 0]);

    const task = { id: "sum", title: "Sum", status: "completed", notes: "", expectedRevision: 0 };
    const { data: saved } = await tools.call("save_task", task);
    assert.deepEqual((await tools.call("list_tasks")).data.tasks, [saved]);
    assert.deepEqual(home.project.names(), ["check.cjs", "src"]);
  });
}

for (const [flags, names] of [
  [["--read-only"], READING],
  [[], [...READING, ...WRITING]],
  [["--allow-host-exec"], [...READING, ...WRITING, ...RUNNING]],
]) {
  test(`${flags[0] ?? "no flag"} gives ${names.length} tools`, async (t) => {
    const home = new Home(t);
    const { tools, listed } = await openWorkspace(t, home, flags);
    assert.deepEqual(listed.map(({ name }) => name).sort(), [...names].sort());
    for (const { name, annotations } of listed) {
      if (!RUNNING.includes(name)) assert.equal(annotations.readOnlyHint, READING.includes(name));
    }
    const { data } = await tools.call("workspace_info");
    assert.deepEqual(data, {
      ...data,
      readOnly: names === READING,
      hostExecution: names.includes("start_command"),
      codexEnabled: false,
      textFileLimitBytes: 1048576,
      commandOutputLimitBytes: 131072,
      maxCommandSeconds: 600,
    });
    const write = { path: "a", content: "a", expectedSha256: null };
    await tools.attempt("write_file", write).catch(() => {}); // An unlisted tool may be a protocol error.
    assert.equal(home.project.has("a"), names !== READING);
  });
}

test("wrong flags are refused by name", async (t) => {
  const home = new Home(t);
  const root = ["--root", home.project.root];
  for (const [flags, cause] of [
    [[], /--root/],
    [["--root", home.path("absent")], /absent/],
    [[...root, "--read-only", "--allow-host-exec"], /--read-only/],
    [[...root, "--transport", "pigeon"], /--transport/],
    [[...root, "--max-concurrent", "17"], /--max-concurrent/],
    [[...root, "--max-seconds", "0"], /--max-seconds/],
    [[...root, "--max-file-bytes", "1023"], /--max-file-bytes/],
  ]) {
    assert.match(await home.cliFailure("workspace", ...flags), cause);
  }
});

test("paths follow the file rules", async (t) => {
  const denied = [".git/config", ".ENV", "a/.env.local", ".npmrc", ".ssh/id", "b.pem", "c.KEY"];
  const files = { "plain/a": "needle", twin: "needle", binary: Buffer.from([0xff, 0, 1]) };
  const home = new Home(t, { files: { ...files, large: "a".repeat(1025) } });
  const { project } = home;
  for (const name of denied) project.write({ [name]: "needle" });
  fs.symlinkSync("plain/a", project.path("link"));
  fs.symlinkSync("plain", project.path("folder-link"));
  fs.linkSync(project.path("twin"), project.path("hard"));
  const { tools } = await openWorkspace(t, home, ["--max-file-bytes", "1024"]);
  for (const [code, paths] of Object.entries({
    INVALID_PATH: ["../.gitconfig", "plain/../plain/a", project.path("plain/a"), "a\\b", "a\0b"],
    PATH_DENIED: denied,
    SYMLINK_DENIED: ["link", "folder-link/a"],
    HARDLINK_DENIED: ["hard"],
  })) {
    for (const path of paths) {
      const write = { path, content: "x", expectedSha256: sha256("needle") };
      assert.equal((await tools.failure("read_file", { path })).code, code, path);
      assert.equal((await tools.failure("write_file", write)).code, code, path);
    }
  }
  assert.equal((await tools.failure("read_file", { path: "binary" })).code, "NOT_TEXT");
  assert.equal((await tools.failure("read_file", { path: "large" })).code, "FILE_TOO_LARGE");
  const { data } = await tools.call("search_text", { query: "needle" });
  assert.deepEqual(data.hits, [{ path: "plain/a", line: 1, text: "needle" }]);
});

test("listing and searching are literal and bounded", async (t) => {
  const files = { "a.txt": "axb\na.b\n", "src/b.txt": "a.b\n", "node_modules/c.txt": "a.b\n" };
  const { tools } = await openWorkspace(t, new Home(t, { files }));
  const data = async (name, args) => (await tools.call(name, args)).data;
  assert.deepEqual(await data("list_files", { directory: "src" }), {
    entries: [{ name: "b.txt", type: "file" }],
    truncated: false,
  });
  const listing = await data("list_files", { limit: 2 });
  assert.deepEqual([listing.entries.length, listing.truncated], [2, true]);
  const all = await data("search_text", { query: "a.b" });
  assert.deepEqual(all.hits.map(({ path, line }) => `${path}:${line}`).sort(), [
    "a.txt:2",
    "src/b.txt:1",
  ]);
  assert.deepEqual([all.truncated, all.skipped, all.skippedCount], [false, [], 0]);
  const one = await data("search_text", { query: "a.b", limit: 1 });
  assert.deepEqual([one.hits.length, one.truncated], [1, true]);
});

test("writes and patches are checked against the file's hash", async (t) => {
  const content = "one two two three\n";
  const home = new Home(t, { files: { "run.sh": content } });
  const { project } = home;
  fs.chmodSync(project.path("run.sh"), 0o755);
  const { tools } = await openWorkspace(t, home);
  const path = "run.sh";
  const patch = (texts, expectedSha256 = sha256(content)) => {
    const edits = texts.map((oldText) => ({ oldText, newText: oldText.toUpperCase() }));
    return ["patch_file", { path, expectedSha256, edits }];
  };
  for (const [code, call] of [
    ["CONFLICT", ["write_file", { path, content: "", expectedSha256: null }]],
    ["CONFLICT", ["write_file", { path, content: "", expectedSha256: sha256("stale") }]],
    ["CONFLICT", patch(["one"], sha256("stale"))],
    ["PATCH_MATCH", patch(["one", "four"])],
    ["PATCH_MATCH", patch(["two"])],
    ["PATCH_OVERLAP", patch(["one t", "ne"])],
  ]) {
    assert.equal((await tools.failure(...call)).code, code, JSON.stringify(call));
  }
  const { data } = await tools.call(...patch(["three", "one"]));
  assert.equal(project.text(path), "ONE two two THREE\n");
  assert.equal(data.sha256, sha256(project.text(path)));
  await tools.call("write_file", { path: "new", content: "", expectedSha256: null });
  assert.deepEqual([project.mode(path), project.mode("new")], [0o755, 0o600]);
});

test("the HTTP endpoint wants its token, and refuses browsers and other hosts", async (t) => {
  const home = new Home(t);
  const { http } = await serveWorkspace(t, home, ["--max-file-bytes", "1024"]);
  const anonymous = { Authorization: undefined };
  for (const [status, options, body = initialize()] of [
    [200, {}],
    [200, { method: "GET", path: "/health", headers: anonymous }, ""],
    [401, { headers: anonymous }],
    [401, { headers: { Authorization: `Bearer ${await home.token()}` } }],
    [403, { headers: { Origin: http.url.origin } }],
    [403, { headers: { Host: `rebound.invalid:${http.url.port}` } }],
    [404, { path: "/other" }],
    [405, { method: "PUT" }],
    [415, { headers: { "Content-Type": "text/plain" } }],
    [400, {}, "{"],
    [413, {}, " ".repeat(6 * 1024 + 65537)],
  ]) {
    assert.equal((await http.send(body, options)).status, status, JSON.stringify(options));
  }
});

test("--no-auth takes calls without a token", async (t) => {
  const { http } = await serveWorkspace(t, new Home(t), ["--no-auth"]);
  const reply = await http.send(initialize(), { headers: { Authorization: undefined } });
  assert.equal(reply.status, 200);
});

test("state is kept for each root", async (t) => {
  const home = new Home(t);
  const first = await openWorkspace(t, home);
  const task = { id: "a", title: "A", status: "planned", notes: "", expectedRevision: 0 };
  const { data } = await first.tools.call("save_task", task);
  const other = await openWorkspace(t, home, [], { root: home.folder("other") });
  assert.deepEqual((await other.tools.call("list_tasks")).data.tasks, []);
  await first.close();
  const again = await openWorkspace(t, home);
  assert.deepEqual((await again.tools.call("list_tasks")).data.tasks, [data]);
});
