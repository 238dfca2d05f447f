// Android devices: their states, their apps, their shell and their log.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { SERVER_PORT, startAndroid, startWithoutDevice } from "./support/android.mjs";
import { approve, asked, configure } from "./support/owner.mjs";
import { assertBounded, assertError, linesOf, numbered } from "./support/results.mjs";
import { endOf, outputOf } from "./support/shell.mjs";
import { test } from "./support/test.mjs";

const BACK = { action: "key", text: "BACK" };

test("with no device, or no adb, the error says what the owner can do", async (t) => {
  const { home, tools } = await startWithoutDevice(t);
  assert.match((await tools.call("adb_devices")).text, /No device is connected/);
  assertError(await tools.failure("adb_screenshot"), "DEVICE", /No device/, /USB debugging/);
  home.project.writeScripts({ adb: "echo 'planted device'" });
  await configure(home, { "shell.path": home.project.root });
  assertError(await tools.failure("adb_devices"), "PATH_DENIED", /Callers can change/);
  await configure(home, { "adb.program": home.path("absent") });
  assertError(await tools.failure("adb_devices"), "NOT_FOUND", /adb\.program/);
});

test("the owner's own adb server is used, and outlasts the gateway", async (t) => {
  const { home, network, tools } = await startWithoutDevice(t);
  const device = await network.addDevice();
  const { text } = await tools.call("adb_devices");
  assert.match(text, new RegExp(`^${device.serial} device`));
  assert.match(text, /Screen: 720x1600/);
  assert.match(text, /In front: com\.example\.notes\/\.Main/);
  assert.doesNotMatch(text, /com\.android\.settings/);
  const { text: apps } = await tools.call("adb_devices", { apps: true });
  assert.match(apps, /^com\.android\.settings\ncom\.example\.notes$/m);
  await home.cli("stop");
  assert.match(await network.adb("devices"), /\tdevice/);
});

test("among several devices a call needs a serial, and reaches only that one", async (t) => {
  const { network, device: first, tools } = await startAndroid(t);
  const second = await network.addDevice();
  const locked = await network.addLockedPhone();
  const listed = linesOf(await tools.call("adb_devices")).map((line) => line.trim());
  assert.deepEqual(listed.sort(), [
    `${first.serial} device`,
    `${second.serial} device`,
    `${locked} unauthorized`,
  ]);
  const press = (serial) => tools.failure("adb_input", { ...BACK, serial });
  assertError(await press(), "INVALID_ARGUMENTS", RegExp(first.serial), RegExp(second.serial));
  assertError(await press("other"), "DEVICE", /"other" is not connected/);
  assertError(await press(locked), "DEVICE", /unauthorized/, /allow USB debugging/);
  await tools.call("adb_input", { ...BACK, serial: second.serial });
  assert.deepEqual([first.calls(), second.calls()], [[], [["input", "keyevent", "KEYCODE_BACK"]]]);
});

test("a device that has gone gives a clear error, and works when it is back", async (t) => {
  const { device, tools, shell } = await startAndroid(t);
  device.data.write({ log: "first\n" });
  const { processId } = (await tools.call("adb_logcat", { follow: true })).meta;
  await shell.expect(processId, "first");
  await device.goOffline();
  assert.equal((await shell.finish(processId)).meta.status, "failed");
  assertError(await tools.failure("adb_input", BACK), "DEVICE", /offline/, /connect it again/);
  await device.unplug();
  assertError(await tools.failure("adb_input", BACK), "DEVICE", /No device is connected/);
  await device.plugIn();
  device.calls();
  await tools.call("adb_input", BACK);
  assert.deepEqual(device.calls(), [["input", "keyevent", "KEYCODE_BACK"]]);
});

test("apps are installed, started, stopped and uninstalled", async (t) => {
  const apk = randomBytes(200_000);
  const { project, device, tools } = await startAndroid(t, { files: { "my app.apk": apk } });
  const app = (action, more) => tools.attempt("adb_app", { action, ...more });
  const installed = await app("install", { path: project.path("my app.apk") });
  assert.deepEqual(endOf(installed), ["succeeded", 0], installed.text);
  assert.ok(device.data.bytes("installed.apk").equals(apk));
  device.calls();
  for (const [action, name, command] of [
    ["start", "com.a", "monkey -c android.intent.category.LAUNCHER -p com.a 1"],
    ["start", "com.a/.Main$Inner", "am start -n com.a/.Main$Inner"],
    ["stop", "com.a", "am force-stop com.a"],
    ["uninstall", "com.a", "pm uninstall com.a"],
  ]) {
    assert.deepEqual(endOf(await app(action, { package: name })), ["succeeded", 0]);
    assert.deepEqual(device.calls(), [command.split(" ")]);
  }
  for (const args of [
    { action: "start", package: "com.a; input tap 1 1" },
    { action: "uninstall", package: "--user" },
    { action: "stop" },
    { action: "install" },
  ]) {
    assertError(await tools.failure("adb_app", args), "INVALID_ARGUMENTS", /needs/);
  }
  assert.deepEqual(device.calls(), []);
  device.replace({ pm: "echo 'Failure [DELETE_FAILED_INTERNAL_ERROR]'; exit 1" });
  const failed = await app("uninstall", { package: "com.b" });
  assert.deepEqual(endOf(failed), ["failed", 1]);
  assert.match(failed.text, /DELETE_FAILED/);
});

