// The throwaway HOME in which every contender works.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { peerModules } from "./paths.ts";
import { run } from "./processes.ts";

export interface Scratch {
  home: string;
  /** A git repository with `projectFiles` files, of which `changedFiles` are modified. */
  project: string;
  filesystem: string;
  /** The whole environment of every program started; nothing is inherited. */
  env: Record<string, string>;
}

export const projectFiles = 1000;
export const changedFiles = 20;
const lineBytes = 64;

export function createScratch(): Scratch {
  const mounts = execFileSync("findmnt", ["-no", "FSTYPE", "-T", tmpdir()], { encoding: "utf8" });
  const filesystem = mounts.trim().split("\n").at(-1) ?? "";
  if (filesystem === "tmpfs") {
    console.error(`bench: ${tmpdir()} is in memory, where syncs are free; set TMPDIR to a disk`);
    process.exit(2);
  }
  const home = realpathSync(mkdtempSync(join(tmpdir(), "deskhand-bench-")));
  const env = { HOME: home, PATH: "/usr/bin:/bin", LANG: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1" };
  const scratch = { home, project: join(home, "project"), filesystem, env };
  fillProject(scratch);
  return scratch;
}

export function removeScratch(scratch: Scratch): void {
  rmSync(scratch.home, { recursive: true, force: true, maxRetries: 5 });
}

/** Exactly `bytes` of source text, a multiple of `lineBytes`. No two lines are alike. */
export function sourceText(name: string, bytes: number): string {
  const line = (index: number) =>
    `export const ${name}_${index} = "some ordinary`.padEnd(lineBytes - 3, ".");
  return Array.from({ length: bytes / lineBytes }, (_, index) => `${line(index)}";\n`).join("");
}

export function writeProjectFile(scratch: Scratch, name: string, text: string): string {
  const path = join(scratch.project, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** A file to read. git ignores it, so that the order of the scenarios changes no result. */
export function sampleFile(scratch: Scratch, bytes: number) {
  const text = sourceText("sample", bytes);
  const path = writeProjectFile(scratch, `samples/${bytes}.ts`, text);
  return { path, text, bytes, lines: bytes / lineBytes };
}

/** A copy of the peers' node_modules, outside any repository so that no ignore rule hides files. */
export function searchTree(scratch: Scratch): string {
  const tree = join(scratch.home, "tree");
  if (!existsSync(tree)) {
    run(scratch, ["cp", "-RP", "--reflink=auto", peerModules, tree]);
    // Otherwise the write-back of the copy lands in the middle of a measurement.
    run(scratch, ["sync", "--file-system", tree]);
  }
  return tree;
}

function fillProject(scratch: Scratch): void {
  const writeSource = (index: number, extra = "") =>
    writeProjectFile(
      scratch,
      `src/part${index % 40}/file${index}.ts`,
      sourceText(`file${index}`, 4096) + extra,
    );
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"];
  const git = (...args: string[]) => run(scratch, ["git", ...identity, ...args]);

  writeProjectFile(scratch, ".gitignore", "/samples/\n");
  const paths = Array.from({ length: projectFiles }, (_, index) => writeSource(index));
  // git rereads any file that is as new as its index, which no settled project needs.
  run(scratch, ["touch", "--date=1 hour ago", ...paths]);
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("commit", "--quiet", "--message=Start");
  for (let index = 0; index < changedFiles; index++) writeSource(index, `// change ${index}\n`);
}
