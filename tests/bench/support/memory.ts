// Memory figures from /proc.

import { readdirSync, readFileSync } from "node:fs";

function statusField(pid: number, name: string): number {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0);
  } catch {
    // The process has just ended.
    return 0;
  }
}

export function residentMb(pid: number): number {
  return statusField(pid, "VmRSS") / 1024;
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
