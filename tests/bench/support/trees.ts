// Real trees of three sizes, copied from the peers' pinned node_modules.

import { existsSync, mkdirSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { peerModules } from "./paths.ts";
import { run } from "./processes.ts";
import { type Scratch, searchTree } from "./scratch.ts";

export interface Tree {
  path: string;
  /** What it is made of, as the start of a sentence. */
  origin: string;
  /** The folder of which it holds `copies`. */
  unit: string;
  copies: number;
}

const smallPackages = ["chromium-bidi", "puppeteer-core"];
const largeCopies = 11;

/** Copies each `[source, name]` into a new folder of the home, unless that is there already. */
export function copyInto(scratch: Scratch, folder: string, parts: [string, string][]): string {
  const path = join(scratch.home, folder);
  if (existsSync(path)) return path;
  const sizes = parts.map(([source]) => Number.parseInt(run(scratch, ["du", "-sk", source]), 10));
  const neededMb = Math.ceil(sizes.reduce((sum, kb) => sum + kb, 0) / 1024);
  const { bavail, bsize } = statfsSync(scratch.home);
  if ((bavail * bsize) / 2 ** 20 < 2 * neededMb) {
    throw new Error(`a tree of ${neededMb} MB needs twice that much free disk; set TMPDIR`);
  }
  mkdirSync(path);
  // Copies that share their blocks would still each have their own pages in the cache.
  for (const [source, name] of parts) {
    run(scratch, ["cp", "-RP", "--reflink=auto", source, join(path, name)]);
    // Otherwise the write-back of the copy lands in the middle of a measurement.
    run(scratch, ["sync", "--file-system", path]);
  }
  return path;
}

export function smallTree(scratch: Scratch): Tree {
  const parts = smallPackages.map((name): [string, string] => [join(peerModules, name), name]);
  const path = copyInto(scratch, "small-tree", parts);
  return { path, origin: `The packages ${smallPackages.join(" and ")}`, unit: path, copies: 1 };
}

export function mediumTree(scratch: Scratch): Tree {
  const path = searchTree(scratch);
  return { path, origin: "The peers' node_modules", unit: path, copies: 1 };
}

export function largeTree(scratch: Scratch): Tree {
  const parts = Array.from({ length: largeCopies }, (_, at): [string, string] => [
    peerModules,
    `copy${at}`,
  ]);
  const path = copyInto(scratch, "large-tree", parts);
  const origin = `${largeCopies} real copies (not hard links) of the peers' node_modules`;
  return { path, origin, unit: join(path, "copy0"), copies: largeCopies };
}

/** The files that `rg -uu` lists with `args` in `folder`, by their names from there, sorted. */
export function listFiles(scratch: Scratch, folder: string, ...args: string[]): string[] {
  const lines = run(scratch, ["rg", "-uu", ...args, folder]).split("\n");
  return lines
    .filter(Boolean)
    .map((path) => path.slice(folder.length + 1))
    .sort();
}
