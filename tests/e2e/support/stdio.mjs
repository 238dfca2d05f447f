import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { DESKHAND } from "./home.mjs";
import { Inbox } from "./inbox.mjs";
import { initialize, LEGACY, notification } from "./messages.mjs";
import { defer } from "./test.mjs";

/** `deskhand stdio`, line by line. Output that is not JSON fails the test. */
export class Stdio {
  messages = new Inbox();

  constructor(t, home, command = ["stdio"]) {
    const [file, ...leading] = home.launcher ?? [DESKHAND];
    this.child = spawn(file, [...leading, ...command], {
      env: home.env,
      cwd: home.root,
      stdio: ["pipe", "pipe", "ignore"],
    });
    /** Resolves to the exit code. */
    this.exited = once(this.child, "exit").then(([code]) => code);
    this.child.stdin.on("error", () => {}); // An early exit shows as a missing reply.
    createInterface({ input: this.child.stdout })
      .on("line", (line) => this.messages.push(JSON.parse(line)))
      .on("close", () => this.messages.close());
    defer(t, async () => {
      this.child.stdout.destroy();
      this.child.kill("SIGKILL");
      await this.exited;
    });
  }

  /** Sends a message, or raw text or bytes, as one line. */
  send(body) {
    const raw = typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    this.child.stdin.write(raw);
    this.child.stdin.write("\n");
  }

  /** Sends a request and resolves to its response. */
  ask(message) {
    this.send(message);
    return this.messages.next((reply) => reply.id === message.id);
  }

  async handshake(version = LEGACY) {
    const { result } = await this.ask(initialize(version));
    this.send(notification("notifications/initialized"));
    return result;
  }

  /** Ends its input and resolves to its exit code. */
  close() {
    this.child.stdin.end();
    return this.exited;
  }
}
