// What is served through a tunnel, and the `deskhand tunnel` commands.
import assert from "node:assert/strict";
import { join } from "node:path";
import { TESTS_ROOT } from "./support/home.mjs";
import { Endpoint } from "./support/http.mjs";
import { startRelay } from "./support/internet.mjs";
import { modernHeaders, modernRequest } from "./support/messages.mjs";
import { anonymous, RawClient, SdkApplication } from "./support/oauth.mjs";
import { configure } from "./support/owner.mjs";
import { test } from "./support/test.mjs";
import { install, PROVIDERS, startMachine } from "./support/tunnels.mjs";

const READ = { path: "project/a.txt" };
const OWN = { publicUrl: "https://own.example" };

const listWith = async (http, headers) =>
  (await http.modern(modernRequest("tools/list"), headers)).status;

test("the official client signs in and calls through the real localtunnel client", async (t) => {
  const { server, origin } = await startRelay(t);
  const programs = { localtunnel: join(TESTS_ROOT, "node_modules/.bin/lt") };
  const { home, http } = await startMachine(t, { server, programs });
  const { state, url } = await home.cliJson("tunnel", "start", "localtunnel");
  assert.deepEqual([state, url], ["up", `${origin}/mcp`]);

  const { tools, close } = await new SdkApplication(t, url).signIn(home);
  assert.match((await tools.call("read", READ)).text, /hello/);
  await close();

  const outside = new Endpoint(t, url, http.token);
  const notifications = { toolsListChanged: true };
  const listen = modernRequest("subscriptions/listen", { notifications });
  const stream = await outside.open(listen, { headers: modernHeaders(listen) });
  await stream.messages.next();
  await configure(home, { "tools.profile": "minimal" });
  assert.equal((await stream.messages.next()).method, "notifications/tools/list_changed");
  assert.equal((await anonymous(outside, "/health")).status, 404);

  await home.cli("tunnel", "stop");
  await stream.finished();
});

test("only the MCP and OAuth paths are served under the public name", async (t) => {
  const { home, http } = await startMachine(t, OWN);
  const ownerToken = home.text(".deskhand/dashboard-token").trim();
  const dashboard = new Endpoint(t, (await home.cliJson("status")).dashboardUrl, ownerToken);
  for (const way of [{ Host: "own.example" }, { "X-Forwarded-Host": "own.example" }]) {
    assert.equal(await listWith(http, way), 200);
    assert.equal(await listWith(http, { ...way, Authorization: undefined }), 401);
    assert.equal(await listWith(http, { ...way, Origin: "https://other.example" }), 403);
    const path = "/.well-known/oauth-protected-resource/mcp";
    const { json } = await anonymous(http, path, { headers: way });
    assert.equal(json.resource, "https://own.example/mcp");

    const headers = { ...way, "x-dashboard-token": ownerToken };
    for (const [method, path] of [
      ["GET", "/"],
      ["GET", "/health"],
      ["GET", "/metrics"],
      ["GET", "/api/events"],
      ["POST", "/api/token.show"],
      ["GET", "/oauth/../metrics"],
    ]) {
      const options = { method, path, headers };
      assert.equal((await http.send(undefined, options)).status, 404, path);
      assert.equal((await dashboard.send(undefined, options)).status, 403, path);
    }
  }
  for (const Host of ["other.example", "own.example.other.example", "own.example:8443"]) {
    assert.equal(await listWith(http, { Host }), 403, Host);
  }
});

test("the owner's own URL runs no program, and signs clients in under that name", async (t) => {
  const started = await startMachine(t);
  const { home, http } = started;
  const tailscale = install(home, "tailscale");
  assert.equal(await listWith(http, { Host: "own.example" }), 403);
  await configure(home, { "tunnel.publicUrl": "https://own.example/mcp" });
  assert.equal((await home.cliJson("status")).publicUrl, "https://own.example/mcp");
  assert.match(await home.cli("tunnel", "test"), /^https:\/\/own\.example\/mcp leads to this/);

  const client = new RawClient(t, started, "https://own.example");
  const { access_token } = await client.signIn();
  assert.equal(await client.statusWith(access_token), 200);
  assert.match(await home.cliFailure("tunnel", "start", "tailscale"), /tunnel\.publicUrl/);
  await home.cli("tunnel", "stop");
  assert.equal(await client.statusWith(access_token), 403);
  assert.deepEqual(tailscale.calls, []);
});

test("the test from outside tells a broken edge from a proxy that drops the Host", async (t) => {
  const { home } = await startMachine(t, OWN);
  home.internet.dropsHost = true;
  assert.match(await home.cliFailure("tunnel", "test"), /Host header/);
  home.internet.isBroken = true;
  assert.match(await home.cliFailure("tunnel", "test"), /own\.example.*502/);
});

test("start, status and stop, which hold across a restart", async (t) => {
  const { home, gateway } = await startMachine(t);
  const { url } = PROVIDERS.tailscale;
  const child = install(home, "tailscale");
  const off = await home.cli("tunnel", "status");
  assert.match(off, /tunnel is off/);
  assert.match(off, /^ngrok\s.*not installed/m);
  assert.ok(off.includes(child.path), off);
  assert.match(await home.cliFailure("tunnel", "restart"), /tunnel start/);

  assert.ok((await home.cli("tunnel", "start")).includes(url));
  assert.deepEqual(home.internet.visited, ["box.tail0000.ts.net:443"]);
  assert.ok((await home.cli("status")).includes(url));
  await home.cli("tunnel", "stop");
  await child.sleeper.gone();
  const { http } = await gateway.restart();
  assert.equal((await home.cliJson("tunnel", "status")).state, "off");
  assert.equal(await listWith(http, { Host: new URL(url).host }), 403);
  assert.equal(child.calls.length, 1);
});

test("on a terminal, start asks first", async (t) => {
  const { home } = await startMachine(t);
  const child = install(home, "tailscale");
  assert.equal((await home.onTerminal(["tunnel", "start"], { answers: [""] })).code, 1);
  assert.deepEqual(child.calls, []);
  const { code, screen } = await home.onTerminal(["tunnel", "start"], { answers: ["y"] });
  assert.equal(code, 0, screen);
  assert.ok(screen.includes(PROVIDERS.tailscale.url), screen);
});

test("a wrong provider, URL or name is refused, and opens nothing", async (t) => {
  const { home } = await startMachine(t);
  const set = (key, value) => home.cliFailure("config", "set", `tunnel.${key}`, value);
  assert.match(await home.cliFailure("tunnel", "start", "tailscal"), /tailscale/);
  assert.match(await home.cliFailure("tunnel", "start", "none"), /provider/);
  assert.match(await set("publicUrl", "http://own.example"), /https/);
  assert.match(await set("publicUrl", "https://own.example/under"), /path/);
  assert.match(await set("domain", "https://own.example"), /bare name/);
  assert.match(await set("subdomain", "a b"), /bare name/);
  assert.match(await set("programs.ngrok", "ngrok"), /full path/);
  assert.equal((await home.api("tunnel.status")).state, "off");
});
