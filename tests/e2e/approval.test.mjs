// Approvals: when one is needed, what it covers, and how long it lasts.
import assert from "node:assert/strict";
import { startGateway } from "./support/gateway.mjs";
import { approve, asked, configure, connect, conversation, storeSecret } from "./support/owner.mjs";
import { outputOf, Shell } from "./support/shell.mjs";
import { test, until } from "./support/test.mjs";

const APPEND = { command: "echo x >> log", cwd: "project" };
const [CHAT, OTHER_CHAT] = [conversation("one"), conversation("two")];

function startStrict(t, security, options) {
  const config = {
    security: { mode: "strict", allowedDirectories: ["~/project"], ...security },
    tools: { profile: "full" },
  };
  return startGateway(t, { config, ...options });
}

async function requestOf(home, { approvalId }) {
  return (await home.cliJson("approvals", "list")).find(({ id }) => id === approvalId);
}

/** Asks for a grant, has it approved and takes it up. */
async function grant(home, tools, what) {
  const args = { action: "the task needs it", ...what };
  await approve(home, await asked(tools, "approval_request", args, CHAT));
  assert.equal((await tools.call("approval_request", args, CHAT)).data.granted, true);
}

for (const [mode, expected] of [
  ["strict", [undefined, "2 single", "3 single", "4 double"]],
  ["open", [undefined, undefined, undefined, "4 double"]],
  ["yolo", [undefined, undefined, undefined, undefined]],
]) {
  test(`${mode} mode asks by risk`, async (t) => {
    const { home, project, tools } = await startStrict(t, { mode });
    await storeSecret(home, "SPARE", "dummy-spare-value");
    const asks = [];
    for (const [name, args] of [
      ["list_files", { path: "project" }],
      ["write", { path: "project/a", content: "a" }],
      ["bash", APPEND],
      ["secret_remove", { name: "SPARE" }],
    ]) {
      const request = (await tools.call(name, args)).data?.approvalRequired;
      asks.push(request && `${request.risk} ${request.requirement}`);
    }
    assert.deepEqual(asks, expected);
    assert.deepEqual(project.names(), mode === "strict" ? [] : ["a", "log"]);
    assert.equal((await home.cliJson("secrets", "list")).length, mode === "yolo" ? 0 : 1);
  });
}

test("strict mode runs an allowed command unasked, but nothing chained to it", async (t) => {
  const { project, tools } = await startStrict(t, { allowedCommands: ["echo hello"] });
  assert.equal(await new Shell(tools, project).output("echo hello you"), "hello you\n");
  for (const rest of ["; touch a", " > a", " $(touch a)", "\ntouch a", "ween"]) {
    await asked(tools, "bash", { command: `echo hello${rest}`, cwd: "project" });
  }
});

test("repeated calls wait for the decision, and one approval pays for one run", async (t) => {
  const { home, project, tools } = await startStrict(t);
  const request = await asked(tools, "bash", APPEND);
  const repeat = tools.call("bash", APPEND);
  assert.equal((await home.cliJson("approvals", "list")).length, 1);
  assert.equal(project.has("log"), false);
  await approve(home, request);
  assert.equal((await repeat).meta.exitCode, 0);

  const next = await asked(tools, "bash", APPEND);
  assert.notEqual(next.approvalId, request.approvalId);
  await configure(home, { "gateway.replyDeadlineMs": 1000 });
  await approve(home, next);
  await Promise.all([1, 2, 3, 4].map(() => tools.attempt("bash", APPEND)));
  await until("the second run has ended", () => project.text("log") !== "x\n");
  assert.equal(project.text("log"), "x\nx\n");
});

test("a repeated call that gets no decision names the same request again", async (t) => {
  const { home, tools } = await startStrict(t);
  await configure(home, { "gateway.replyDeadlineMs": 1000 });
  const { approvalId } = await asked(tools, "bash", APPEND);
  const reordered = { cwd: APPEND.cwd, command: APPEND.command };
  assert.equal((await asked(tools, "bash", reordered)).approvalId, approvalId);
});

