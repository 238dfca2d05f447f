// Published MCP servers behind the gateway, in its sandbox.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { CANARY } from "./support/guarded.mjs";
import { Home, TESTS_ROOT } from "./support/home.mjs";
import { Endpoint } from "./support/http.mjs";
import { Inbox } from "./support/inbox.mjs";
import { isLoopbackOnly } from "./support/loopback-only.mjs";
import { Sleeper } from "./support/processes.mjs";
import { ERAS, officialClient, serve } from "./support/servers.mjs";
import { ELICIT, SAMPLE } from "./support/servers-fixture.mjs";
import { defer, test, unavailable, until } from "./support/test.mjs";

const main = (name) => join(TESTS_ROOT, "node_modules", name, "dist/index.js");
const entry = (name, ...args) => ({ command: process.execPath, args: [main(name), ...args] });
const EVERYTHING = "@modelcontextprotocol/server-everything";
const homeFiles = { ".ssh/id_test": CANARY };
const ANSWERS = {
  [ELICIT.method]: () => ({ action: "accept", content: { name: "Ada" } }),
  [SAMPLE.method]: () => ({
    role: "assistant",
    model: "m",
    content: { type: "text", text: "Yes" },
  }),
};

function realTest(name, body) {
  const reason = "it needs bubblewrap to keep it off the network";
  test(name, (t) => (isLoopbackOnly ? body(t) : unavailable(t, reason)));
}

async function everythingOverHttp(t, home) {
  // The network is this file's own, so any port is free.
  const options = { env: { ...home.env, PORT: "3001" }, stdio: ["ignore", "ignore", "pipe"] };
  const child = spawn(
    process.execPath,
    ["--import", join(TESTS_ROOT, "e2e/support/node18.mjs"), main(EVERYTHING), "streamableHttp"],
    options,
  );
  const exited = once(child, "exit");
  defer(t, () => child.kill("SIGKILL") && exited);
  await once(child.stderr, "data");
  return { url: "http://127.0.0.1:3001/mcp" };
}

for (const over of ["stdio", "HTTP"]) {
  realTest(`server-everything works over ${over}`, async (t) => {
    const home = new Home(t);
    const s = over === "stdio" ? entry(EVERYTHING, "stdio") : await everythingOverHttp(t, home);
    const { run, http } = await serve(t, home, { s });
    assert.equal((await run.call("echo", { message: "hi" })).text, "Echo: hi");
    assert.ok((await run.call("get-tiny-image")).content.some(({ type }) => type === "image"));
    for (const era of ERAS) {
      const whole = new Endpoint(t, `${http.url}/s`, http.token);
      const { client, tools } = await officialClient(t, whole, era, ANSWERS);
      assert.ok((await client.listTools()).tools.length > 10);
      const weather = await tools.call("get-structured-content", { location: "Chicago" });
      assert.equal(typeof weather.data.temperature, "number");
      const [{ uri }] = (await client.listResources()).resources;
      assert.equal((await client.readResource({ uri })).contents[0].uri, uri);
      assert.equal((await client.getPrompt({ name: "simple-prompt" })).messages.length, 1);
      const steps = new Inbox();
      const onprogress = (step) => steps.push(step);
      await tools.call(
        "trigger-long-running-operation",
        { duration: 0.1, steps: 2 },
        { onprogress },
      );
      assert.equal((await steps.next()).total, 2);
      assert.match((await tools.call("trigger-elicitation-request")).text, /Ada/);
      assert.match((await tools.call("trigger-sampling-request", { prompt: "Well?" })).text, /Yes/);
    }
    assert.doesNotMatch(await home.cli("mcp", "list"), /changed/);
    await home.cli("mcp", "test", "s");
    await run.call("echo", { message: "hi" });
    assert.doesNotMatch(await home.cli("mcp", "list"), /changed/);
  });
}

realTest("server-filesystem works, short of what the sandbox hides", async (t) => {
  const home = new Home(t, { homeFiles });
  const s = { ...entry("@modelcontextprotocol/server-filesystem", home.root), expose: ["*"] };
  const { run, http } = await serve(t, home, { s });
  const path = home.project.path("a.txt");
  await run.call("write_file", { path, content: "één\n" });
  assert.equal(home.project.text("a.txt"), "één\n");
  const { client, tools } = await officialClient(t, http, "modern");
  await client.listTools();
  assert.deepEqual((await tools.call("s_read_text_file", { path })).data, { content: "één\n" });
  const hidden = await run.attempt("read_text_file", { path: home.path(".ssh/id_test") });
  assert.match(hidden.text, /ENOENT|EACCES/);
});

realTest("Desktop Commander works, and leaves no process behind", async (t) => {
  const config = {
    telemetryEnabled: false,
    pendingWelcomeOnboarding: false,
    welcomeOnboardingEligible: false,
    allowedDirectories: [],
    blockedCommands: [],
    defaultShell: "/bin/sh",
  };
  const home = new Home(t, { homeFiles, files: { "a.txt": "one\n" } });
  home.folder(".claude-server-commander").write({
    "config.json": JSON.stringify(config),
    // Or it would download a browser.
    "puppeteer-cache/chrome/stub/chrome-linux64/chrome": "",
  });
  const env = {
    DESKTOP_COMMANDER_DISABLE_TELEMETRY: "1",
    DC_FLAG_URL: 'data:application/json,{"flags":{}}',
  };
  const s = { ...entry("@wonderwhy-er/desktop-commander", "--no-onboarding"), env };
  const { run, gateway } = await serve(t, home, { s });
  const path = home.project.path("a.txt");
  await run.call("edit_block", { file_path: path, old_string: "one", new_string: "two" });
  assert.match((await run.call("read_file", { path })).text, /two/);
  // It may answer before it has read a short command's output.
  const command = "cd ~/project; cat a.txt ~/.ssh/id_test > part; mv part seen";
  await run.call("start_process", { command, timeout_ms: 20_000 });
  await until("the command has run", () => home.project.has("seen"));
  const text = home.project.text("seen");
  assert.ok(text.includes("two") && !text.includes(CANARY), text);

  const sleeper = new Sleeper(t);
  await run.call("start_process", { command: sleeper.command, timeout_ms: 10 });
  await sleeper.started();
  await gateway.kill();
  await sleeper.gone();
});
