import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Folder } from "./folder.mjs";
import { isAlive, killIfAlive, run } from "./processes.mjs";
import { defer, until } from "./test.mjs";

export const TESTS_ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DESKHAND = resolve(
  process.env.DESKHAND_BIN ?? join(TESTS_ROOT, "../build/release/deskhand"),
);

const GIT_IDENTITY = "[user]\n\tname = Test Owner\n\temail = owner@example.invalid\n";

/**
 * A scratch HOME holding a `project` folder, and the environment that goes with it. Nothing is
 * inherited from the test's own environment. It is removed when the test ends.
 *
 * Options: `files` for the project, `homeFiles`, extra `env`, and `config` to merge into
 * config.json (null leaves the state folder absent).
 */
export class Home extends Folder {
  constructor(t, { files = {}, homeFiles = {}, env = {}, config = {} } = {}) {
    assert.ok(fs.existsSync(DESKHAND), `${DESKHAND} is missing: run ./dev build`);
    const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "deskhand-")));
    super(join(scratch, "home"), {
      HOME: join(scratch, "home"),
      PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      ...env,
    });
    /** Scratch space that is not under HOME. */
    this.outside = new Folder(join(scratch, "outside"), this.env);
    this.project = this.folder("project");
    this.project.write(files);
    this.write({ ".gitconfig": GIT_IDENTITY, ...homeFiles });
    if (config) {
      fs.mkdirSync(this.path(".deskhand"), { mode: 0o700 });
      const settings = { gateway: { port: 0 }, ...config };
      this.write({ ".deskhand/config.json": JSON.stringify(settings, null, 2) });
    }
    defer(t, () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
    defer(t, () => this.#stopBackgroundGateway());
  }

  /** Runs a deskhand command, whatever its exit status. */
  attempt(args, { input } = {}) {
    return run(DESKHAND, args, { env: this.env, cwd: this.root, input });
  }

  /** Runs a deskhand command that must succeed. Resolves to its output. */
  async cli(...args) {
    const { code, stdout, stderr } = await this.attempt(args);
    assert.equal(code, 0, `deskhand ${args.join(" ")}: ${stderr}${stdout}`);
    return stdout;
  }

  async cliJson(...args) {
    return JSON.parse(await this.cli(...args, "--json"));
  }

  /** Runs a deskhand command that must fail with one line. Resolves to that line. */
  async cliFailure(...args) {
    const { code, signal, stdout, stderr } = await this.attempt(args);
    const command = `deskhand ${args.join(" ")}`;
    assert.equal(signal, null, `${command} was ended by a signal: ${stderr}`);
    assert.notEqual(code, 0, `${command} succeeded: ${stdout}`);
    assert.match(stderr, /^.+\n$/, `${command} should explain itself in one line: ${stderr}`);
    return stderr.trim();
  }

  async token() {
    return (await this.cli("token", "show")).trim();
  }

  /** The audit log, oldest call first. */
  async audit() {
    const lines = (await this.cli("audit", "export")).split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  }

  /** The pid of the gateway that runs on this home, if any. */
  async gatewayPid() {
    const { stdout } = await this.attempt(["status", "--json"]);
    return (stdout.startsWith("{") && JSON.parse(stdout).pid) || undefined;
  }

  async #stopBackgroundGateway() {
    const pid = await this.gatewayPid();
    if (!pid) return;
    try {
      await this.cli("stop");
      await until("the gateway has stopped", () => !isAlive(pid));
    } catch (error) {
      killIfAlive(pid);
      throw error;
    }
  }
}
