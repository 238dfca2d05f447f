// Starting programs, and observing processes through /proc.
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { defer, until } from "./test.mjs";

const RUN_DEADLINE_MS = 60_000;

/** Runs a program to its end, with exactly the environment `env`. */
export function run(file, args, { env, cwd, input = "" }) {
  return new Promise((resolve, reject) => {
    const child = spawn(file, args, { env, cwd, timeout: RUN_DEADLINE_MS, killSignal: "SIGKILL" });
    const stdout = [];
    const stderr = [];
    child.stdout.on("data", (chunk) => stdout.push(chunk));
    child.stderr.on("data", (chunk) => stderr.push(chunk));
    child.stdin.on("error", () => {}); // A program may exit without reading its input.
    child.stdin.end(input);
    child.on("error", reject);
    child.on("close", (code, signal) =>
      resolve({
        code,
        signal,
        stdout: Buffer.concat(stdout).toString(),
        stderr: Buffer.concat(stderr).toString(),
      }),
    );
  });
}

function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return ""; // The process has gone.
  }
}

/** False for a zombie too, which may linger in a container that has no init. */
export function isAlive(pid) {
  return /^State:\s+[^ZX\s]/m.test(procFile(pid, "status"));
}

/** A sanitizer's shadow and quarantine would swamp the program's own memory, so then none is counted. */
function memoryBytes(pid, field) {
  if (process.env.DESKHAND_SANITIZED) return 0;
  return new RegExp(`^${field}:\\s+(\\d+) kB`, "m").exec(procFile(pid, "status"))[1] * 1024;
}

/** Heap and stacks in memory, leaving out mapped files such as the database. */
export const privateBytes = (pid) => memoryBytes(pid, "RssAnon");
export const peakBytes = (pid) => memoryBytes(pid, "VmHWM");

export function killIfAlive(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/**
 * A long `sleep` to put in a job. Jobs have a PID namespace of their own, so the test finds its
 * processes from outside by their duration, which is unique.
 */
export class Sleeper {
  #seconds = `300.${randomInt(1e11, 1e12)}`;
  command = `sleep ${this.#seconds}`;

  constructor(t) {
    defer(t, () => this.pids().forEach(killIfAlive));
  }

  pids() {
    return readdirSync("/proc")
      .filter((pid) => /^\d+$/.test(pid))
      .filter((pid) => procFile(pid, "cmdline") === `sleep\0${this.#seconds}\0`)
      .map(Number);
  }

  started(count = 1) {
    return until(`${this.command} runs`, () => this.pids().length >= count);
  }

  gone() {
    return until(`${this.command} has ended`, () => this.pids().length === 0);
  }
}
