// Starts and ends programs. Only processes started here are ever signalled.

import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Scratch } from "./scratch.ts";

/** No single wait in the benchmark is longer than this. */
export const patienceMs = 60_000;

const aborts = new Set<() => void>();

/** Registers a clean-up for an interrupted run, and returns a function that withdraws it. */
export function onAbort(cleanUp: () => void): () => void {
  aborts.add(cleanUp);
  return () => aborts.delete(cleanUp);
}

export function abortAll(): void {
  for (const cleanUp of [...aborts].reverse()) cleanUp();
}

/** Runs a program in the project and returns its output; throws unless it succeeds. */
export function run(scratch: Scratch, [program = "", ...args]: string[]): string {
  return execFileSync(program, args, {
    cwd: scratch.project,
    env: scratch.env,
    encoding: "utf8",
    stdio: "pipe",
    timeout: patienceMs,
    maxBuffer: 64 << 20,
  });
}

/** Waits for a process's background work to end: until all its threads have slept for a while. */
export async function untilIdle(pid: number): Promise<void> {
  const isBusy = (thread: string) => {
    try {
      return /\) [RD] /.test(readFileSync(`/proc/${pid}/task/${thread}/stat`, "utf8"));
    } catch {
      // The thread has just ended.
      return true;
    }
  };
  // Such work has the lowest priority, so a busy machine holds it up for long.
  const deadline = performance.now() + 5 * patienceMs;
  for (let quiet = 0; quiet < 10; await sleep(20)) {
    quiet = readdirSync(`/proc/${pid}/task`).some(isBusy) ? 0 : quiet + 1;
    if (performance.now() > deadline) throw new Error(`process ${pid} never came to rest`);
  }
}

/** A long-lived program in a process group of its own, so that its children end with it. */
export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  readonly pid: number;
  /** Resolves, when the program ends, to an error for whoever was still waiting on it. */
  readonly ended: Promise<Error>;
  private errors = "";

  constructor(scratch: Scratch, [program = "", ...args]: string[], env = {}) {
    const options = { cwd: scratch.project, env: { ...scratch.env, ...env }, detached: true };
    this.process = spawn(program, args, options);
    if (this.process.pid === undefined) {
      this.process.on("error", () => {});
      throw new Error(`cannot start ${program}`);
    }
    this.pid = this.process.pid;
    // A broken pipe is reported through `ended`.
    this.process.stdin.on("error", () => {});
    this.process.stderr.on("data", (chunk) => {
      this.errors = (this.errors + chunk).slice(-300);
    });
    const withdraw = onAbort(() => this.signalGroup("SIGKILL"));
    this.ended = new Promise((resolve) => {
      this.process.on("exit", (code, signal) => {
        this.signalGroup("SIGKILL");
        withdraw();
        resolve(new Error(`${program} ended with ${code ?? signal}: ${this.errors}`));
      });
    });
  }

  /** Waits for `pattern` on standard output and returns the match. */
  async waitFor(pattern: RegExp): Promise<string> {
    let output = "";
    const seen = new Promise<string>((resolve) => {
      this.process.stdout.on("data", (chunk) => {
        output = (output + chunk).slice(-4096);
        const match = pattern.exec(output);
        if (match) resolve(match[0]);
      });
    });
    const late = sleep(patienceMs, new Error(`never printed ${pattern}`), { ref: false });
    const outcome = await Promise.race([seen, this.ended, late]);
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  async stop(): Promise<void> {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    this.signalGroup("SIGTERM");
    const timer = setTimeout(() => this.signalGroup("SIGKILL"), 2000);
    await this.ended;
    clearTimeout(timer);
  }

  private signalGroup(signal: NodeJS.Signals): void {
    try {
      process.kill(-this.pid, signal);
    } catch {
      // The group is already empty.
    }
  }
}
