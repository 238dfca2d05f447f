import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { Gateway, startGateway } from "./support/gateway.mjs";
import { Home } from "./support/home.mjs";
import { Endpoint } from "./support/http.mjs";
import { initialize, modernRequest } from "./support/messages.mjs";
import { isAlive, Sleeper } from "./support/processes.mjs";
import { defer, inParallel, test } from "./support/test.mjs";

const CONFIG = ".deskhand/config.json";

test("--help names the commands, and a wrong command line fails in one line", async (t) => {
  const home = new Home(t);
  const help = await home.cli("--help");
  for (const command of "serve start stop status stdio token config audit tools setup".split(" ")) {
    assert.match(help, new RegExp(`^\\s+${command}\\b`, "m"));
  }
  assert.match(await home.cli("--version"), /\d+\.\d+\.\d+/);
  assert.match(await home.cliFailure("statsu"), /statsu/);
  assert.match(await home.cliFailure("serve", "--prot", "0"), /--prot/);
  assert.match(await home.cliFailure("serve", "--port", "70000"), /port/);
});

test("serve creates a private home with a 256-bit token of its own", async (t) => {
  const { gateway, home, http } = await startGateway(t, { config: null });
  assert.equal(home.mode(".deskhand"), 0o700);
  assert.match(http.token, /^([0-9a-f]{64}|[\w-]{43})$/);
  assert.notEqual(await new Home(t).token(), http.token);
  assert.equal((await gateway.restart()).http.token, http.token);
});

test("DESKHAND_HOME moves the state, even to a path too long for a socket address", async (t) => {
  const home = new Home(t, { config: null });
  home.env.DESKHAND_HOME = home.outside.path("long-".repeat(25));
  const gateway = await new Gateway(t, home).start();
  assert.equal(await home.gatewayPid(), gateway.pid);
  assert.ok(fs.readdirSync(home.env.DESKHAND_HOME).length > 0);
  assert.equal(home.has(".deskhand"), false);
});

test("start, status and stop manage one background gateway", async (t) => {
  const home = new Home(t);
  assert.equal(await home.gatewayPid(), undefined);

  await home.cli("start");
  const { pid, mcpUrl } = await home.cliJson("status");
  await new Endpoint(t, mcpUrl, await home.token()).handshake();
  assert.ok((await home.cli("status")).includes(mcpUrl));
  await home.cli("start");
  assert.equal(await home.gatewayPid(), pid);

  await home.cli("stop");
  assert.equal(await home.gatewayPid(), undefined);
  await home.cli("stop");
  await home.cli("start");
  assert.notEqual(await home.gatewayPid(), pid);
});

test("stop ends the gateway's running commands", async (t) => {
  const { home, tools } = await startGateway(t);
  const sleeper = new Sleeper(t);
  const call = tools.attempt("bash", { command: sleeper.command }).catch(() => {});
  await sleeper.started();
  await home.cli("stop");
  await Promise.all([call, sleeper.gone()]);
});

test("the gateway stops cleanly with hundreds of conversations open", async (t) => {
  const { gateway, tools } = await startGateway(t);
  await inParallel(300, 8, (n) => tools.call("workspace_info", {}, { "openai/session": `${n}` }));
  await gateway.stop();
});

test("setup on a fresh home starts the gateway and says how to connect", async (t) => {
  const home = new Home(t, { config: null });
  const output = await home.cli("setup", "--port", "0");
  const { pid, mcpUrl } = await home.cliJson("status");
  assert.ok(isAlive(pid));
  assert.ok(output.includes(mcpUrl), output);
  assert.match(output, /deskhand\S* stdio/);
});

test("a second gateway on the same home is refused, and the first goes on", async (t) => {
  const { gateway, home, http } = await startGateway(t);
  assert.match(await home.cliFailure("serve", "--port", "0"), /already running/i);
  assert.equal(await home.gatewayPid(), gateway.pid);
  await http.handshake();
});

