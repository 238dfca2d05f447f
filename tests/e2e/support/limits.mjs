// The frame of a test that goes past a limit.
import assert from "node:assert/strict";
import { onFreePort } from "./dashboard.mjs";
import { Home } from "./home.mjs";
import { connect } from "./owner.mjs";
import { HttpServer, serve } from "./servers.mjs";
import { Shell } from "./shell.mjs";
import { MB, watchPeak } from "./strain.mjs";
import { test } from "./test.mjs";

/**
 * `limit(name, [options], body)`: a test after which the gateway must still answer, with a peak
 * that grew by under `megabytes`. With `hasServer`, the fixture is behind it as the server `s`.
 */
export function limit(name, ...rest) {
  const body = rest.pop();
  const { megabytes = 48, config, hasServer } = rest[0] ?? {};
  test(name, async (t) => {
    const home = new Home(t, onFreePort({ files: { "a.txt": "alpha\n" }, config }));
    const server = hasServer && (await HttpServer.start(t));
    const started = await serve(t, home, server ? { s: server.entry } : {});
    const assertPeakUnder = watchPeak(started.gateway.pid);
    await body({ t, ...started, server, shell: new Shell(started.tools, home.project) });
    const { tools } = await connect(t, home);
    assert.match((await tools.call("read", { path: "project/a.txt" })).text, /alpha/);
    assertPeakUnder(megabytes * MB);
  });
}

/** The `args` of a `shell_get_output` call that stays in flight until `open()`. */
export async function heldCall({ t, project, shell }) {
  const { wait, open } = project.gate(t);
  return { open, args: { processId: await shell.start(wait), waitFor: "exit", waitMs: 60_000 } };
}
