// Who may use the desktop and for how long, and its apps.
import assert from "node:assert/strict";
import { allowDesktop, desktopHome, startX11 } from "./support/desktop.mjs";
import { Gateway } from "./support/gateway.mjs";
import { DESKHAND } from "./support/home.mjs";
import { approve, approving, asked, configure } from "./support/owner.mjs";
import { assertError } from "./support/results.mjs";
import { Shell } from "./support/shell.mjs";
import { test, until } from "./support/test.mjs";

const CALLS = {
  computer_info: {},
  computer_screenshot: {},
  computer_click: { x: 1, y: 1 },
  computer_type: { text: "a" },
  computer_key: { key: "a" },
  computer_open_app: { name: "Notes" },
};

async function homeOnX11(t, options) {
  const home = desktopHome(t, options);
  Object.assign(home.env, await startX11(t, home));
  return home;
}

async function assertOff(home, tools) {
  assert.equal((await home.cliJson("desktop", "status")).on, false);
  for (const [name, args] of Object.entries(CALLS)) {
    await assert.rejects(tools.call(name, args), /only the owner can/i);
  }
}

test("it is off until the owner, who is warned, turns it on for a time", async (t) => {
  const home = await homeOnX11(t);
  const gateway = await new Gateway(t, home).start();
  await assertOff(home, gateway.tools);
  const unconfirmed = await home.attempt(["desktop", "on"]);
  assert.notEqual(unconfirmed.code, 0);
  assert.match(unconfirmed.stdout, /your own hands/);
  assert.match(unconfirmed.stderr, /--yes/);
  await assertOff(home, gateway.tools);

  const before = Date.now();
  const said = await home.cli("desktop", "on", "--yes", "--minutes", "20");
  assert.match(said, /your own hands.*on until/s);
  const { until: end } = await home.cliJson("desktop", "status");
  const begun = Date.parse(end) - 20 * 60_000;
  assert.ok(before - 1000 <= begun && begun <= Date.now(), end);
  await gateway.restart();
  assert.equal((await gateway.tools.call("computer_info")).data.allowedUntil, end);

  assert.match(await home.cli("desktop", "off"), /is off/);
  await assertOff(home, gateway.tools);
  for (const minutes of ["-1", "100000"]) {
    assert.notEqual((await home.attempt(["desktop", "on", "--yes", "--minutes", minutes])).code, 0);
  }
  await assertOff(home, gateway.tools);
});

test("it ends by itself", async (t) => {
  const home = await homeOnX11(t);
  const { tools } = await allowDesktop(t, home);
  await tools.call("computer_info");
  await configure(home, { "computer.untilMs": Date.now() + 300 });
  await until("its time is over", async () => (await tools.attempt("computer_info")).isError);
  assertError(await tools.failure("computer_info"), "NOT_READY", /deskhand desktop on/);
  await assertOff(home, tools);
});

test("the owner's word is enough in the default profile too", async (t) => {
  const home = await homeOnX11(t, { config: { tools: {} } });
  const { tools } = await allowDesktop(t, home);
  assert.equal((await tools.call("computer_info")).data.width, 1280);
});

test("no caller can turn it on, even in yolo mode", async (t) => {
  const home = await homeOnX11(t, { config: { security: { mode: "yolo" } } });
  const tools = approving(home, (await new Gateway(t, home).start()).tools);
  const computer = { untilMs: Date.now() + 3_600_000 };
  const content = JSON.stringify({ computer, tools: { features: { computer: true } } });
  for (const [name, args] of Object.entries({
    "desktop.allow": { minutes: 5 },
    "config.set": { key: "computer.untilMs", value: `${computer.untilMs}` },
  })) {
    await assert.rejects(tools.call(name, args));
  }
  const path = home.path(".deskhand/config.json");
  assertError(await tools.failure("write", { path, content, overwrite: true }), "PATH_DENIED");
  const shell = new Shell(tools, home.project);
  const turned = await shell.attempt(`${DESKHAND} desktop on --yes`);
  assert.ok(turned.meta.exitCode > 0, turned.text);
  await assertOff(home, tools);
});

