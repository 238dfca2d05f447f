// Entry point, started by ./run inside a private network namespace.

import { networkInterfaces } from "node:os";
import { browser } from "./scenarios/browser.ts";
import { checkpoint } from "./scenarios/checkpoint.ts";
import { crowd } from "./scenarios/crowd.ts";
import { dashboard } from "./scenarios/dashboard.ts";
import { edit } from "./scenarios/edit.ts";
import { families } from "./scenarios/families.ts";
import { flood } from "./scenarios/flood.ts";
import { git } from "./scenarios/git.ts";
import { growth } from "./scenarios/growth.ts";
import { load } from "./scenarios/load.ts";
import { read, readLarge } from "./scenarios/read.ts";
import { relay } from "./scenarios/relay.ts";
import { glob, grep } from "./scenarios/search.ts";
import { searchIndex } from "./scenarios/search-index.ts";
import { shell } from "./scenarios/shell.ts";
import { start } from "./scenarios/start.ts";
import { describeMachine } from "./support/machine.ts";
import { abortAll } from "./support/processes.ts";
import { createScratch, removeScratch, type Scratch } from "./support/scratch.ts";
import { largeTree, mediumTree, smallTree } from "./support/trees.ts";

const scenarios = new Map<string, (scratch: Scratch) => Promise<void>>(
  Object.entries({
    read,
    load,
    "read-large": readLarge,
    edit,
    shell,
    git,
    start,
    flood,
    grep,
    glob,
    "index-3k": (scratch: Scratch) => searchIndex(scratch, smallTree(scratch)),
    "index-30k": (scratch: Scratch) => searchIndex(scratch, mediumTree(scratch)),
    "index-300k": (scratch: Scratch) => searchIndex(scratch, largeTree(scratch)),
    checkpoint,
    relay,
    browser,
    families,
    crowd,
    growth,
    // Last, as it leaves a million audit records behind.
    dashboard,
  }),
);

function refuse(message: string): never {
  console.error(`bench: ${message}`);
  process.exit(2);
}

// Copying and removing its 3 GB of files takes minutes, so it runs only when named.
const usual = [...scenarios.keys()].filter((name) => name !== "index-300k");
const names = process.argv.length > 2 ? process.argv.slice(2) : usual;
const chosen = names.map(
  (name) =>
    scenarios.get(name) ??
    refuse(`no scenario "${name}"; choose from ${[...scenarios.keys()].join(", ")}`),
);
if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
  refuse("the peers must not see a network; start the benchmark with tests/bench/run");
}

const scratch = createScratch();
process.on("exit", () => {
  abortAll();
  removeScratch(scratch);
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

console.log(`# Benchmark\n\n${describeMachine(scratch)}`);
for (const scenario of chosen) await scenario(scratch);
// A contender that failed while starting may still be running.
process.exit();
