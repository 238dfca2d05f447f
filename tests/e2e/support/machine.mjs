// A home on a computer that has only the programs that a test gives it, and no internet.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { DESKHAND, Home } from "./home.mjs";
import { Internet } from "./internet.mjs";
import { Sleeper } from "./processes.mjs";
import { defer, until } from "./test.mjs";

const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

export const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

export function systemProgram(name) {
  const paths = SYSTEM_PATH.split(":").map((folder) => join(folder, name));
  const path = paths.find((each) => fs.existsSync(each));
  assert.ok(path, `${name} is not installed`);
  return path;
}

/** A script on the machine's PATH that notes how it is called. */
class StandIn {
  #machine;
  #name;

  constructor(t, machine, name) {
    this.#machine = machine;
    this.#name = name;
    this.sleeper = new Sleeper(t);
    this.path = machine.bin.path(name);
  }

  /** Sets the shell commands of later runs. If they do not exit, it stays as the `sleeper`. */
  does(commands) {
    const notes = (kind) => quoted(this.#machine.outside.path(`${this.#name}.${kind}`));
    const lines = [
      `env > ${notes("env")}`,
      `printf '%s\\n' "$*" >> ${notes("calls")}`,
      commands,
      `exec ${this.sleeper.command}`,
    ];
    // A run in progress must not read half of the new script.
    this.#machine.bin.writeScripts({ draft: lines.join("\n") });
    fs.renameSync(this.#machine.bin.path("draft"), this.path);
    return this;
  }

  #lines(kind) {
    const { outside } = this.#machine;
    const name = `${this.#name}.${kind}`;
    return outside.has(name) ? outside.text(name).split("\n").slice(0, -1) : [];
  }

  /** The arguments of each run so far, as one string. */
  get calls() {
    return this.#lines("calls");
  }

  /** The `NAME=value` lines of the last run. */
  get environment() {
    return this.#lines("env");
  }
}

/**
 * Its PATH is ~/.local/bin alone, so that no real ssh, tunnel, systemctl or browser can run, and
 * its https requests go to `internet`. The options are those of `Home`.
 */
export class Machine extends Home {
  #t;

  static async create(t, { config = {}, ...options } = {}) {
    const ports = { dashboard: { port: 0 } };
    const machine = new Machine(t, { ...options, config: config && { ...ports, ...config } });
    machine.#t = t;
    machine.bin = machine.folder(".local/bin");
    machine.bin.link({ node: process.execPath });
    for (const name of ["bash", "cat", "env", "git", "sh", "sleep"]) {
      machine.bin.link({ [name]: systemProgram(name) });
    }
    machine.internet = await Internet.start(t, machine);
    Object.assign(machine.env, { PATH: machine.bin.root }, machine.internet.env);
    return machine;
  }

  standIn(name, commands) {
    return new StandIn(this.#t, this, name).does(commands);
  }

  async api(name, input = {}) {
    return JSON.parse(await this.cli("api", name, JSON.stringify(input)));
  }

  /** Resolves to the tunnel's status once it is in `state`, and `fits`. */
  tunnelIs(state, fits = () => true) {
    return until(`the tunnel is ${state}`, async () => {
      const status = await this.api("tunnel.status");
      return status.state === state && fits(status) && status;
    });
  }

  /** Runs a deskhand command on a real terminal, typing the next of `answers` at each question. */
  async onTerminal(args, { answers = [], env } = {}) {
    const command = [DESKHAND, ...args].map(quoted).join(" ");
    const child = spawn(systemProgram("script"), ["-qec", command, "/dev/null"], {
      env: { ...this.env, TERM: "xterm", ...env },
      cwd: this.root,
    });
    defer(this.#t, () => child.kill("SIGKILL"));
    let screen = "";
    let questions = 0;
    child.stdout.setEncoding("utf8").on("data", (chunk) => {
      screen += chunk;
      const shown = screen.match(/\[y\/n\]/gi)?.length ?? 0;
      for (; questions < shown; questions++) child.stdin.write(`${answers[questions] ?? "n"}\n`);
    });
    const [code] = await once(child, "close");
    assert.equal(questions, answers.length, screen);
    return { code, screen: screen.replaceAll("\r\n", "\n") };
  }
}
