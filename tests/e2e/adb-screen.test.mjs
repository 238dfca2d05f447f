// Seeing an Android device's screen, and touching it.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { startAndroid } from "./support/android.mjs";
import { assertBounded, assertError, numbered } from "./support/results.mjs";
import { test } from "./support/test.mjs";

function node(type, bounds, facts = {}, ...children) {
  const all = { class: `android.widget.${type}`, text: "", enabled: true, bounds, ...facts };
  const attributes = Object.entries(all).map(([name, value]) => `${name}="${value}"`);
  return `<node ${attributes.join(" ")}>${children.join("")}</node>`;
}

function screenOf(...nodes) {
  const head = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>";
  const frame = node("FrameLayout", "[0,0][720,1600]", {}, ...nodes);
  return { "ui.xml": `${head}<hierarchy rotation="0">${frame}</hierarchy>` };
}

const LOGIN = screenOf(
  node("TextView", "[0,0][720,100]", { text: "ログイン &amp; &quot;more&quot;&#10;below" }),
  node("EditText", "[0,100][720,200]", { "resource-id": "com.a:id/user", clickable: true }),
  node("EditText", "[0,200][720,300]", { text: "open sesame", password: true }),
  node(
    "ScrollView",
    "[0,300][720,900]",
    { scrollable: true },
    node(
      "LinearLayout",
      "[0,300][720,400]",
      {},
      node("Button", "[100,300][300,400]", { text: "Go" }),
    ),
    node("Button", "[0,0][0,0]", { text: "Out of view" }),
  ),
  node("CheckBox", "[0,900][90,990]", { "content-desc": "Keep", checked: true, enabled: false }),
);

const referenceIn = ({ text }, words) => RegExp(`\\[(e\\d+) [^\\n]*${words}`).exec(text)[1];

test("a screenshot arrives byte for byte, and a refused one is an error", async (t) => {
  const { device, tools } = await startAndroid(t);
  const png = Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), randomBytes(3 << 20)]);
  device.data.write({ "screen.png": png });
  device.replace({ screencap: "echo 'Warning: several displays' >&2; cat /data/screen.png" });
  const image = (await tools.call("adb_screenshot")).content.find(({ type }) => type === "image");
  assert.equal(image.mimeType, "image/png");
  assert.ok(Buffer.from(image.data, "base64").equals(png));
  device.replace({ screencap: "" });
  assertError(await tools.failure("adb_screenshot"), "DEVICE", /no usable picture/);
  device.replace({ screencap: "echo 'Capturing failed.' >&2; exit 1" });
  assertError(await tools.failure("adb_screenshot"), "DEVICE", /Capturing failed/);
});

test("the UI tree is compact, hides passwords, and is never an earlier one", async (t) => {
  const { device, tools } = await startAndroid(t);
  device.data.write(LOGIN);
  assert.deepEqual((await tools.call("adb_ui")).text.trimEnd().split("\n"), [
    '[e1 TextView "ログイン & \\"more\\"\\nbelow"]',
    "[e2 EditText#user clickable]",
    "[e3 EditText password]",
    "[e4 ScrollView scrollable]",
    ' [e5 Button "Go"]',
    '[e6 CheckBox "Keep" checked disabled]',
  ]);
  assert.deepEqual(device.data.folder("local/tmp").names(), []);

  device.data.write(screenOf());
  assert.match((await tools.call("adb_ui")).text, /adb_screenshot/);
  device.data.write({ "ui.xml": "<hierarchy><node" });
  assertError(await tools.failure("adb_ui"), "DEVICE", /cannot be read/);
  device.data.write({ "local/tmp/deskhand-ui.xml": LOGIN["ui.xml"] });
  device.replace({ uiautomator: "echo 'ERROR: could not get idle state.'" });
  assertError(await tools.failure("adb_ui"), "DEVICE", /idle state/);
});

test("a long tree is searched, or read in parts whose references all hold", async (t) => {
  const { device, tools } = await startAndroid(t);
  const rows = numbered(900, (n) =>
    node("View", `[0,${n}][8,${n + 2}]`, { text: `Row ${n} of all` }),
  );
  device.data.write(screenOf(...rows));
  const first = await tools.call("adb_ui");
  assertBounded(first, 17 << 10);
  const offset = Number(/offset (\d+)/.exec(first.text)[1]);
  const second = await tools.call("adb_ui", { offset });
  assert.deepEqual(
    `${first.text}\n${second.text}`.match(/^\[e.*/gm),
    numbered(900, (n) => `[e${n} View "Row ${n} of all"]`),
  );
  device.calls();
  await tools.call("adb_input", { action: "tap", target: "e7" });
  assert.deepEqual(device.calls(), [["input", "tap", "4", "8"]]);
  assert.match((await tools.call("adb_ui", { query: "row 77 " })).text, /^.*"Row 77 of all"\]\n?$/);
  device.data.write(screenOf(...rows.slice(1)));
  assertError(await tools.failure("adb_ui", { offset }), "STALE_REFERENCE", /changed/);
});