test("an approval covers only its tool, its arguments and its credential", async (t) => {
  const { home, project, tools } = await startStrict(t);
  await approve(home, await asked(tools, "bash", APPEND));
  await asked(tools, "bash", { ...APPEND, command: "echo y >> log" });
  await asked(tools, "shell_run_background", APPEND);
  await home.cli("token", "rotate");
  await asked((await connect(t, home)).tools, "bash", APPEND);
  assert.equal(project.has("log"), false);
});

test("a denied call does not run", async (t) => {
  const { home, project, tools } = await startStrict(t);
  const { approvalId } = await asked(tools, "bash", APPEND);
  const repeat = tools.failure("bash", APPEND);
  await home.cli("approvals", "deny", approvalId);
  assert.equal((await repeat).code, "APPROVAL_DENIED");
  await home.cliFailure("approvals", "approve", approvalId);
  assert.equal(project.has("log"), false);
});

test("a request expires", async (t) => {
  const { home, tools } = await startStrict(t, { approvalTtlMs: 1000 });
  const request = await asked(tools, "bash", APPEND);
  await until("it expires", async () => (await requestOf(home, request))?.status !== "pending");
  await home.cliFailure("approvals", "approve", request.approvalId);
  assert.notEqual((await asked(tools, "bash", APPEND)).approvalId, request.approvalId);
});

test("pending, approved and spent requests stay so across a crash", async (t) => {
  const { home, project, gateway } = await startStrict(t);
  const crash = async () => {
    await gateway.kill();
    await gateway.start();
  };
  const request = await asked(gateway.tools, "bash", APPEND);
  await crash();
  await approve(home, request);
  await crash();
  assert.equal((await gateway.tools.call("bash", APPEND)).meta.exitCode, 0);
  await crash();
  await asked(gateway.tools, "bash", APPEND);
  assert.equal(project.text("log"), "x\n");
});

test("a request shows the diff, and the command with nothing disguised", async (t) => {
  const { home, tools } = await startStrict(t, {}, { files: { "a.txt": "keep\nold line\n" } });
  const summary = async (name, args) =>
    (await requestOf(home, await asked(tools, name, args))).summary;
  for (const [name, args] of [
    ["edit", { oldString: "old", newString: "new" }],
    ["write", { content: "keep\nnew line\n", overwrite: true }],
  ]) {
    const shown = await summary(name, { path: "project/a.txt", ...args });
    assert.match(shown, /^-old line\n\+new line$/m);
  }
  const command = "echo risky\r\x1b[2Kecho safe \u202egnp.exe";
  const shown = await summary("bash", { command, cwd: "project" });
  assert.match(shown, /echo risky.+echo safe .*202e.*gnp\.exe/i);
  for (const text of [shown, await home.cli("approvals", "list")]) {
    for (const disguise of "\r\x1b\u202e") assert.ok(!text.includes(disguise), text);
  }
});

test("a grant for the conversation covers one tool in that conversation", async (t) => {
  const { home, project, tools } = await startStrict(t);
  const { approvalId } = await asked(tools, "bash", APPEND, CHAT);
  await home.cli("approvals", "approve", approvalId, "--session");
  await tools.call("bash", APPEND, CHAT);
  assert.equal(await new Shell(tools, project, CHAT).output("echo y >> log; cat log"), "x\ny\n");
  await asked(tools, "write", { path: "project/a", content: "a" }, CHAT);
  await asked(tools, "bash", { ...APPEND, command: "echo z >> log" }, OTHER_CHAT);
});

test("risk 4 takes two confirmations, and is never granted for a conversation", async (t) => {
  const { home, project, tools } = await startStrict(t, { mode: "open" }, { files: { a: "old" } });
  await project.initRepository();
  project.write({ a: "new" });
  const reset = (ref) => ["git_reset_hard", { repo: "project", ref }, CHAT];
  const request = await asked(tools, ...reset("HEAD"));
  await home.cli("approvals", "approve", request.approvalId);
  const { status, approvalsGiven } = await requestOf(home, request);
  assert.deepEqual([status, approvalsGiven, project.text("a")], ["pending", 1, "new"]);
  const { code } = await home.attempt(["approvals", "approve", request.approvalId, "--session"]);
  if (code !== 0) await home.cli("approvals", "approve", request.approvalId);
  await tools.call(...reset("HEAD"));
  assert.equal(project.text("a"), "old");
  await asked(tools, ...reset("main"));
});

