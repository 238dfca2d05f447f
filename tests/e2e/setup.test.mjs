// `deskhand setup`, from an empty home to a URL to paste.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { DESKHAND } from "./support/home.mjs";
import { Machine, quoted } from "./support/machine.mjs";
import { initialize } from "./support/messages.mjs";
import { configure, connect } from "./support/owner.mjs";
import { run } from "./support/processes.mjs";
import { defer, test, until } from "./support/test.mjs";
import { install, PROVIDERS, print } from "./support/tunnels.mjs";

const PUBLIC_URL = PROVIDERS.tailscale.url;
const ESCAPE = "\u001b";

async function withTailscale(t, options) {
  const home = await Machine.create(t, options);
  return { home, tailscale: install(home, "tailscale") };
}

async function assertLocalOnly(t, home) {
  await (await connect(t, home)).handshake();
  assert.equal((await home.cliJson("status")).publicUrl, null);
  assert.equal((await home.api("tunnel.status")).state, "off");
  assert.deepEqual(home.internet.visited, []);
}

/** A clipboard program, and a function that gives what it was handed. */
function clipboard(home, program) {
  home.standIn(program, 'cat > "$HOME/clipboard"; exit');
  return () => home.text("clipboard");
}

test("on a fresh home, --yes ends with a tested URL and the steps for each client", async (t) => {
  const { home } = await withTailscale(t, { config: null });
  const output = await home.cli("setup", "--yes", "--port", "0");
  assert.equal(home.mode(".deskhand"), 0o700);
  assert.deepEqual(home.internet.visited, ["box.tail0000.ts.net:443"]);
  const expected = [PUBLIC_URL, "sandbox", "ChatGPT", "claude mcp add", "codex mcp add", "Cursor"];
  for (const words of expected) assert.ok(output.includes(words), `${words} in: ${output}`);
  for (const words of [await home.token(), ESCAPE, "clipboard"]) assert.ok(!output.includes(words));
  await (await connect(t, home)).handshake();
});

test("a second run asks nothing, and keeps the gateway, the token and the tunnel", async (t) => {
  const { home, tailscale } = await withTailscale(t);
  const state = async () => [
    await home.gatewayPid(),
    await home.token(),
    home.text(".deskhand/config.json"),
  ];
  await home.cli("setup", "--yes");
  const before = await state();
  const { code, screen } = await home.onTerminal(["setup"]);
  assert.equal(code, 0, screen);
  assert.ok(screen.includes(PUBLIC_URL), screen);
  assert.deepEqual(await state(), before);
  assert.equal(tailscale.calls.length, 1);

  await home.cli("stop");
  assert.ok((await home.cli("setup")).includes(PUBLIC_URL));
});

test("without a terminal nothing is made public, even by a yes on standard input", async (t) => {
  const { home, tailscale } = await withTailscale(t);
  const { code, stdout } = await home.attempt(["setup"], { input: "y\ny\n" });
  assert.equal(code, 0);
  assert.match(stdout, /Nothing is public.*--yes/);
  await assertLocalOnly(t, home);
  assert.deepEqual(tailscale.calls, []);
});

test("--no-tunnel wins over --yes", async (t) => {
  const { home, tailscale } = await withTailscale(t);
  assert.match(await home.cli("setup", "--yes", "--no-tunnel"), /claude mcp add/);
  await assertLocalOnly(t, home);
  assert.deepEqual(tailscale.calls, []);
  assert.match(await home.cliFailure("setup", "--no-tunnel", "--tunnel", "ngrok"), /--no-tunnel/);
});

test("on a terminal it names the provider and asks, and only a yes opens the tunnel", async (t) => {
  const { home, tailscale } = await withTailscale(t);
  for (const answer of ["n", ""]) {
    const { code, screen } = await home.onTerminal(["setup"], { answers: [answer] });
    assert.equal(code, 0, screen);
    assert.match(screen, /tailscale\? \[y\/N\].*Nothing is public/s);
  }
  await assertLocalOnly(t, home);
  assert.deepEqual(tailscale.calls, []);
  const { code, screen } = await home.onTerminal(["setup"], { answers: ["y"] });
  assert.equal(code, 0, screen);
  assert.ok(screen.includes(PUBLIC_URL), screen);
});

test("--json prints nothing but the addresses", async (t) => {
  const { home } = await withTailscale(t);
  assert.equal((await home.cliJson("setup")).publicUrl, null);
  const { pid, mcpUrl, publicUrl } = await home.cliJson("setup", "--yes");
  const status = await home.cliJson("status");
  assert.deepEqual([pid, mcpUrl, publicUrl], [status.pid, status.mcpUrl, PUBLIC_URL]);
});

test("with no tunnel program it ends with a local gateway and what to install", async (t) => {
  const home = await Machine.create(t);
  // Nearly every computer has ssh, which is no wish to use a stranger's relay.
  const ssh = install(home, "serveo");
  const output = await home.cli("setup", "--yes");
  assert.match(output, /Install Tailscale.*Install cloudflared.*claude mcp add/s);
  await assertLocalOnly(t, home);
  assert.deepEqual(ssh.calls, []);
});

test("it takes the provider that is installed, or the one that is named", async (t) => {
  const home = await Machine.create(t);
  const cloudflared = install(home, "a quick cloudflared");
  const output = await home.cli("setup", "--yes");
  assert.ok(output.includes(PROVIDERS["a quick cloudflared"].url), output);
  assert.match(output, /URL changes/);

  install(home, "tailscale");
  assert.equal(
    (await home.cliJson("setup", "--yes", "--tunnel", "tailscale")).publicUrl,
    PUBLIC_URL,
  );
  await cloudflared.sleeper.gone();
});

