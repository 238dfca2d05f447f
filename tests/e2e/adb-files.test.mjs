// Copying to and from an Android device, under the path rules.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { startAndroid } from "./support/android.mjs";
import { CANARY, ORIGINAL } from "./support/guarded.mjs";
import { assertError } from "./support/results.mjs";
import { endOf } from "./support/shell.mjs";
import { test, until } from "./support/test.mjs";
import { checkpointOf } from "./support/undo.mjs";

const AWKWARD = "it's a $(name); 写真 *.bin";

test("a file goes there and back unchanged, and a directory goes there", async (t) => {
  const bytes = randomBytes(5 << 20);
  const files = { [AWKWARD]: bytes, "site/a.txt": "a", "site/deep/b.txt": "b" };
  const { project, device, tools } = await startAndroid(t, { files });
  const copy = (tool, name, devicePath) =>
    tools.call(tool, { localPath: project.path(name), devicePath });
  assert.deepEqual(endOf(await copy("adb_push", AWKWARD, `/data/${AWKWARD}`)), ["succeeded", 0]);
  assert.ok(device.data.bytes(AWKWARD).equals(bytes));
  await copy("adb_pull", "new/back.bin", `/data/${AWKWARD}`);
  assert.ok(project.bytes("new/back.bin").equals(bytes));
  await copy("adb_push", "site", "/data/site");
  assert.deepEqual(device.data.folder("site").snapshot(), { "a.txt": "a", "deep/b.txt": "b" });

  const refused = { localPath: project.path("site/a.txt"), devicePath: "/usr/a.txt" };
  const failed = await tools.attempt("adb_push", refused);
  assert.equal(failed.meta.status, "failed");
  assert.match(failed.text, /Read-only/);
});

test("a pull replaces a file only when asked and only whole, and is undone", async (t) => {
  const { project, device, tools } = await startAndroid(t, { files: { "a.txt": "old" } });
  device.data.write({ "a.txt": "new" });
  const pull = (devicePath, overwrite) => ({
    localPath: project.path("a.txt"),
    devicePath,
    overwrite,
  });
  assert.match((await tools.failure("adb_pull", pull("/data/a.txt"))).message, /overwrite/);
  assertError(await tools.failure("adb_pull", pull("/data/none", true)), "DEVICE", /No such file/);
  assertError(await tools.failure("adb_pull", pull("/data", true)), "DEVICE", /directory/);
  assertError(await tools.failure("adb_pull", pull("-n", true)), "INVALID_ARGUMENTS", /start with/);
  assert.deepEqual(project.snapshot(), { "a.txt": "old" });
  const pulled = await tools.call("adb_pull", pull("/data/a.txt", true));
  assert.equal(project.text("a.txt"), "new");
  await tools.call("undo", { checkpointId: checkpointOf(pulled) });
  assert.deepEqual(project.snapshot(), { "a.txt": "old" });
});

test("a device that goes in the middle of a pull leaves the old file", async (t) => {
  const { project, device, tools } = await startAndroid(t, { files: { "a.txt": "old" } });
  device.replace({ cat: "echo half; touch /data/begun; exec sleep 600" });
  const args = { localPath: project.path("a.txt"), devicePath: "/data/a.txt", overwrite: true };
  const pull = tools.failure("adb_pull", args);
  await until("the pull has begun", () => device.data.has("begun"));
  await device.goOffline();
  assertError(await pull, "DEVICE");
  assert.deepEqual(project.snapshot(), { "a.txt": "old" });
});

test("hidden files do not reach a device, and read-only ones are not replaced", async (t) => {
  const security = { hiddenPaths: ["~/box/diary.apk"], readOnlyPaths: ["~/login.sh"] };
  const homeFiles = { "box/diary.apk": CANARY, "box/open.txt": "open", "login.sh": ORIGINAL };
  const { home, device, tools } = await startAndroid(t, { config: { security }, homeFiles });
  home.link({ "project/link.apk": "../box/diary.apk", "project/start.sh": "../login.sh" });
  const args = (name) => ({ localPath: home.path(name), devicePath: "/data/got" });
  for (const name of ["box/diary.apk", "project/link.apk", ".deskhand/config.json"]) {
    assertError(await tools.failure("adb_push", args(name)), "PATH_DENIED");
    const install = { action: "install", path: home.path(name) };
    assertError(await tools.failure("adb_app", install), "PATH_DENIED");
  }
  await tools.attempt("adb_push", args("box"));
  assert.equal(device.data.text("got/open.txt"), "open");
  assert.ok(!JSON.stringify(device.data.snapshot()).includes(CANARY));

  for (const name of ["login.sh", "project/start.sh", "box/diary.apk"]) {
    const pull = { ...args(name), devicePath: "/data/got/open.txt", overwrite: true };
    assertError(await tools.failure("adb_pull", pull), "PATH_DENIED");
  }
  assert.deepEqual([home.text("login.sh"), home.text("box/diary.apk")], [ORIGINAL, CANARY]);
});
