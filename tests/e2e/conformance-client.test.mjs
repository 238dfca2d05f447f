// The official suite's client scenarios, with the gateway as the client. It has no OAuth.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { faults, required, runSuite } from "./support/conformance.mjs";
import { DESKHAND, Home } from "./support/home.mjs";
import { isLoopbackOnly } from "./support/loopback-only.mjs";
import { LEGACY, MODERN } from "./support/messages.mjs";
import { test, unavailable } from "./support/test.mjs";

const CLIENT = fileURLToPath(new URL("support/conformance-client.mjs", import.meta.url));
// The suite hands the command to a shell.
const COMMAND = '"$NODE" "$CLIENT"';
const ENV = { NODE: process.execPath, CLIENT, DESKHAND_BIN: DESKHAND };

for (const revision of [LEGACY, MODERN]) {
  const scenarios = required(revision, "client").filter((name) => !name.startsWith("auth/"));
  if (revision === MODERN) scenarios.push("json-schema-2020-12-preservation");
  for (const scenario of scenarios) {
    test(`as a client, the gateway passes ${scenario} of ${revision}`, async (t) => {
      if (!isLoopbackOnly) return unavailable(t, "the suite's servers need a private network");
      const args = ["--command", COMMAND, "--scenario", scenario, "--spec-version", revision];
      const { checks, output } = await runSuite(new Home(t), ["client", ...args], ENV);
      assert.ok(!/Client exited with code|Client timed out/.test(output), output);
      const found = faults(checks[scenario]);
      assert.ok(found.length === 0, found.join("\n"));
    });
  }
}