test("what a killed gateway left behind does not stop the next", async (t) => {
  const { gateway, home } = await startGateway(t);
  await gateway.kill();
  assert.equal(await home.gatewayPid(), undefined);
  await gateway.start();
  assert.equal(await home.gatewayPid(), gateway.pid);
});

test("a busy port is named, in the foreground and in the background", async (t) => {
  const home = new Home(t);
  const squatter = net.createServer().listen(0, "127.0.0.1");
  defer(t, () => squatter.close());
  await once(squatter, "listening");
  const port = `${squatter.address().port}`;
  for (const command of ["serve", "start"]) {
    assert.match(await home.cliFailure(command, "--port", port), new RegExp(`${port}.*--port`));
  }
  assert.equal(await home.gatewayPid(), undefined);
});

test("a damaged config.json is reported by line and never overwritten", async (t) => {
  const home = new Home(t);
  const damaged = '{\n  "gateway": {"port": 0},\n  "tools": {"profile": full}\n}\n';
  home.write({ [CONFIG]: damaged });
  const commands = ["serve --port 0", "start --port 0", "setup --port 0", "stdio", "config show"];
  for (const command of [...commands, "config set tools.profile minimal"]) {
    assert.match(await home.cliFailure(...command.split(" ")), /config\.json.*line 3\b/, command);
    assert.equal(home.text(CONFIG), damaged);
  }
});

test("config set takes JSON or a bare string, and refuses what is no setting", async (t) => {
  const home = new Home(t);
  await home.cli("config", "set", "tools.profile", "minimal");
  await home.cli("config", "set", "security.allowedDirectories", '["~/work"]');
  const saved = home.text(CONFIG);

  const refusal = (key, value) => home.cliFailure("config", "set", key, value);
  assert.match(await refusal("tools.profil", "full"), /profil\b.*profile/);
  assert.match(await refusal("tools.profile", "huge"), /coding/);
  assert.match(await refusal("gateway.port", "70000"), /gateway\.port/);
  assert.equal(home.text(CONFIG), saved);

  const { gateway, security, tools } = await home.cliJson("config", "show");
  assert.deepEqual(
    [gateway.port, tools.profile, security.allowedDirectories, security.mode],
    [0, "minimal", ["~/work"], "open"],
  );
});

test("config set and token rotate reach a running gateway", async (t) => {
  const { home, http } = await startGateway(t);
  const listed = async () => (await http.modern(modernRequest("tools/list"))).json.result.tools;
  assert.ok((await listed()).some(({ name }) => name === "write"));
  await home.cli("config", "set", "tools.profile", "minimal");
  assert.ok(!(await listed()).some(({ name }) => name === "write"));

  await home.cli("token", "rotate");
  assert.equal((await http.send(initialize())).status, 401);
  await new Endpoint(t, http.url, await home.token()).handshake();
});

test("tools list and tools call show what an MCP client gets", async (t) => {
  const { home, http, tools } = await startGateway(t, { files: { "a.txt": "one\n" } });
  const listed = await home.cliJson("tools", "list");
  const overHttp = (await http.modern(modernRequest("tools/list"))).json.result.tools;
  assert.deepEqual(listed.tools ?? listed, overHttp);
  assert.match(await home.cli("tools", "list"), /^git_status\b/m);

  const input = { path: "project/a.txt" };
  const read = ["tools", "call", "read", JSON.stringify(input)];
  assert.equal(await home.cli(...read), "1\tone\n");
  assert.deepEqual(
    (await home.cliJson(...read)).content,
    (await tools.call("read", input)).content,
  );
  assert.match(await home.cli("tools", "call", "workspace_info"), /open/);

  const failure = (...args) => home.cliFailure("tools", "call", ...args);
  assert.match(await failure("read", '{"path":"project/absent.txt"}'), /absent\.txt/);
  assert.match(await failure("read", "{broken"), /JSON/);
  assert.match(await failure("raed"), /raed.*\bread\b/);
});