test("a tunnel that fails, or leads nowhere, is an error that leaves the local steps", async (t) => {
  const { home, tailscale } = await withTailscale(t);
  const { down, cause, up } = PROVIDERS.tailscale;
  const assertFails = async (why) => {
    const { code, stdout, stderr } = await home.attempt(["setup", "--yes"]);
    assert.equal(code, 1, stdout);
    assert.ok(stderr.includes(why), stderr);
    assert.match(stdout, /claude mcp add/);
    assert.ok(!stdout.includes(PUBLIC_URL), stdout);
  };
  tailscale.does(`${print(down)}; exit 1`);
  await assertFails(cause);

  tailscale.does(print(up));
  home.internet.isBroken = true;
  await configure(home, { "tunnel.startTimeoutMs": 1000 });
  await home.tunnelIs("up");
  await assertFails("502");
  await (await connect(t, home)).handshake();
});

test("once the cause is mended, the next run opens the tunnel at once", async (t) => {
  const { home, tailscale } = await withTailscale(t);
  const { down, up } = PROVIDERS.tailscale;
  tailscale.does(`${print(down)}; exit 1`);
  assert.equal((await home.attempt(["setup", "--yes"])).code, 1);
  // By now the pause between tries is longer than a run of setup.
  await until("it has been tried again", () => tailscale.calls.length >= 3);
  await home.tunnelIs("retrying");
  tailscale.does(print(up));
  assert.equal((await home.cliJson("setup", "--yes")).publicUrl, PUBLIC_URL);
});

test("Tailscale's request to enable Funnel is shown while setup waits for it", async (t) => {
  const { home, tailscale } = await withTailscale(t);
  const { down, cause, up } = PROVIDERS.tailscale;
  const gate = home.outside.gate(t);
  // It prints a link, and waits until the owner has followed that.
  tailscale.does(`${print(down)}; ${gate.wait}; ${print(up)}`);
  const setup = spawn(DESKHAND, ["setup", "--yes"], { env: home.env, cwd: home.root });
  defer(t, () => setup.kill());
  let output = "";
  for (const stream of [setup.stdout, setup.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
      if (output.includes(cause)) gate.open();
    });
  }
  assert.deepEqual(await once(setup, "close"), [0, null], output);
  assert.ok(output.includes(PUBLIC_URL), output);
});

test("a port that another program has is named, with the way out", async (t) => {
  const other = net.createServer().listen(0, "127.0.0.1");
  defer(t, () => other.close());
  await once(other, "listening");
  const { port } = other.address();
  const home = await Machine.create(t, { config: { gateway: { port } } });
  assert.match(await home.cliFailure("setup", "--yes"), new RegExp(`${port}.*port`));
  await home.cli("setup", "--yes", "--port", "0");
});

for (const [program, env] of [
  ["wl-copy", { WAYLAND_DISPLAY: "stand-in" }],
  ["xclip", { DISPLAY: "stand-in" }],
  ["xsel", { DISPLAY: "stand-in" }],
]) {
  test(`the URL goes to the clipboard through ${program}`, async (t) => {
    const { home } = await withTailscale(t, { env });
    const pasted = clipboard(home, program);
    assert.match(await home.cli("setup", "--yes"), /on the clipboard/);
    assert.equal(pasted(), PUBLIC_URL);
  });
}

test("a clipboard program that fails is not claimed, and one that lingers is not awaited", async (t) => {
  const { home } = await withTailscale(t, { env: { DISPLAY: "stand-in" } });
  const xclip = home.standIn("xclip", "exit 1");
  assert.doesNotMatch(await home.cli("setup", "--yes"), /clipboard/);
  xclip.does(`${xclip.sleeper.command} & exit`);
  assert.match(await home.cli("setup", "--yes"), /on the clipboard/);
});

test("the dashboard is opened only from a terminal, and not with --no-open", async (t) => {
  const home = await Machine.create(t, { env: { DISPLAY: "stand-in" } });
  const browser = home.standIn("xdg-open", "");
  await home.cli("setup", "--yes");
  await home.onTerminal(["setup", "--no-open"]);
  assert.equal((await home.onTerminal(["setup"])).code, 0);
  await browser.sleeper.started();
  const { dashboardUrl } = await home.cliJson("status");
  assert.equal(browser.calls.length, 1);
  assert.ok(browser.calls[0].startsWith(`${dashboardUrl}#code=`), browser.calls[0]);
});

test("the printed lines reach this gateway, from a home with an awkward name", async (t) => {
  const home = await Machine.create(t, { config: null });
  const plain = { ...home.env };
  home.env.DESKHAND_HOME = home.outside.path("it's my $state");
  const output = await home.cli("setup", "--no-tunnel", "--port", "0");
  const { command, args } = JSON.parse(/\{.*\}/.exec(output)[0]).mcpServers.deskhand;
  const lines = [...output.matchAll(/ mcp add .* -- (.*)/g)].map((found) => found[1]);
  assert.equal(lines.length, 2);
  for (const line of [...lines, [command, ...args].map(quoted).join(" ")]) {
    const input = `${JSON.stringify(initialize())}\n`;
    const { stdout, stderr } = await run("sh", ["-c", line], { env: plain, cwd: home.root, input });
    assert.match(stdout, /"serverInfo"/, stderr);
  }
  assert.equal(home.has(".deskhand"), false);
});
