// Describes the machine and the versions, without which the figures mean nothing.

import { readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, machine, release, totalmem } from "node:os";
import { join } from "node:path";
import { benchDir } from "./paths.ts";
import { run } from "./processes.ts";
import type { Scratch } from "./scratch.ts";

export function describeMachine(scratch: Scratch): string {
  const version = (program: string) =>
    `${program} ${/\d+\.\d+\.\d+/.exec(run(scratch, [program, "--version"]))?.[0]}`;
  const system = /^PRETTY_NAME="(.*)"/m.exec(readFileSync("/etc/os-release", "utf8"))?.[1];
  const manifest = JSON.parse(readFileSync(join(benchDir, "package.json"), "utf8"));
  const peers = Object.entries(manifest.dependencies).map((entry) => entry.join(" "));
  const user = process.getuid?.() === 0 ? "root" : "an ordinary user";
  const memory = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
  return [
    `- Machine: ${availableParallelism()} cores of ${cpus()[0]?.model} (${machine()}), ${memory}`,
    `- System: ${system}, Linux ${release()}, ${scratch.filesystem}`,
    `- Run as ${user}; load average ${loadavg()[0]?.toFixed(2)} at the start`,
    `- Programs: Node ${process.versions.node}, ${["bash", "git", "rg"].map(version).join(", ")}`,
    `- Peers: ${peers.join(", ")}`,
  ].join("\n");
}
