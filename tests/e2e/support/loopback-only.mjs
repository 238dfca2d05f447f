// Importing this, before any test is declared, reruns the test file in a network namespace that
// has only loopback, so that the outside programs it starts can reach nothing else.
import { spawnSync } from "node:child_process";

const INSIDE = "DESKHAND_TEST_LOOPBACK_ONLY";
// Unlike unshare, bubblewrap brings loopback up and keeps an ordinary user's id.
const BWRAP = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];

export const isLoopbackOnly = process.env[INSIDE] === "1";

if (!isLoopbackOnly && spawnSync("bwrap", [...BWRAP, "true"]).status === 0) {
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, [INSIDE]: "1" };
  process.exit(spawnSync("bwrap", [...BWRAP, ...self], { env, stdio: "inherit" }).status ?? 1);
}
