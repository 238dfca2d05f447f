// Desktops of the test's own, each with one real window that tells what it receives.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Home } from "./home.mjs";
import { Inbox } from "./inbox.mjs";
import { connect } from "./owner.mjs";
import { defer, until } from "./test.mjs";

export const SCREEN = { width: 1280, height: 800 };
export const SQUARE = { x: 600, y: 400, side: 40 };

const WINDOW = fileURLToPath(new URL("desktop-window.py", import.meta.url));
const NOBODY = { uid: 65534, gid: 65534 };

/** A program that ends with the test. Gives the lines that it prints. */
function keep(t, file, args, options) {
  const child = spawn(file, args, { stdio: ["ignore", "pipe", "ignore"], ...options });
  const exited = once(child, "exit");
  defer(t, async () => {
    child.kill();
    await exited;
  });
  return createInterface({ input: child.stdout });
}

/** Resolves to the environment of its programs. */
export async function startX11(t, home) {
  const screen = `${SCREEN.width}x${SCREEN.height}x24`;
  const args = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", screen];
  const [number] = await once(keep(t, "Xvfb", args, { env: home.env }), "line");
  return { DISPLAY: `:${number}` };
}

/** Holds a virtual pointer, as windows listen for one only while the seat has one. */
async function plugInMouse(t, path) {
  const socket = net.connect(path).on("error", () => {});
  defer(t, () => socket.destroy());
  const words = (...all) => Buffer.from(Uint32Array.from(all).buffer);
  const send = (object, opcode, ...parts) => {
    const body = Buffer.concat(parts);
    socket.write(Buffer.concat([words(object, ((body.length + 8) << 16) | opcode), body]));
  };
  let heard = Buffer.alloc(0);
  socket.on("data", (bytes) => {
    heard = Buffer.concat([heard, bytes]);
  });
  const hear = async (bytes) => {
    while (!heard.includes(bytes)) await once(socket, "data");
    return heard.indexOf(bytes);
  };
  const manager = Buffer.from("zwlr_virtual_pointer_manager_v1\0");
  send(1, 1, words(2));
  const at = await hear(manager);
  send(2, 0, heard.subarray(at - 8, at), manager, words(1, 3));
  send(3, 0, words(0, 4));
  send(1, 0, words(5));
  await hear(words(5, 12 << 16));
}

/** As `startX11`. With a `density` of 2, each point is two pixels wide. */
export async function startSway(t, home, density = 1) {
  const folder = fs.mkdtempSync(join(tmpdir(), "deskhand-sway-"));
  defer(t, () => fs.rmSync(folder, { recursive: true, force: true }));
  const user = process.getuid() === 0 ? NOBODY : {};
  if (user.uid) fs.chownSync(folder, user.uid, user.gid);
  const mode = `${SCREEN.width * density}x${SCREEN.height * density}`;
  const config = ["xwayland disable", "swaybg_command -", "default_border none"];
  config.push(`output * mode ${mode} scale ${density}`, `exec touch ${folder}/ready`);
  fs.writeFileSync(join(folder, "config"), config.join("\n"));
  const env = { PATH: "/usr/bin:/bin", HOME: folder, XDG_RUNTIME_DIR: folder };
  const headless = { WLR_BACKENDS: "headless", WLR_RENDERER: "pixman" };
  keep(t, "sway", ["--config", join(folder, "config")], {
    env: { ...env, ...headless, WLR_LIBINPUT_NO_DEVICES: "1" },
    cwd: folder,
    ...user,
  });
  await until("sway has started", () => fs.existsSync(join(folder, "ready")));
  const session = { XDG_RUNTIME_DIR: folder, WAYLAND_DISPLAY: "wayland-1" };
  await plugInMouse(t, join(folder, "wayland-1"));
  // The same for a keyboard.
  keep(t, "wtype", ["-s", "600000"], { env: { ...home.env, ...session } });
  return session;
}

class Window {
  events = new Inbox();

  constructor(t, env) {
    const quiet = { NO_AT_BRIDGE: "1", GSETTINGS_BACKEND: "memory", GTK_IM_MODULE: "simple" };
    keep(t, "/usr/bin/python3", [WINDOW], { env: { ...env, ...quiet } })
      .on("line", (line) => this.events.push(JSON.parse(line)))
      .on("close", () => this.events.close());
  }

  /** The next `count` events of these kinds. */
  async take(count, ...kinds) {
    const taken = [];
    while (taken.length < count) {
      taken.push(await this.events.next(({ kind }) => kinds.includes(kind)));
    }
    return taken;
  }

  /** Waits until the field holds `expected`. */
  async holds(expected) {
    const text = () => this.events.all.findLast(({ kind }) => kind === "text")?.text;
    await until("the text has come", () => text() === expected).catch(() => {});
    assert.equal(text(), expected);
  }
}

/** A home with the full profile whose helper programs may be in ~/.local/bin. */
export function desktopHome(t, { config, ...options } = {}) {
  const home = new Home(t, { ...options, config: { tools: { profile: "full" }, ...config } });
  home.env.PATH = `${home.folder(".local/bin").root}:${home.env.PATH}`;
  return home;
}

/** Starts a gateway on `home`, and turns desktop control on. */
export async function allowDesktop(t, home) {
  await home.cli("start");
  await home.cli("desktop", "on", "--yes");
  return connect(t, home);
}

/** A gateway that may use the desktop that `start` makes, and a window with the focus on it. */
export async function startDesktop(t, start, options) {
  const home = desktopHome(t, options);
  Object.assign(home.env, await start(t, home));
  const window = new Window(t, home.env);
  const { tools } = await allowDesktop(t, home);
  await window.take(1, "focus");
  return { home, tools, window };
}

/** The picture of a result, as ffmpeg reads it. */
export async function pictureOf({ content }) {
  const { data, mimeType } = content.find(({ type }) => type === "image");
  const args = "-v error -i - -f image2pipe -c:v ppm -pix_fmt rgb24 -".split(" ");
  const ffmpeg = spawn("ffmpeg", args, { env: { PATH: "/usr/bin:/bin" } });
  ffmpeg.stdin.end(Buffer.from(data, "base64"));
  const bytes = Buffer.concat(await ffmpeg.stdout.toArray());
  const [head, ...sides] = /^P6\n(\d+) (\d+)\n255\n/.exec(bytes.toString("latin1", 0, 30));
  const [width, height] = sides.map(Number);
  const red = [];
  for (let index = 0, at = head.length; at < bytes.length; index++, at += 3) {
    if (bytes[at] > 190 && bytes[at + 1] < 110 && bytes[at + 2] < 110) {
      red.push({ x: index % width, y: Math.floor(index / width) });
    }
  }
  return { mimeType, width, height, firstRed: red[0], lastRed: red.at(-1) };
}
