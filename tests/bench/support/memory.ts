// Memory and other figures of processes, from /proc.

import { readdirSync, readFileSync } from "node:fs";
import { sum } from "./samples.ts";

function statusField(pid: number, name: string, file = "status"): number {
  try {
    const status = readFileSync(`/proc/${pid}/${file}`, "utf8");
    return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0);
  } catch {
    // The process has just ended.
    return 0;
  }
}

export function residentMb(pid: number): number {
  return statusField(pid, "VmRSS") / 1024;
}

export function peakMb(pid: number): number {
  return statusField(pid, "VmHWM") / 1024;
}

/** Each page is divided among the processes that share it, so these can be summed. */
export function proportionalMb(pid: number): number {
  return statusField(pid, "Pss", "smaps_rollup") / 1024;
}

/** How often its threads have left a core so far. A sleeping thread adds one each time it wakes. */
export function contextSwitches(pid: number): number {
  const ofThread = (thread: string) =>
    statusField(pid, "voluntary_ctxt_switches", `task/${thread}/status`) +
    statusField(pid, "nonvoluntary_ctxt_switches", `task/${thread}/status`);
  return sum(readdirSync(`/proc/${pid}/task`).map(ofThread));
}

/** Heap and stacks, leaving out mapped files such as the database. */
export function privateMb(pid: number): number {
  return statusField(pid, "RssAnon") / 1024;
}

export function commandLine(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").slice(0, -1);
  } catch {
    // The process has just ended.
    return [];
  }
}

/** The given processes and all their descendants, each once. */
export function withDescendants(roots: number[]): number[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  const parents = pids.map((pid) => ({ pid, parent: statusField(pid, "PPid") }));
  const found = new Set(roots);
  for (const member of found) {
    for (const { pid, parent } of parents) if (parent === member) found.add(pid);
  }
  return [...found];
}