test("pending requests are bounded", async (t) => {
  const { home, tools } = await startStrict(t);
  const ask = (i) => tools.attempt("bash", { command: `touch ${i}`, cwd: "project" });
  let count = 0;
  while (count < 1000 && !(await ask(count)).isError) count++;
  assert.equal((await ask(count)).data.error?.code, "QUEUE_FULL");
  const requests = await home.cliJson("approvals", "list");
  assert.equal(requests.length, count);
  await home.cli("approvals", "deny", requests[0].id);
  assert.ok((await ask(count)).data.approvalRequired);
});

for (const mode of ["strict", "yolo"]) {
  test(`in ${mode} mode a path grant lifts one refusal for one conversation`, async (t) => {
    const homeFiles = { ".aws/config": "region\n", ".aws/credentials": "dummy\n" };
    const security = { mode, allowedCommands: ["cat"] };
    const { home, project, tools } = await startStrict(t, security, { homeFiles });
    const path = ".aws/config";
    const { message } = await tools.failure("read", { path }, CHAT);
    assert.match(message, /\.aws.*approval_request/s);
    await grant(home, tools, { path });

    assert.match((await tools.call("read", { path }, CHAT)).text, /region/);
    const cat = (chat) =>
      new Shell(tools, project, chat).attempt("cat ../.aws/config ../.aws/credentials");
    assert.match(outputOf(await cat(CHAT)), /^region\ncat: /);
    assert.doesNotMatch(outputOf(await cat(OTHER_CHAT)), /region/);
    await tools.failure("read", { path }, OTHER_CHAT);
    await tools.failure("read", { path: ".aws/credentials" }, CHAT);
    await tools.failure("write", { path, content: "", overwrite: true }, CHAT);
  });
}

test("grants lift a read-only path and one blocked command", async (t) => {
  const security = { mode: "open", blockedCommandTokens: ["touch"] };
  const homeFiles = { ".bashrc": "" };
  const { home, project, tools } = await startStrict(t, security, { homeFiles });
  const shell = new Shell(tools, project, CHAT);
  await grant(home, tools, { path: ".bashrc", write: true });
  await grant(home, tools, { command: "touch a" });
  await shell.output("touch a");
  await shell.output("echo '# one' >> ~/.bashrc");
  await tools.call("edit", { path: ".bashrc", oldString: "one", newString: "two" }, CHAT);
  assert.deepEqual([project.names(), home.text(".bashrc")], [["a"], "# two\n"]);
  assert.equal((await shell.refusal("touch b")).code, "COMMAND_DENIED");
  await new Shell(tools, project, OTHER_CHAT).refusal("touch a");
});

test("nothing grants the gateway's own folder or a core blocked command", async (t) => {
  const { home, project, tools } = await startStrict(t, { mode: "yolo" });
  for (const what of [
    { path: ".deskhand" },
    { path: ".deskhand/config.json" },
    { command: "dd" },
  ]) {
    const { code } = await tools.failure("approval_request", { action: "please", ...what }, CHAT);
    assert.equal(code, what.path ? "PATH_DENIED" : "COMMAND_DENIED");
  }
  const whole = { action: "please", path: "~", write: true };
  const { data } = await tools.attempt("approval_request", whole, CHAT);
  if (data.approvalRequired) {
    await approve(home, data.approvalRequired);
    await tools.call("approval_request", whole, CHAT);
  }
  await tools.failure("read", { path: ".deskhand/config.json" }, CHAT);
  const { meta } = await new Shell(tools, project, CHAT).attempt("cat ~/.deskhand/config.json");
  assert.equal(meta.exitCode, 1);
});
