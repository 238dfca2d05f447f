// `deskhand autostart` against a stand-in for systemd, and `deskhand uninstall`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { TESTS_ROOT } from "./support/home.mjs";
import { Machine, quoted, systemProgram } from "./support/machine.mjs";
import { connect, storeSecret } from "./support/owner.mjs";
import { isAlive, Sleeper } from "./support/processes.mjs";
import { Shell } from "./support/shell.mjs";
import { test, until } from "./support/test.mjs";
import { install } from "./support/tunnels.mjs";

const UNIT = ".config/systemd/user/deskhand.service";

async function withSystemd(t, options) {
  const home = await Machine.create(t, options);
  const runtime = home.outside.folder("runtime");
  runtime.folder("systemd");
  home.env.XDG_RUNTIME_DIR = runtime.root;
  const start = [systemProgram("python3"), join(TESTS_ROOT, "e2e/support/systemctl.py")];
  const commands = `case $2 in *start) exec ${start.map(quoted).join(" ")} "$3";; esac; exit`;
  const systemctl = home.standIn("systemctl", commands);
  return { home, systemctl, servicePid: () => Number(runtime.text("main-pid")) };
}

const shellOf = async (t, home) => new Shell((await connect(t, home)).tools, home.project);

test("enable hands the gateway to the unit, and a job outlives that and a restart", async (t) => {
  const { home, systemctl, servicePid } = await withSystemd(t);
  await home.cli("start");
  const gate = home.outside.gate(t);
  const job = await (await shellOf(t, home)).start(`${gate.wait}; echo finished`);
  assert.equal((await home.cliJson("autostart", "status")).enabled, false);

  await home.cli("autostart", "enable");
  assert.equal(await home.gatewayPid(), servicePid());
  assert.ok(systemctl.calls.includes("--user enable deskhand.service"), systemctl.calls.join());
  assert.deepEqual(await home.cliJson("autostart", "status"), {
    enabled: true,
    unit: home.path(UNIT),
  });
  // Under systemd's default, a restart would end every job with the gateway.
  assert.match(home.text(UNIT), /^KillMode=process$/m);
  assert.match(home.text(UNIT), /^WantedBy=default\.target$/m);

  const first = servicePid();
  assert.equal((await home.cliJson("restart")).pid, servicePid());
  assert.notEqual(servicePid(), first);
  gate.open();
  assert.match((await (await shellOf(t, home)).finish(job)).text, /finished/);
});

test("disable removes the unit, leaves the gateway running, and can be repeated", async (t) => {
  const { home, systemctl, servicePid } = await withSystemd(t);
  await home.cli("autostart", "enable");
  await home.cli("autostart", "disable");
  await home.cli("autostart", "disable");
  assert.equal(home.has(UNIT), false);
  assert.ok(systemctl.calls.includes("--user disable deskhand.service"));
  assert.equal(await home.gatewayPid(), servicePid());
});

test("another DESKHAND_HOME gets a unit of its own, whatever its name holds", async (t) => {
  const { home, servicePid } = await withSystemd(t, { config: null });
  const state = home.outside.folder('100% "my" state');
  state.write({ "config.json": '{"gateway": {"port": 0}, "dashboard": {"port": 0}}' });
  home.env.DESKHAND_HOME = state.root;
  await home.cli("autostart", "enable");
  assert.equal(await home.gatewayPid(), servicePid());
  assert.match((await home.cliJson("autostart", "status")).unit, /\/deskhand-\w+\.service$/);
  assert.equal(home.has(".deskhand"), false);
});

test("setup enables autostart only on the owner's word", async (t) => {
  const { home, servicePid } = await withSystemd(t);
  await home.cli("setup");
  await home.cli("setup", "--yes", "--no-autostart");
  await home.onTerminal(["setup"], { answers: ["n"] });
  assert.equal(home.has(UNIT), false);
  install(home, "tailscale");
  const { code, screen } = await home.onTerminal(["setup"], { answers: ["y", "n"] });
  assert.equal(code, 0, screen);
  const { pid, mcpUrl } = await home.cliJson("status");
  assert.equal(pid, servicePid());
  assert.ok(screen.includes(mcpUrl), screen);
});

