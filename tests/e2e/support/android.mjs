// Android devices for a gateway: the real adbd, with stand-ins for the programs of Android itself.
//
// adbd is a root shell without a login, on every interface and on vsock. So it runs only in a private
// network, which it shares with the gateway and the adb server, and it cannot open a vsock.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { DESKHAND, TESTS_ROOT } from "./home.mjs";
import { modernRequest, Tools } from "./messages.mjs";
import { approving } from "./owner.mjs";
import { run } from "./processes.mjs";
import { Shell } from "./shell.mjs";
import { Stdio } from "./stdio.mjs";
import { defer, until } from "./test.mjs";
import { WrappedHome } from "./wrapped-home.mjs";

const ADBD = join(TESTS_ROOT, "../build/adbd");
export const SERVER_PORT = 5099;

const NO_VSOCK = `
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
int socket(int family, int type, int protocol) {
  if (family != AF_VSOCK) return syscall(SYS_socket, family, type, protocol);
  errno = EAFNOSUPPORT;
  return -1;
}`;

/** A phone plugged into the computer must not turn up in a test. */
const ISOLATE = `ip link set lo up &&
  { [ ! -d /dev/bus/usb ] || mount -t tmpfs none /dev/bus/usb; } && echo ready && exec cat`;

const RECORD = `printf '%s\\0' "\${0##*/}" "$@" '<end>' >> /data/calls`;
const STAND_INS = {
  input: "",
  am: "",
  monkey: "",
  reboot: "",
  wipe: "",
  fastboot: "",
  screencap: "cat /data/screen.png",
  uiautomator: `if [ -f /data/ui.xml ]; then cp /data/ui.xml "$2"; echo "UI hierchary dumped to: $2"
    else echo 'ERROR: could not get idle state.'; fi`,
  wm: "echo 'Physical size: 1080x2400'; echo 'Override size: 720x1600'",
  dumpsys: "echo '  topResumedActivity=ActivityRecord{5f1 u0 com.example.notes/.Main t12}'",
  pm: `case $1 in
    list) printf 'package:%s\\n' com.android.settings com.example.notes ;;
    install) for last; do :; done; cp "$last" /data/installed.apk; echo Success ;;
    *) echo Success ;; esac`,
  cmd: "",
  logcat: `if [ "$1" = -T ]; then exec tail -n "$2" -f /data/log; else tail -n "$2" /data/log; fi`,
};

let noVsock;

/** One device. `data` is its /data; of the computer it sees only the programs. */
class Device {
  #network;
  #child;

  constructor(network, port) {
    this.#network = network;
    this.port = port;
    this.serial = `127.0.0.1:${port}`;
    this.data = network.home.outside.folder(`device-${port}`);
    this.data.folder("local/tmp");
    this.data.write({ calls: "", "no-vsock.so": noVsock });
    this.replace(STAND_INS);
  }

  /** Gives `{program: shell commands}` to the device. Each records its arguments. */
  replace(programs) {
    for (const [name, commands] of Object.entries(programs)) {
      this.data.writeScripts({ [`bin/${name}`]: `${RECORD}\n${commands}` });
    }
  }

  /** The stand-ins' command lines since the last look. */
  calls() {
    const all = this.data.text("calls").split("\0<end>\0").slice(0, -1);
    this.data.write({ calls: "" });
    return all.map((call) => call.split("\0"));
  }

  async plugIn() {
    const triplet = fs.readdirSync(`${ADBD}/usr/lib`).find((name) => name.includes("-linux-"));
    const libraries = `/opt/usr/lib/${triplet}`;
    const system = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"];
    this.#child = this.#network.spawn("bwrap", [
      ...["--unshare-pid", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"],
      ...system.flatMap((path) => ["--ro-bind-try", path, path]),
      ...["--ro-bind", ADBD, "/opt", "--bind", this.data.root, "/data", "--chdir", "/"],
      ...["env", "-i", "PATH=/data/bin:/usr/bin:/bin", `ADBD_PORT=${this.port}`],
      ...[`LD_LIBRARY_PATH=${libraries}:${libraries}/android`, "LD_PRELOAD=/data/no-vsock.so"],
      "/opt/usr/lib/android-sdk/platform-tools/adbd",
    ]);
    await this.#network.connect(this.port);
    await this.#network.reaches(this.serial, "device");
  }

  /** The device dies, and adb still lists it. */
  async goOffline() {
    await this.#child.end();
    await this.#network.reaches(this.serial, "offline");
  }

  async unplug() {
    await this.#network.adb("disconnect", this.serial);
    await this.#child.end();
  }
}

