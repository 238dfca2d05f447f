// The command screen, profiles and feature switches, and a machine that cannot start a sandbox.
import assert from "node:assert/strict";
import fs from "node:fs";
import { Gateway, startGateway } from "./support/gateway.mjs";
import { Home } from "./support/home.mjs";
import { modernRequest } from "./support/messages.mjs";
import { approving, configure, MODES, ownShell } from "./support/owner.mjs";
import { Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";
import { WrappedHome } from "./support/wrapped-home.mjs";

const CORE = ["sudo", "su", "mkfs", "mkfs.ext4", "dd", "fdisk", "diskutil", "shutdown", "reboot"];

const TOUCH_SPELLINGS = [
  "touch made",
  "'touch' made",
  't"ou"ch made',
  "\\touch made",
  "$'\\x74ouch' made",
  "/usr/bin/touch made",
  "true\ntouch made",
  "true&&touch made",
  "A=1 touch made",
  "2>/dev/null touch made",
  "env A=1 touch made",
  "timeout 5 nice -n 1 touch made",
  "command touch made",
  "echo made | xargs -n 1 touch",
  "find . -maxdepth 0 -exec touch made ';'",
  "sh -c 'touch made'",
  `bash -ec "sh -c 'touch made'"`,
  "eval 'touch made'",
  'echo "$(touch made)"',
  "echo `touch made`",
  "cat <(touch made)",
  "cat <<END\n$(touch made)\nEND",
  "if true; then (touch made); fi",
  "for f in made; do { touch $f; }; done",
  "case a in a) touch made;; esac",
];

const DESTRUCTIVE = [
  "rm -rf kept",
  "rm -fr kept",
  "rm -r -f kept",
  "rm -vRf kept",
  "rm --recursive --force kept",
  "rm kept --rec --forc",
  "env /bin/rm '-rf' kept",
  "chmod 777 kept",
  "chmod -R 0777 kept",
  "chmod a+rwx kept",
  "chmod ugo=rwx kept",
];

/** A gateway on whose PATH harmless stand-ins come before the core blocked programs. */
async function startScreened(t, security) {
  const home = new Home(t, { config: { security: { allowedDirectories: ["~"], ...security } } });
  const standIns = home.folder("stand-ins");
  for (const name of CORE) {
    fs.writeFileSync(standIns.path(name), "#!/bin/sh\n: > made\n", { mode: 0o755 });
  }
  home.env.PATH = `${standIns.root}:${home.env.PATH}`;
  const { tools } = await new Gateway(t, home).start();
  return { home, project: home.project, shell: new Shell(approving(home, tools), home.project) };
}

async function listed(http) {
  return (await http.modern(modernRequest("tools/list"))).json.result.tools.map(({ name }) => name);
}

test("a blocked word is found wherever it is a command", async (t) => {
  const { home, project, shell } = await startScreened(t, { blockedCommandTokens: ["touch"] });
  for (const command of TOUCH_SPELLINGS) {
    const { code, message } = await shell.refusal(command);
    assert.equal(code, "COMMAND_DENIED", command);
    assert.match(message, /touch/);
    assert.match(message, /blockedCommandTokens|approval_request/);
    assert.equal(project.has("made"), false, command);
  }
  const background = await shell.tools.failure("shell_run_background", { command: "touch made" });
  assert.equal(background.code, "COMMAND_DENIED");
  await configure(home, { "security.blockedCommandTokens": [] });
  for (const command of TOUCH_SPELLINGS) {
    await shell.output(command);
    fs.unlinkSync(project.path("made"));
  }
});

test("the core list, rm -rf and chmod 777 are refused in every mode", async (t) => {
  const { home, project, shell } = await startScreened(t, { blockedCommandTokens: [] });
  const commands = [...CORE.map((name) => `${name} --help`), "env dd --help", ...DESTRUCTIVE];
  const reset = () => {
    fs.rmSync(project.path("made"), { force: true });
    fs.chmodSync(project.folder("kept").root, 0o700);
  };
  const intact = () =>
    !project.has("made") && project.has("kept") && project.mode("kept") === 0o700;
  reset();
  for (const mode of MODES) {
    await configure(home, { "security.mode": mode });
    for (const command of commands) {
      assert.equal((await shell.refusal(command)).code, "COMMAND_DENIED", `${command} in ${mode}`);
    }
    assert.ok(intact());
  }
  for (const command of commands) {
    await ownShell(project, command);
    assert.ok(!intact(), `${command} does nothing even when it runs`);
    reset();
  }
});

test("a blocked word that is only data is let through", async (t) => {
  const { project, shell } = await startScreened(t);
  await project.initRepository();
  for (const [command, output] of [
    ["git commit -q --allow-empty -m 'stop using sudo'; git log -1 --format=%s", "stop using sudo"],
    ["cat > note <<'END'\nreboot\n$(reboot)\nEND\ncat note", "reboot\n$(reboot)"],
    ["echo sudo rm -rf # ; reboot", "sudo rm -rf"],
    ["echo '$(reboot)' > dd; cat dd", "$(reboot)"],
    ["for su in dd; do echo $su; done", "dd"],
    ["mkdir old; rm -r old; rm -f dd; chmod 755 note; stat -c %a note", "755"],
  ]) {
    assert.equal(await shell.output(command), `${output}\n`);
  }
  assert.equal(project.has("made"), false);
});

test("profiles and feature switches apply without a restart", async (t) => {
  const { home, http, tools } = await startGateway(t);
  const samples = ["read", "bash", "write", "git_status", "save_task", "secret_remove"];
  for (const [settings, expected] of [
    [{}, ["read", "bash", "write", "git_status", "save_task"]],
    [{ "tools.profile": "full" }, samples],
    [{ "tools.profile": "minimal" }, ["read", "bash"]],
    [{ "tools.features.git": true, "tools.features.shell": false }, ["read", "git_status"]],
  ]) {
    await configure(home, settings);
    const names = await listed(http);
    assert.deepEqual(
      samples.filter((name) => names.includes(name)),
      expected,
    );
  }
  const call = { name: "write", arguments: { path: "project/a", content: "a" } };
  const { json } = await http.modern(modernRequest("tools/call", call));
  assert.ok(json.error ?? json.result.isError);
  assert.equal(home.project.has("a"), false);
  await configure(home, { "tools.profile": "coding" });
  await tools.call(call.name, call.arguments);
});

test("no tool approves a request or changes a setting", async (t) => {
  const config = { security: { mode: "yolo" }, tools: { profile: "full" } };
  const { http, tools } = await startGateway(t, { config });
  const owners = /approve|config|permission|policy|allowed|secret_(set|release)|token/;
  assert.deepEqual(
    (await listed(http)).filter((name) => owners.test(name)),
    [],
  );
  for (const name of ["approval_approve", "approvals.approve", "update_config", "config.set"]) {
    const { json } = await http.modern(modernRequest("tools/call", { name, arguments: {} }));
    assert.match(JSON.stringify(json.error ?? json.result.structuredContent.error), /unknown/i);
  }
  const write = { path: ".deskhand/config.json", content: "{}", overwrite: true };
  assert.equal((await tools.failure("write", write)).code, "PATH_DENIED");
});

test("without user namespaces, programs are refused with the fix and file tools work", async (t) => {
  const home = new WrappedHome(t);
  if (!(await home.enterNamespace(t, "echo 0 > /proc/sys/user/max_user_namespaces"))) return;
  const { tools, shell } = await home.start(t);
  const { code, message } = await shell.refusal("echo ran > ran.txt");
  assert.equal(code, "SANDBOX_UNAVAILABLE");
  assert.match(message, /max_user_namespaces/);
  assert.match(message, /security\.sandbox/);
  assert.equal(home.project.has("ran.txt"), false);

  await tools.call("write", { path: "project/a.txt", content: "needle\n" });
  assert.match((await tools.call("read", { path: "project/a.txt" })).text, /needle/);
  assert.match((await tools.call("grep", { path: "project", query: "needle" })).text, /a\.txt/);

  await configure(home, { "security.sandbox": "off" });
  assert.equal(await shell.output("echo ran"), "ran\n");
});
