// Gateways that start in unusual surroundings.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { DESKHAND, Home } from "./home.mjs";
import { connect, lacks } from "./owner.mjs";
import { run } from "./processes.mjs";
import { Shell } from "./shell.mjs";
import { defer, unavailable } from "./test.mjs";

/** A home whose deskhand commands, `start` among them, are run as `launcher` plus arguments. */
export class WrappedHome extends Home {
  launcher = [DESKHAND];

  attempt(args, { input } = {}) {
    const [file, ...leading] = this.launcher;
    return run(file, [...leading, ...args], { env: this.env, cwd: this.root, input });
  }

  /** Starts the gateway in the background. */
  async start(t) {
    await this.cli("start");
    const { tools } = await connect(t, this);
    return { tools, shell: new Shell(tools, this.project) };
  }

  /**
   * Moves later commands into a new user and mount namespace, in which `setup` has run. Resolves
   * to a function that runs a shell command there, or to nothing if the test had to be skipped.
   */
  async enterNamespace(t, setup) {
    if (lacks(t, this, "unshare", "nsenter")) return;
    const options = { env: this.env, cwd: this.root };
    const script = `${setup} && echo ready && exec cat`;
    const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", script], options);
    const closed = once(holder, "close");
    if (!(await Promise.race([once(holder.stdout, "data"), closed.then(() => false)]))) {
      return unavailable(t, `cannot run this in a user namespace: ${setup}`);
    }
    const enter = [`--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
    this.launcher = ["nsenter", ...enter, DESKHAND];
    defer(t, async () => {
      await this.attempt(["stop"]);
      this.launcher = [DESKHAND];
      holder.stdin.end();
      await closed;
    });
    return (command) => run("nsenter", [...enter, "sh", "-c", command], options);
  }
}
