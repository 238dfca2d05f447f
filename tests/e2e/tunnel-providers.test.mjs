// Each provider's program as a supervised child, played by a stand-in.
import assert from "node:assert/strict";
import { Gateway } from "./support/gateway.mjs";
import { configure, storeSecret } from "./support/owner.mjs";
import { killIfAlive } from "./support/processes.mjs";
import { Shell } from "./support/shell.mjs";
import { test, until } from "./support/test.mjs";
import { install, PROVIDERS, print, startMachine, TUNNEL_SECRET } from "./support/tunnels.mjs";

const FAILS = `${print("no route\n")}; exit 1`;

async function startProvider(t, { settings, secret }, more) {
  const started = await startMachine(t, { ...settings, ...more });
  if (secret) await storeSecret(started.home, secret, TUNNEL_SECRET);
  return started;
}

for (const [name, provider] of Object.entries(PROVIDERS)) {
  const { program, up, down, cause, url, secret, target } = provider;

  test(`${name} comes up with no token among its arguments, and again after dying`, async (t) => {
    const { home, http } = await startProvider(t, provider);
    await storeSecret(home, "UNRELATED", "dummy-unrelated-secret");
    const child = home.standIn(program, `${print(up)}${program === "cloudflared" ? " >&2" : ""}`);
    await home.api("tunnel.start");
    assert.equal((await home.tunnelIs("up")).url, url);
    const { calls, environment } = child;
    const given = [...calls, ...environment];
    assert.ok(
      given.some((line) => target(http.url.port).test(line)),
      calls[0],
    );
    assert.ok(!calls[0].includes(TUNNEL_SECRET) && !calls[0].includes(http.token), calls[0]);
    if (secret) assert.ok(environment.includes(`${secret}=${TUNNEL_SECRET}`));
    assert.doesNotMatch(given.join("\n"), /dummy-unrelated-secret/);

    await child.sleeper.started();
    child.sleeper.pids().forEach(killIfAlive);
    await until("it has started again", () => child.calls.length === 2);
    assert.equal((await home.tunnelIs("up")).url, url);
    await home.cli("tunnel", "stop");
    await child.sleeper.gone();
  });

  test(`${name} has its last words reported when it dies, and is ended when it hangs`, async (t) => {
    const { home, tools } = await startProvider(t, provider);
    const child = home.standIn(program, `${print(down)} >&2; exit 1`);
    await home.api("tunnel.start");
    const failed = await home.tunnelIs("retrying", ({ problem }) => problem.includes(cause));
    assert.equal(failed.url, "");
    const [log, status] = [await home.cli("logs"), await home.cli("status")];
    assert.ok(log.includes(cause), log);
    assert.doesNotMatch(log, /tunnel is up/);
    const told = [failed.problem, log, status, (await tools.call("doctor")).text].join("\n");
    assert.ok(!told.includes(TUNNEL_SECRET), told);

    child.does("");
    await configure(home, { "tunnel.startTimeoutMs": 100 });
    await home.tunnelIs("retrying", ({ problem }) => problem.includes("startTimeoutMs"));
    await child.sleeper.gone();
  });
}

test("a URL that arrives in pieces is not taken before its end", async (t) => {
  const { home } = await startMachine(t);
  const gate = home.outside.gate(t);
  const [first, second] = PROVIDERS.tailscale.up.split(/(?<=box\.tail)/);
  home.standIn("tailscale", `${print(first)}; : > "$HOME/half"; ${gate.wait}; ${print(second)}`);
  await home.api("tunnel.start");
  await until("half is printed", () => home.has("half"));
  assert.equal((await home.api("tunnel.status")).state, "starting");
  gate.open();
  assert.equal((await home.tunnelIs("up")).url, PROVIDERS.tailscale.url);
});

test("a program that keeps dying is tried with pauses, until it works", async (t) => {
  const { home, tools } = await startMachine(t);
  const child = home.standIn("tailscale", FAILS);
  await home.api("tunnel.start");
  await until("it has been tried again", () => child.calls.length >= 2);
  // With no pauses it would be started about as often as these are.
  const shell = new Shell(tools, home.project);
  for (let count = 0; count < 30; count++) await shell.output("true");
  assert.ok(child.calls.length <= 10, `${child.calls.length} tries`);
  child.does(print(PROVIDERS.tailscale.up));
  await home.tunnelIs("up");
});