for (const verb of ["daemon-reload", "enable"]) {
  test(`if systemctl ${verb} fails, the gateway stays and autostart is off`, async (t) => {
    const { home, systemctl } = await withSystemd(t);
    systemctl.does(`[ "$2" != ${verb} ] && exit; echo 'Failed to connect to bus' >&2; exit 1`);
    const { pid } = await home.cliJson("start");
    assert.match(await home.cliFailure("autostart", "enable"), /Failed to connect to bus/);
    assert.equal((await home.cliJson("autostart", "status")).enabled, false);
    assert.match(await home.cli("setup", "--yes"), /Autostart is not set up.*claude mcp add/s);
    assert.equal(await home.gatewayPid(), pid);
  });
}

test("without systemd, enable says what to do instead", async (t) => {
  const home = await Machine.create(t);
  assert.match(await home.cliFailure("autostart", "enable"), /no systemd.*deskhand start/);
  assert.equal(home.has(UNIT), false);
});

test("uninstall asks, then ends the gateway, its jobs and autostart, and keeps the data", async (t) => {
  const { home, servicePid } = await withSystemd(t);
  await home.cli("autostart", "enable");
  await storeSecret(home, "KEPT", "dummy-secret-value");
  const sleeper = new Sleeper(t);
  await (await shellOf(t, home)).start(sleeper.command);
  await sleeper.started();
  assert.match(await home.cliFailure("uninstall"), /--yes/);
  assert.equal((await home.onTerminal(["uninstall", "--purge"], { answers: ["n"] })).code, 1);
  assert.equal(await home.gatewayPid(), servicePid());

  assert.match(await home.cli("uninstall", "--yes"), /--purge/);
  await sleeper.gone();
  await until("the gateway has ended", () => !isAlive(servicePid()));
  assert.equal(home.has(UNIT), false);
  assert.match(await home.cli("secrets", "list"), /KEPT/);
});

test("uninstall --purge leaves nothing of a used home, and can be repeated", async (t) => {
  const home = await Machine.create(t, { files: { "a.txt": "one\n" } });
  install(home, "tailscale");
  await home.cli("setup", "--yes");
  await home.cli("dashboard", "--no-open");
  await storeSecret(home, "GONE", "dummy-secret-value");
  await home.project.initRepository();
  await (await shellOf(t, home)).output("echo two > a.txt");
  await home.cli("uninstall", "--purge", "--yes");
  assert.deepEqual(home.has(".deskhand") && home.folder(".deskhand").names(), false);
  assert.equal(home.project.text("a.txt"), "two\n");
  await home.cli("uninstall", "--purge", "--yes");
  assert.equal(home.has(".deskhand"), false);
});

test("uninstall --purge keeps the files and units that are not Deskhand's", async (t) => {
  const other = ".config/systemd/user/other.service";
  const { home } = await withSystemd(t, { homeFiles: { [other]: "[Unit]\n" } });
  home.write({ ".deskhand/notes/mine.txt": "mine" });
  home.outside.write({ "skills/mine.txt": "linked" });
  home.link({ ".deskhand/skills": home.outside.path("skills") });
  await home.cli("autostart", "enable");
  assert.match(await home.cli("uninstall", "--purge", "--yes"), /other files/);
  assert.deepEqual(home.folder(".deskhand").snapshot(), { "notes/mine.txt": "mine" });
  assert.equal(home.outside.text("skills/mine.txt"), "linked");
  assert.deepEqual(home.folder(".config/systemd/user").names(), ["other.service"]);
});

test("the unit keeps the variables that say what to hide, and no secret", async (t) => {
  const { home } = await withSystemd(t);
  const kept = { KUBECONFIG: home.path("cluster"), CODEX_HOME: home.path("codex") };
  Object.assign(home.env, kept, { SOME_TOKEN: "dummy-token" });
  await home.cli("autostart", "enable");
  for (const [name, path] of Object.entries(kept))
    assert.ok(home.text(UNIT).includes(`${name}=${path}`));
  assert.doesNotMatch(home.text(UNIT), /dummy-token/);
});
