// Baselines: the plain programs, with no server between them and the caller.

import { join } from "node:path";
import { Launcher } from "../clients/launcher.ts";
import { peerModules } from "../support/paths.ts";
import type { Contender, Git, Glob, Grep, Shell } from "./contender.ts";

function bare<Jobs>(name: string, jobs: (launcher: Launcher) => Jobs): Contender<Jobs> {
  return {
    name,
    async start(scratch) {
      const launcher = new Launcher(scratch);
      return { ...jobs(launcher), stop: () => launcher.stop() };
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