test("in strict mode the desktop can be seen, and all input waits for the owner", async (t) => {
  const home = await homeOnX11(t, { config: { security: { mode: "strict" } } });
  const { tools } = await allowDesktop(t, home);
  assert.match((await tools.call("computer_screenshot")).text, /1280 by 800/);
  for (const [name, args] of Object.entries(CALLS).slice(2)) await asked(tools, name, args);
  const move = { action: "move", x: 3, y: 4 };
  const pointer = async () => (await tools.call("computer_info")).data.pointer;
  const request = await asked(tools, "computer_click", move);
  assert.notDeepEqual(await pointer(), { x: 3, y: 4 });
  await approve(home, request);
  await tools.call("computer_click", move);
  assert.deepEqual(await pointer(), { x: 3, y: 4 });
});

test("incomplete gestures, and helpers that callers can change, are refused", async (t) => {
  const home = await homeOnX11(t);
  const { tools } = await allowDesktop(t, home);
  for (const args of [
    {},
    { x: 1 },
    { x: 1, y: 1, count: 4 },
    { x: 1, y: 1, x2: 2, y2: 2 },
    { action: "drag", x: 1, y: 1 },
    { action: "drag", x: 1, y: 1, x2: 2 },
    { action: "drag", x: 1, y: 1, x2: 2, y2: 800 },
  ]) {
    assertError(await tools.failure("computer_click", args), "INVALID_ARGUMENTS");
  }
  home.project.writeScripts({ xdotool: `touch ${home.project.path("ran")}` });
  await configure(home, { "shell.path": `${home.project.root}:/usr/bin` });
  await tools.call("computer_key", { key: "a" });
  await configure(home, { "shell.path": home.project.root });
  assert.match((await tools.failure("computer_key", { key: "a" })).message, /xdotool/);
  assert.ok(!home.project.has("ran"));
});

test("without a display the error says what the owner can do", async (t) => {
  const home = desktopHome(t);
  const { tools } = await allowDesktop(t, home);
  assertError(await tools.failure("computer_screenshot"), "DESKTOP", /without a display/);
  await configure(home, { "computer.driver": "wayland" });
  assertError(await tools.failure("computer_screenshot"), "DESKTOP", /without a display/);
});

test("installed apps are listed and opened, and those that callers can write are not", async (t) => {
  const home = await homeOnX11(t);
  home.env.XDG_DATA_DIRS = home.project.root;
  const entry = (name, more = "", program = "opened") =>
    `[Desktop Entry]\nType=Application\nName[ja]=メモ\nName=${name}\nExec=${program} "${name}"\n${more}`;
  home.writeScripts({ ".local/bin/opened": `echo "$1 on $DISPLAY" >> ~/opened.log` });
  home.write({
    "opened.log": "",
    ".local/share/applications/org.notes.desktop": entry(
      "My Notes",
      "[Desktop Action a]\nName=New\n",
    ),
    ".local/share/applications/helper.desktop": entry("Helper", "NoDisplay=true\n"),
    ".local/share/applications/broken.desktop": entry("Broken", "", "absent"),
    "project/applications/planted.desktop": entry("Planted"),
  });
  const { tools } = await allowDesktop(t, home);
  assert.deepEqual((await tools.call("computer_info")).data.apps, ["Broken", "My Notes"]);
  const refusal = (name) => tools.failure("computer_open_app", { name });
  for (const name of ["Planted", "Helper", "opened", home.path("project/applications/planted")]) {
    assertError(await refusal(name), "NOT_FOUND", /computer_info/);
  }
  assertError(await refusal("My Note"), "NOT_FOUND", /My Notes/);
  assertError(await refusal("Broken"), "DESKTOP", /Broken/);
  for (const name of ["my notes", "org.notes"]) await tools.call("computer_open_app", { name });
  const twice = `My Notes on ${home.env.DISPLAY}\n`.repeat(2);
  await until("it has opened twice", () => home.text("opened.log") === twice);
});
