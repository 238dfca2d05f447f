// Where the programs under test are.

import { join } from "node:path";

export const benchDir = process.env.BENCH_DIR ?? "";
export const peerModules = join(benchDir, "node_modules");
// Further programs come from the tests' install, as the peers' folder is also the searched tree.
export const testModules = join(benchDir, "../node_modules");
export const bareBeastBin = process.env.BARE_BEAST_BIN ?? "";
export const deskhandBin = process.env.DESKHAND_BIN ?? "";

/** The command line that runs a script from the benchmark's own install of the peers. */
export function peerCommand(script: string, ...args: string[]): string[] {
  return [process.execPath, join(peerModules, script), ...args];
}
