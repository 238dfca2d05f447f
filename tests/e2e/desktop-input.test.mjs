// The mouse and the keyboard, as a real window receives them under X11 and under Wayland.
import assert from "node:assert/strict";
import {
  pictureOf,
  SCREEN,
  SQUARE,
  startDesktop,
  startSway,
  startX11,
} from "./support/desktop.mjs";
import { configure } from "./support/owner.mjs";
import { assertError, numbered } from "./support/results.mjs";
import { test, until } from "./support/test.mjs";

const DESKTOPS = { X11: startX11, sway: startSway };
const BUTTONS = ["button-press", "button-release"];

const brief = ({ kind, x, y, button, direction }) => `${kind} ${button ?? direction} at ${x},${y}`;

/** The square's first and last pixels in a screenshot must be what a click there hits. */
async function assertPixelsAreCoordinates({ home, tools, window }) {
  for (const scale of [1, 2]) {
    await configure(home, { "computer.maxSide": SCREEN.width / scale });
    const picture = await until("the window is drawn", async () => {
      const seen = await pictureOf(await tools.call("computer_screenshot"));
      return seen.firstRed && seen;
    });
    const [width, height] = [SCREEN.width / scale, SCREEN.height / scale];
    const corner = (far) => ({
      x: (SQUARE.x + far * SQUARE.side) / scale - far,
      y: (SQUARE.y + far * SQUARE.side) / scale - far,
    });
    const [firstRed, lastRed] = [corner(0), corner(1)];
    assert.deepEqual(picture, { mimeType: "image/png", width, height, firstRed, lastRed });
    const { data } = await tools.call("computer_info");
    assert.deepEqual([data.width, data.height], [width, height]);
    for (const point of [firstRed, lastRed, { x: width - 1, y: height - 1 }]) {
      await tools.call("computer_click", point);
      const [{ x, y }] = await window.take(1, "button-press");
      assert.deepEqual({ x: Math.floor(x / scale), y: Math.floor(y / scale) }, point);
    }
    const beyond = await tools.failure("computer_click", { x: width, y: 0 });
    assertError(beyond, "INVALID_ARGUMENTS", RegExp(`${width} by ${height}`));
    await tools.call("computer_type", { text: "x" });
    await window.holds("x".repeat(scale));
  }
}

for (const [name, start] of Object.entries(DESKTOPS)) {
  test(`${name}: a screenshot's pixels are the coordinates, at two scales`, async (t) => {
    const desktop = await startDesktop(t, start);
    await assertPixelsAreCoordinates(desktop);
    const jpeg = await pictureOf(
      await desktop.tools.call("computer_screenshot", { format: "jpg" }),
    );
    assert.deepEqual([jpeg.mimeType, jpeg.width], ["image/jpeg", SCREEN.width / 2]);
    assert.ok(Math.abs(jpeg.firstRed.x - SQUARE.x / 2) <= 2);
  });

  test(`${name}: the mouse moves, clicks, drags and scrolls`, async (t) => {
    const config = { computer: { maxSide: SCREEN.width / 2 } };
    const { tools, window } = await startDesktop(t, start, { config });
    const act = async (args, count, ...kinds) => {
      await tools.call("computer_click", args);
      return (await window.take(count, ...kinds)).map(brief);
    };
    await tools.call("computer_click", { action: "move", x: 200, y: 100 });
    await window.events.next(
      ({ kind, x, y }) => kind === "motion-notify" && x === 401 && y === 201,
    );
    const { pointer } = (await tools.call("computer_info")).data;
    assert.deepEqual(pointer, name === "X11" ? { x: 200, y: 100 } : null);

    for (const [button, number] of Object.entries({ left: 1, middle: 2, right: 3 })) {
      assert.deepEqual(await act({ x: 200, y: 100, button }, 2, ...BUTTONS), [
        `button-press ${number} at 401,201`,
        `button-release ${number} at 401,201`,
      ]);
    }
    const twice = await act({ x: 250, y: 100, count: 2 }, 1, "2button-press");
    assert.deepEqual(twice, ["2button-press 1 at 501,201"]);
    await window.take(4, ...BUTTONS);

    assert.deepEqual(await act({ action: "drag", x: 50, y: 90, x2: 450, y2: 290 }, 2, ...BUTTONS), [
      "button-press 1 at 101,181",
      "button-release 1 at 901,581",
    ]);
    assert.ok(
      window.events.all.some(({ x, y }) => x === 501 && y === 381),
      "no motion on the way",
    );

    for (const direction of ["down", "up", "left", "right"]) {
      const args = { action: "scroll", x: 300, y: 300, direction, count: 3 };
      const expected = numbered(3, () => `scroll ${direction} at 601,601`);
      assert.deepEqual(await act(args, 3, "scroll"), expected);
    }
    assert.deepEqual(await act({ action: "scroll" }, 1, "scroll"), ["scroll down at 601,601"]);
  });

  test(`${name}: text is typed and pasted as it is, Japanese too`, async (t) => {
    const { tools, window } = await startDesktop(t, start);
    let expected = "";
    for (const [text, paste] of [
      [`--help ${String.fromCharCode(...numbered(95, (n) => n + 31))}\n\tnext\n`],
      ["こんにちは、世界。Éé ok 🙂"],
      ["貼り付け $(id)\nline\n", true],
      ["after"],
      [numbered(9000, (n) => `row ${n}\n`).join(""), true],
    ]) {
      await tools.call("computer_type", { text, paste });
      expected += text;
      await window.holds(expected);
    }
    await tools.call("computer_key", { key: "a", modifiers: ["ctrl"] });
    await Promise.all(["a", "b"].map((c) => tools.call("computer_type", { text: c.repeat(40) })));
    const { text } = await window.events.next((event) => /^[ab]{80}$/.test(event.text));
    assert.match(text, /^(a{40}|b{40}){2}$/);
    const long = await tools.failure("computer_type", { text: "x".repeat(5001) });
    assertError(long, "INVALID_ARGUMENTS", /paste/);
  });

  test(`${name}: keys arrive with their modifiers, which are then let go`, async (t) => {
    const { tools, window } = await startDesktop(t, start);
    for (const [key, modifiers, chord, repeat = 1] of [
      ["enter", [], "Return"],
      ["s", ["ctrl"], "ctrl+s"],
      ["S", ["ctrl"], "ctrl+s"],
      ["t", ["ctrl", "shift"], "ctrl+shift+T"],
      ["F5", ["alt"], "alt+F5"],
      ["e", ["cmd"], "cmd+e"],
      ["-", ["ctrl"], "ctrl+minus"],
      ["Page_Down", [], "Page_Down"],
      ["ArrowLeft", ["shift"], "shift+Left"],
      ["backspace", [], "BackSpace", 3],
      ["7", [], "7"],
      ["Q", [], name === "X11" ? "shift+Q" : "Q"],
      ["tab", ["shift"], "shift+ISO_Left_Tab"],
    ]) {
      await tools.call("computer_key", { key, modifiers, repeat });
      for (const event of await window.take(repeat, "key")) assert.equal(event.chord, chord);
    }
    const unknown = await tools.failure("computer_key", { key: "ctrl+s" });
    assertError(unknown, "INVALID_ARGUMENTS", /Unknown key/, /enter/, /modifiers/);
  });
}

test("sway: pixels are the coordinates on a screen of double density too", async (t) => {
  await assertPixelsAreCoordinates(await startDesktop(t, (_, home) => startSway(t, home, 2)));
});
