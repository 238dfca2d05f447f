// Baselines: the plain programs, and an HTTP server that does nothing but read a file.

import { join } from "node:path";
import { HttpClient } from "../clients/http.ts";
import { Launcher } from "../clients/launcher.ts";
import { toolCall } from "../clients/mcp.ts";
import { bareBeastBin, peerModules } from "../support/paths.ts";
import { Child } from "../support/processes.ts";
import type { Contender, Git, Glob, Grep, OverHttp, Reader, Shell } from "./contender.ts";

function bare<Jobs>(name: string, jobs: (launcher: Launcher) => Jobs): Contender<Jobs> {
  return {
    name,
    async start(scratch) {
      const launcher = new Launcher(scratch);
      return { ...jobs(launcher), stop: () => launcher.stop() };
    },
  };
}

/** Answers every request with the file at `served`, so it has no session to open. */
export function bareBeast(served: string): Contender<Reader & OverHttp> {
  return {
    name: "Bare Beast handler",
    async start(scratch) {
      const server = new Child(scratch, [bareBeastBin, served]);
      const port = Number(await server.waitFor(/^\d+\n/));
      const http = new HttpClient(new URL(`http://127.0.0.1:${port}/mcp`));
      return {
        http,
        read: ({ path }) => http.call("read", { path }),
        readRequest: (path) => toolCall("read", { path }),
        async stop() {
          http.close();
          await server.stop();
        },
      };
    },
  };
}

export const bareBash = bare<Shell>("bash -c", (launcher) => ({
  shell: (command) => launcher.run("bash", "--norc", "-c", command),
}));

export const bareGit = bare<Git>("git", (launcher) => ({
  gitStatus: () => launcher.run("git", "status", "--short", "--branch"),
  gitDiff: () => launcher.run("git", "diff"),
}));

export const ripgrepArgs = {
  grep: (tree: string, literal: string) => ["-uu", "-nF", "--max-columns=400", literal, tree],
  glob: (tree: string, pattern: string) => ["-uu", "--files", `--glob=${pattern}`, tree],
};

function ripgrep(name: string, program: string): Contender<Grep & Glob> {
  return bare<Grep & Glob>(name, (launcher) => ({
    grep: (tree, literal) => launcher.run(program, ...ripgrepArgs.grep(tree, literal)),
    glob: (tree, pattern) => launcher.run(program, ...ripgrepArgs.glob(tree, pattern)),
  }));
}

export const bareRipgreps = [
  ripgrep("rg, the system's", "rg"),
  ripgrep(
    "rg, Desktop Commander's",
    join(peerModules, `@vscode/ripgrep-linux-${process.arch}/bin/rg`),
  ),
];