test("only the providers that the owner has listed are fallen back to", async (t) => {
  const { home } = await startMachine(t, { provider: "ngrok", domain: "own.example" });
  const ngrok = home.standIn("ngrok", FAILS);
  const unlisted = [install(home, "tailscale"), install(home, "serveo")];
  const cloudflared = install(home, "a quick cloudflared");
  await home.api("tunnel.start");
  await until("it has been tried again", () => ngrok.calls.length >= 2);
  assert.match(ngrok.calls[0], /--url=own\.example/);
  assert.deepEqual(cloudflared.calls, []);

  await configure(home, { "tunnel.fallbacks": ["localtunnel", "cloudflared"] });
  const { provider, url } = await home.tunnelIs("up");
  assert.deepEqual([provider, url], ["cloudflared", PROVIDERS["a quick cloudflared"].url]);
  assert.deepEqual(
    unlisted.flatMap(({ calls }) => calls),
    [],
  );
});

test("Tailscale is only ever asked for one listener in the foreground", async (t) => {
  const { home, gateway } = await startMachine(t, { funnelPort: 8443 });
  const child = install(home, "tailscale");
  await home.cli("tunnel", "start");
  await home.cli("tunnel", "restart");
  await home.cli("tunnel", "stop");
  await child.sleeper.gone();
  await gateway.stop();
  await home.cli("uninstall", "--yes");
  assert.equal(child.calls.length, 2);
  for (const call of child.calls) {
    assert.match(call, /^funnel .*--https=8443/);
    assert.doesNotMatch(call, /reset|\boff\b|--bg/);
  }
});

for (const ending of ["stop", "kill"]) {
  test(`the child ends when the gateway is told to ${ending}, and returns with it`, async (t) => {
    const { home, gateway } = await startMachine(t);
    const child = install(home, "tailscale");
    await home.api("tunnel.start");
    await child.sleeper.started();
    await gateway[ending]();
    await child.sleeper.gone();

    const { http } = await new Gateway(t, home).start();
    await home.tunnelIs("up");
    assert.match(child.calls[1], PROVIDERS.tailscale.target(http.url.port));
  });
}

test("the child is no job of a caller's, and outlasts a change of another setting", async (t) => {
  const { home, tools } = await startMachine(t);
  const child = install(home, "tailscale");
  await home.api("tunnel.start");
  await home.tunnelIs("up");
  assert.deepEqual(await new Shell(tools, home.project).jobs(), []);
  await configure(home, { "tools.profile": "minimal" });
  await storeSecret(home, "UNRELATED", "dummy-unrelated-secret");
  assert.equal((await home.api("tunnel.status")).state, "up");
  assert.equal(child.calls.length, 1);
});

test("a missing program or token is named with its fix, and storing the token is enough", async (t) => {
  const { home } = await startMachine(t, PROVIDERS["a named cloudflared"].settings);
  assert.match(await home.cliFailure("tunnel", "start"), /not installed.*Install cloudflared/);
  install(home, "a named cloudflared");
  assert.match(await home.cliFailure("tunnel", "start"), /deskhand secrets set TUNNEL_TOKEN/);
  await storeSecret(home, "TUNNEL_TOKEN", TUNNEL_SECRET);
  assert.equal((await home.tunnelIs("up")).url, "https://own.example/mcp");
});

test("a program that callers could have written is not run until the owner names it", async (t) => {
  const { home, tools } = await startMachine(t);
  home.project.writeScripts({ tailscale: `${print(PROVIDERS.tailscale.up)}; exec cat` });
  await configure(home, { "shell.path": `${home.project.root}:${home.bin.root}` });
  assert.match(await home.cliFailure("tunnel", "start"), /tunnel\.programs\.tailscale/);
  const path = home.project.path("tailscale");
  await configure(home, { "tunnel.programs.tailscale": path });
  await home.tunnelIs("up");
  const refusal = await tools.failure("write", { path, content: "", overwrite: true });
  assert.equal(refusal.code, "PATH_DENIED");
});