/** Answers every greeting and signature with a new challenge, as a phone does until its owner agrees. */
const LOCKED_PHONE = `
const challenge = Buffer.alloc(44);
[0x48545541, 1, 0, 20, 0, 0xb7abaabe].forEach((word, at) => challenge.writeUInt32LE(word, 4 * at));
require("net").createServer((socket) => socket.on("data", (bytes) => {
  if (bytes.includes("CNXN") || bytes.includes("AUTH\\x02")) socket.write(challenge);
})).listen(process.argv[1], "127.0.0.1");`;

class Network {
  #t;
  #enter;
  #lastPort = 5600;

  static async enter(t, home) {
    const flags = ["--map-root-user", "--net", "--mount"];
    const holder = spawn("unshare", [...flags, "sh", "-c", ISOLATE], { env: home.env });
    const closed = once(holder, "close");
    const isReady = await Promise.race([once(holder.stdout, "data"), closed.then(() => false)]);
    assert.ok(isReady, "cannot make a private network");
    const network = new Network();
    network.#t = t;
    network.home = home;
    network.#enter = [`--target=${holder.pid}`, "--user", "--net", "--mount"];
    network.#enter.push("--preserve-credentials");
    home.launcher = ["nsenter", ...network.#enter, DESKHAND];
    defer(t, async () => {
      await home.attempt(["stop"]);
      await network.adb("kill-server");
      home.launcher = [DESKHAND];
      holder.stdin.end();
      await closed;
    });
    return network;
  }

  spawn(file, args) {
    const options = { env: this.home.env, stdio: "ignore" };
    const child = spawn("nsenter", [...this.#enter, file, ...args], options);
    const exited = once(child, "exit");
    const end = async () => {
      child.kill("SIGKILL");
      await exited;
    };
    defer(this.#t, end);
    return { end };
  }

  /** The owner's own adb. Resolves to its output. */
  async adb(...args) {
    const words = [...this.#enter, "adb", "-P", `${SERVER_PORT}`, ...args];
    const env = { ...this.home.env, TMPDIR: this.home.outside.root };
    return (await run("nsenter", words, { env })).stdout;
  }

  connect(port) {
    const isKnown = async () => !/refused/.test(await this.adb("connect", `127.0.0.1:${port}`));
    return until(`port ${port} answers`, isKnown);
  }

  reaches(serial, state) {
    const isThere = async () => (await this.adb("devices")).includes(`${serial}\t${state}`);
    return until(`${serial} is ${state}`, isThere);
  }

  async addDevice() {
    const device = new Device(this, ++this.#lastPort);
    await device.plugIn();
    return device;
  }

  /** Resolves to its serial. */
  async addLockedPhone() {
    const port = ++this.#lastPort;
    this.spawn(process.execPath, ["-e", LOCKED_PHONE, `${port}`]);
    await this.connect(port);
    await this.reaches(`127.0.0.1:${port}`, "unauthorized");
    return `127.0.0.1:${port}`;
  }
}

async function compileNoVsock({ outside, env }) {
  const args = ["-shared", "-fPIC", "-x", "c", "-", "-o", outside.path("no-vsock.so")];
  const { code, stderr } = await run("gcc", args, { env, input: NO_VSOCK });
  assert.equal(code, 0, stderr);
  return outside.bytes("no-vsock.so");
}

/**
 * A gateway in a private network that has no device and no adb server yet. `tools` has an owner who
 * approves every call, and `unapproved` has none. The options are those of `Home`.
 */
export async function startWithoutDevice(t, { config, ...options } = {}) {
  assert.ok(fs.existsSync(ADBD), `${ADBD} is missing: run ./dev test adb`);
  const settings = { tools: { profile: "full" }, adb: { port: SERVER_PORT }, ...config };
  const home = new WrappedHome(t, { ...options, config: settings });
  noVsock ??= await compileNoVsock(home);
  const network = await Network.enter(t, home);
  await home.cli("start");
  // Its port is out of the test's reach, and its socket file is not.
  const stdio = new Stdio(t, home);
  const unapproved = new Tools(
    async (params) => (await stdio.ask(modernRequest("tools/call", params))).result,
  );
  const tools = approving(home, unapproved);
  const { project } = home;
  return { home, project, network, tools, unapproved, shell: new Shell(tools, project) };
}

/** The same with one `device`, on the adb server that the gateway has started. */
export async function startAndroid(t, options) {
  const android = await startWithoutDevice(t, options);
  await android.tools.call("adb_devices");
  return { ...android, device: await android.network.addDevice() };
}
