import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { DESKHAND, Home } from "./home.mjs";
import { Endpoint } from "./http.mjs";
import { defer } from "./test.mjs";

const STOP_DEADLINE_MS = 20_000;

/** `deskhand serve` on a free port. The test fails if it crashes or does not stop cleanly. */
export class Gateway {
  #t;
  #child;
  #exit;
  #log = "";

  constructor(t, home) {
    this.#t = t;
    this.home = home;
    defer(t, () => this.stop());
  }

  get pid() {
    return this.#child.pid;
  }

  /** Everything the gateway has printed. */
  get log() {
    return this.#log;
  }

  /** Starts it, also after `stop` or `kill`; `http` and `tools` then reach the new port. */
  async start() {
    const { env, root } = this.home;
    const child = spawn(DESKHAND, ["serve", "--port", "0"], { env, cwd: root });
    this.#child = child;
    this.#exit = once(child, "exit");
    child.stderr.on("data", (chunk) => {
      this.#log += chunk;
    });
    const url = await new Promise((resolve, reject) => {
      let stdout = "";
      child.stdout.on("data", (chunk) => {
        stdout += chunk;
        this.#log += chunk;
        const found = /(http:\/\/127\.0\.0\.1:\d+\/mcp).*\n/.exec(stdout);
        if (found) resolve(found[1]);
      });
      child.on("close", () => reject(new Error(`the gateway did not start: ${this.#log}`)));
    });
    this.http = new Endpoint(this.#t, url, await this.home.token());
    this.tools = this.http.tools;
    return this;
  }

  async stop() {
    if (!this.#child) return;
    const { code, signal } = await this.#end("SIGTERM");
    assert.equal(code, 0, `the gateway ended with ${signal ?? code}: ${this.#log}`);
  }

  async kill() {
    await this.#end("SIGKILL");
  }

  async restart() {
    await this.stop();
    return this.start();
  }

  async #end(request) {
    const child = this.#child;
    this.#child = undefined;
    child.kill(request);
    const timer = setTimeout(() => child.kill("SIGKILL"), STOP_DEADLINE_MS);
    const [code, signal] = await this.#exit;
    clearTimeout(timer);
    // A job that outlives the gateway must not keep the test's process waiting on these.
    for (const stream of child.stdio) stream.destroy();
    return { code, signal };
  }
}

/** A scratch home, made with the options of `Home`, and a gateway running on it. */
export async function startGateway(t, options) {
  const home = new Home(t, options);
  const gateway = await new Gateway(t, home).start();
  return { home, project: home.project, gateway, http: gateway.http, tools: gateway.tools };
}