test("a reference is the middle of its element, until the screen may have changed", async (t) => {
  const { network, device, tools } = await startAndroid(t);
  device.data.write(LOGIN);
  const { serial } = device;
  const look = async () => referenceIn(await tools.call("adb_ui", { serial }), "Go");
  const assertStale = async (target, on = device) => {
    on.calls();
    const error = await tools.failure("adb_input", { action: "tap", target, serial: on.serial });
    assertError(error, "STALE_REFERENCE", /adb_ui/);
    assert.deepEqual(on.calls(), []);
  };
  const first = await look();
  device.calls();
  await tools.call("adb_input", { action: "tap", target: first });
  assert.deepEqual(device.calls(), [["input", "tap", "200", "350"]]);
  await assertStale(first);
  const second = await look();
  await assertStale(first);
  await tools.call("adb_app", { action: "stop", package: "com.a" });
  await assertStale(second);

  const third = await look();
  device.data.write(screenOf(node("Button", "[0,0][720,900]", { text: "Delete all" })));
  await tools.call("adb_ui");
  await assertStale(third);
  device.data.write(LOGIN);
  const fourth = await look();
  await assertStale("Go");
  await assertStale(fourth, await network.addDevice());
  await tools.call("adb_input", { action: "tap", target: fourth, serial });
});

test("taps, swipes and keys reach the device, and incomplete ones do not", async (t) => {
  const { device, tools } = await startAndroid(t);
  for (const [args, command] of [
    [{ action: "tap", x: 0, y: 20 }, "tap 0 20"],
    [{ action: "longPress", x: 5, y: 6 }, "swipe 5 6 5 6 800"],
    [{ action: "swipe", x: 1, y: 2, x2: 3, y2: 4 }, "swipe 1 2 3 4 300"],
    [{ action: "swipe", x: 1, y: 2, x2: 3, y2: 4, ms: 50 }, "swipe 1 2 3 4 50"],
    [{ action: "key", text: "home" }, "keyevent KEYCODE_HOME"],
    [{ action: "key", text: "KEYCODE_DEL" }, "keyevent KEYCODE_DEL"],
    [{ action: "key", text: "66" }, "keyevent 66"],
  ]) {
    await tools.call("adb_input", args);
    assert.deepEqual(device.calls(), [["input", ...command.split(" ")]]);
  }
  for (const args of [
    { action: "tap", x: 1 },
    { action: "swipe", x: 1, y: 2 },
    { action: "key", text: "BACK; am" },
    { action: "text", text: "café" },
  ]) {
    assertError(await tools.failure("adb_input", args), "INVALID_ARGUMENTS");
  }
  assertError(await tools.failure("adb_input", { action: "text" }), "INVALID_ARGUMENTS", /"text"/);
  assert.deepEqual(device.calls(), []);
  device.replace({ input: "echo 'SecurityException: INJECT_EVENTS' >&2; exit 255" });
  const refused = await tools.failure("adb_input", { action: "text", text: "a\nb" });
  assertError(refused, "DEVICE", /INJECT_EVENTS/);
  assert.equal(device.calls().length, 1);
});

test("text stays text on the device's shell, and two texts do not mix", async (t) => {
  const { device, tools } = await startAndroid(t);
  const keys = { KEYCODE_ENTER: "\n", KEYCODE_TAB: "\t" };
  const typed = () =>
    device.calls().map(([program, verb, word, ...rest]) => {
      assert.deepEqual([program, rest], ["input", []]);
      return verb === "text" ? word.replaceAll("%s", " ") : keys[word];
    });
  const type = (text, more) => tools.call("adb_input", { action: "text", text, ...more });
  for (const text of [
    "a; am & $(am) `am` | am > /data/x",
    `it's "quoted" \\ * ~ #`,
    "-n 100%s %% % s%",
    "one\ttwo\nthree\n",
    String.fromCharCode(...numbered(95, (n) => n + 31)),
    "'%".repeat(3),
    "'".repeat(5000),
  ]) {
    await type(text);
    assert.equal(typed().join(""), text);
  }
  await Promise.all([type("a\n".repeat(5)), type("b\t".repeat(5))]);
  assert.match(typed().join(""), /^((a\n){5}|(b\t){5}){2}$/);

  device.data.write(LOGIN);
  const target = referenceIn(await tools.call("adb_ui"), "user");
  device.calls();
  await type("me", { target });
  await type("you", { x: 7, y: 8 });
  assert.deepEqual(
    device.calls().map((call) => call.join(" ")),
    ["input tap 360 150", "input text me", "input tap 7 8", "input text you"],
  );
});