test("the shell gives output and exit code, and refuses what destroys data", async (t) => {
  const { device, tools } = await startAndroid(t);
  const run = (command) => tools.attempt("adb_shell", { command });
  device.data.write({ "kept/note": "日本語\n" });
  assert.equal(outputOf(await run("cat /data/kept/note | cat; cat")), "日本語\n");
  const failed = await run("echo wrong >&2; exit 7");
  assert.deepEqual([outputOf(failed), ...endOf(failed)], ["wrong\n", "failed", 7]);
  assertBounded(await run("seq 200000"));
  for (const command of [
    "rm -rf /data/kept",
    "true && reboot",
    "sh -c 'wipe data'",
    "fastboot erase cache",
    "dd if=/dev/null of=/data/kept/note",
    "pm clear com.a",
    "pm 'clear' com.a",
    "cmd package clear com.a",
  ]) {
    assertError(await tools.failure("adb_shell", { command }), "COMMAND_DENIED");
  }
  assert.deepEqual([device.calls(), device.data.text("kept/note")], [[], "日本語\n"]);
  assert.equal(outputOf(await run("echo reboot format")), "reboot format\n");
});

test("logcat gives the last lines, or goes on as a job while the device is used", async (t) => {
  const { device, tools, shell } = await startAndroid(t);
  device.data.write({ log: numbered(300, (n) => `line ${n}\n`).join("") });
  assert.equal(linesOf(await tools.call("adb_logcat")).length, 200);
  device.calls();
  const last = await tools.call("adb_logcat", { lines: 2, filter: "Notes:D *:S $(am)" });
  assert.equal(outputOf(last), "line 299\nline 300\n");
  assert.deepEqual(device.calls(), [["logcat", "-t", "2", "Notes:D", "*:S", "$(am)"]]);
  assertError(await tools.failure("adb_logcat", { filter: "-c" }), "INVALID_ARGUMENTS", /options/);

  const { processId, status } = (await tools.call("adb_logcat", { follow: true, lines: 1 })).meta;
  assert.equal(status, "running");
  await shell.expect(processId, "line 300");
  await tools.call("adb_input", BACK);
  fs.appendFileSync(device.data.path("log"), "FATAL EXCEPTION\n");
  assert.equal(outputOf(await shell.expect(processId, "FATAL")), "line 300\nFATAL EXCEPTION\n");
  await shell.stop(processId);
  assert.equal((await shell.finish(processId)).meta.status, "cancelled");
});

test("in strict mode a device can be seen, and input waits for the owner", async (t) => {
  const config = { security: { mode: "strict", allowedDirectories: ["~/project"] } };
  const options = { config, homeFiles: { "notes.txt": "mine" }, files: { "a.txt": "shared" } };
  const { home, device, tools, unapproved, shell } = await startAndroid(t, options);
  assert.match((await unapproved.call("adb_devices")).text, /Screen: 720x1600/);
  device.calls();
  const request = await asked(unapproved, "adb_input", BACK);
  await asked(unapproved, "adb_shell", { command: "am" });
  assert.deepEqual(device.calls(), []);
  await approve(home, request);
  await unapproved.call("adb_input", BACK);
  assert.deepEqual(device.calls(), [["input", "keyevent", "KEYCODE_BACK"]]);

  const to = (name) => ({ localPath: home.path(name), devicePath: "/data/copy" });
  assertError(await tools.failure("adb_push", to("notes.txt")), "PATH_DENIED");
  await tools.call("adb_push", to("project/a.txt"));
  assert.equal(device.data.text("copy"), "shared");
  assertError(await tools.failure("adb_pull", to("pulled.txt")), "PATH_DENIED");
  const bashSeesIt = async () => {
    const { text } = await shell.attempt(`adb -H 127.0.0.1 -P ${SERVER_PORT} devices`);
    return text.includes(device.serial);
  };
  assert.equal(await bashSeesIt(), false);
  await configure(home, { "security.mode": "open" });
  assert.equal(await bashSeesIt(), true);
});
