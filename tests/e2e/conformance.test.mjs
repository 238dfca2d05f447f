// The official suite's server scenarios, through /mcp/NAME to a server written for them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { faults, required, runSuite } from "./support/conformance.mjs";
import { httpServer, SERVER_SCRIPT } from "./support/conformance-server.mjs";
import { startGateway } from "./support/gateway.mjs";
import { isLoopbackOnly } from "./support/loopback-only.mjs";
import { LEGACY, MODERN } from "./support/messages.mjs";
import { defer, test, unavailable } from "./support/test.mjs";

const REQUIRED = { [LEGACY]: 30, [MODERN]: 37 };

/** Checks of the modern suite that ask for what a legacy server has no way to say. */
const BEYOND_LEGACY = [
  // It has no error for a missing capability.
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  // Its questions have no names, so none is "user_name".
  "sep-2322-elicitation-incomplete",
  "sep-2322-ignore-unexpected-params",
  // It is offered no roots, as all callers share it.
  "sep-2322-list-roots-incomplete",
  "sep-2322-multiple-inputs-incomplete",
];

const transports = {
  stdio: (_, revision) => ({ command: process.execPath, args: [SERVER_SCRIPT, revision] }),
  async HTTP(t, revision) {
    const server = httpServer(revision);
    await once(server.listen(0, "127.0.0.1"), "listening");
    defer(t, () => server.close());
    defer(t, () => server.closeAllConnections());
    return { url: `http://127.0.0.1:${server.address().port}/mcp` };
  },
};

for (const [suite, count] of Object.entries(REQUIRED)) {
  for (const spoken of [LEGACY, MODERN]) {
    for (const [transport, serve] of Object.entries(transports)) {
      test(`the ${suite} suite passes with a ${spoken} server on ${transport}`, async (t) => {
        if (!isLoopbackOnly) return unavailable(t, "the suite needs a private network");
        const config = { mcpServers: { fixture: await serve(t, spoken) } };
        const { home, http } = await startGateway(t, { config });
        const url = `${http.url}/fixture?key=${http.token}`;
        const { checks } = await runSuite(home, ["server", "--url", url, "--requirements", suite]);

        const scenarios = required(suite, "server");
        assert.equal(scenarios.length, count);
        const excused = suite === MODERN && spoken === LEGACY ? BEYOND_LEGACY : [];
        const checksOf = (scenario) => checks[`server-${scenario}`];
        const passed = scenarios.filter((scenario) => faults(checksOf(scenario)).length === 0);
        t.diagnostic(`${passed.length} of ${count} scenarios`);
        const found = scenarios.flatMap((scenario) =>
          faults(checksOf(scenario), ({ id }) => excused.includes(id)).map(
            (fault) => `${scenario}: ${fault}`,
          ),
        );
        assert.ok(found.length === 0, found.join("\n"));
      });
    }
  }
}
