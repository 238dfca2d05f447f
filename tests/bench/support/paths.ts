// Where the programs under test are.

import { join } from "node:path";
import { fileURLToPath } from "node:url";

// Relative to the bundle in build/bench/, not to this file.
export const benchDir = fileURLToPath(new URL("../../tests/bench", import.meta.url));
export const peerModules = join(benchDir, "node_modules");
export const deskhandBin = process.env.DESKHAND_BIN ?? "";

/** The command line that runs a script from the benchmark's own install of the peers. */
export function peerCommand(script: string, ...args: string[]): string[] {
  return [process.execPath, join(peerModules, script), ...args];
}
