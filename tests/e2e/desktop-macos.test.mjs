// The macOS driver, against stand-ins that follow the programs' manuals.
import assert from "node:assert/strict";
import { allowDesktop, desktopHome, pictureOf } from "./support/desktop.mjs";
import { configure } from "./support/owner.mjs";
import { assertError } from "./support/results.mjs";
import { test } from "./support/test.mjs";

/** A Retina display of 800 by 500 points, with a red square of 20 points at (100, 50). */
const PICTURE = "color=white:1600x1000,format=rgb24,drawbox=200:100:40:40:red:fill";

async function startMac(t) {
  const home = desktopHome(t, { config: { computer: { driver: "macos" } } });
  const log = home.outside.path("calls");
  const replace = (programs) => {
    for (const [name, commands] of Object.entries(programs)) {
      const record = `printf '%s\\0' ${name} "$@" '<end>' >> ${log}`;
      home.writeScripts({ [`.local/bin/${name}`]: `${record}\n${commands}` });
    }
  };
  replace({
    osascript: "echo 800,500",
    cliclick: `[ "$1" != p ] || echo 120,60`,
    screencapture: `for file; do :; done; ffmpeg -v error -f lavfi -i ${PICTURE} -frames 1 "$file"`,
    pbcopy: `cat > ${home.outside.path("clipboard")}`,
    mdfind: "echo '/Applications/Visual Studio Code.app'; echo /System/Applications/Notes.app",
    open: "",
  });
  const { tools } = await allowDesktop(t, home);
  /** The arguments of each run of `program` that a call made. */
  const runs = async (program, tool, args) => {
    home.outside.write({ calls: "" });
    await tools.call(tool, args);
    const all = home.outside.text("calls").split("\0<end>\0");
    return all
      .map((call) => call.split("\0"))
      .flatMap(([name, ...rest]) => (name === program ? [rest] : []));
  };
  return { home, tools, replace, runs };
}

test("a Retina screenshot's pixels are the points that are clicked, at two scales", async (t) => {
  const { home, tools, runs, replace } = await startMac(t);
  for (const scale of [1, 2]) {
    await configure(home, { "computer.maxSide": scale === 1 ? 2000 : 400 });
    const { width, height, firstRed } = await pictureOf(await tools.call("computer_screenshot"));
    assert.deepEqual([width, height], [800 / scale, 500 / scale]);
    assert.deepEqual(firstRed, { x: 100 / scale, y: 50 / scale });
    const [words] = await runs("cliclick", "computer_click", firstRed);
    assert.equal(words.at(-1), `c:${99 + scale},${49 + scale}`);
    const { pointer } = (await tools.call("computer_info")).data;
    assert.deepEqual(pointer, { x: 120 / scale, y: 60 / scale });
  }
  assert.ok(
    !home
      .folder(".deskhand")
      .names()
      .some((name) => name.endsWith(".png")),
  );
  replace({ screencapture: "" });
  assertError(await tools.failure("computer_screenshot"), "DESKTOP", /Screen Recording/);
});

test("gestures, text and keys become cliclick's commands", async (t) => {
  const { home, tools, runs, replace } = await startMac(t);
  const at = { x: 5, y: 6 };
  for (const [tool, args, commands] of [
    ["click", { ...at, action: "move" }, "m:5,6"],
    ["click", { ...at, count: 2 }, "m:5,6|dc:5,6"],
    ["click", { ...at, button: "right" }, "m:5,6|rc:5,6"],
    ["click", { ...at, action: "drag", x2: 7, y2: 8 }, "m:5,6|dd:5,6|dm:7,8|du:7,8"],
    ["click", { action: "scroll", direction: "up", count: 2 }, "m:.|kp:page-up|kp:page-up"],
    ["type", { text: "-r 日本語 c:1,1\r\n\nend" }, "t:-r 日本語 c:1,1|kp:return|kp:return|t:end"],
    ["key", { key: "backspace", repeat: 2 }, "kp:delete|kp:delete"],
    ["key", { key: "S", modifiers: ["cmd", "shift"] }, "kd:cmd,shift|t:s|ku:cmd,shift"],
    ["type", { text: "貼る\n", paste: true }, "kd:cmd|t:v|ku:cmd"],
  ]) {
    assert.deepEqual(await runs("cliclick", `computer_${tool}`, args), [commands.split("|")]);
  }
  assert.equal(home.outside.text("clipboard"), "貼る\n");
  const middle = await tools.failure("computer_click", { ...at, button: "middle" });
  assertError(middle, "INVALID_ARGUMENTS", /macOS/);
  replace({ cliclick: "echo 'Accessibility privileges not enabled' >&2; exit 1" });
  assertError(await tools.failure("computer_click", at), "DESKTOP", /Accessibility/);
});

test("apps are listed and opened by name, never by path", async (t) => {
  const { home, tools, runs } = await startMac(t);
  assert.deepEqual((await tools.call("computer_info")).data.apps, ["Visual Studio Code", "Notes"]);
  assert.deepEqual(await runs("open", "computer_open_app", { name: "Notes" }), [["-a", "Notes"]]);
  const name = home.project.path("Notes.app");
  assertError(await tools.failure("computer_open_app", { name }), "NOT_FOUND");
});
