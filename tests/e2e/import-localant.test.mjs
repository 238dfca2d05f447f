// `deskhand import localant`.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import { Gateway } from "./support/gateway.mjs";
import { CONFIG, seal, vaultFiles } from "./support/localant.mjs";
import { Machine } from "./support/machine.mjs";
import { modernRequest } from "./support/messages.mjs";
import { filesBelow, storeSecret } from "./support/owner.mjs";
import { Shell } from "./support/shell.mjs";
import { test } from "./support/test.mjs";
import { install } from "./support/tunnels.mjs";

const SECRET = "dummy-sécret-value-41c9";
const SKILL = { "skills/hello/skill.json": '{"name": "hello"}', "skills/hello/src/index.js": "1" };

/** A home with a LocalAnt folder. `run()` imports it, and gives each item by `kind name`. */
async function withLocalAnt(t, config = CONFIG, files = {}, options = {}) {
  const home = await Machine.create(t, options);
  const theirs = home.folder(".localant");
  theirs.write({ "config.json": JSON.stringify(config, null, 2), ...files });
  const run = async (...flags) => {
    const items = await home.cliJson("import", "localant", ...flags);
    for (const { name, imported, note } of items) assert.ok(imported || note, `why not ${name}?`);
    return Object.fromEntries(items.map((item) => [`${item.kind} ${item.name}`, item]));
  };
  return { home, theirs, run, settings: () => home.cliJson("config", "show") };
}

function assertSkipped(item, why) {
  assert.equal(item?.imported, false, JSON.stringify(item));
  assert.match(item.note, why);
}

/** Has a command compare the secret, since its value is never shown. */
async function assertSecret(t, home, name, value) {
  home.project.write({ expected: value });
  await home.cli("secrets", "release", name, "*");
  const gateway = await new Gateway(t, home).start();
  const shell = new Shell(gateway.tools, home.project);
  await shell.output(`[ "$${name}" = "$(cat expected)" ]`, { secrets: [name] });
  await gateway.stop();
}

test("settings, servers and skills come over, and LocalAnt's folder is unchanged", async (t) => {
  const { home, theirs, run, settings } = await withLocalAnt(t, CONFIG, SKILL);
  const before = theirs.snapshot();
  const items = await run();
  for (const name of ["setting security.mode", "server notes", "server idle", "skill hello"]) {
    assert.equal(items[name].imported, true, items[name].note);
  }
  const { security, tools, autopilot, mcpServers } = await settings();
  assert.deepEqual([security.mode, tools.profile], ["strict", "full"]);
  assert.deepEqual(security.allowedDirectories, CONFIG.security.allowedDirectories);
  assert.ok(security.blockedCommandTokens.includes("terraform"));
  assert.deepEqual([autopilot.primary, autopilot.fallbacks], ["codex", ["claude-code"]]);
  assert.equal(autopilot.providers.opencode.enabled, false);
  assert.deepEqual(
    [mcpServers.notes.command, mcpServers.notes.args],
    ["notes-server", ["--quiet"]],
  );
  assert.deepEqual([mcpServers.notes.enabled, mcpServers.idle.enabled], [true, false]);
  assert.equal(home.text(".deskhand/skills/hello/src/index.js"), "1");
  assert.deepEqual(theirs.snapshot(), before);
  await home.cli("start");
});

test("secrets come over, and are in no output or file in the clear", async (t) => {
  const tunnel = { provider: "ngrok", token: "dummy-tunnel-token-88d2" };
  const env = { NOTES_API_KEY: "dummy-server-key-5e07" };
  const config = { tunnel, mcpServers: { notes: { command: "notes-server", env } } };
  const { home } = await withLocalAnt(t, config, vaultFiles({ API_KEY: SECRET }));
  const output = await home.cli("import", "localant");
  assert.match(output, /^imported\s+secret\s+API_KEY/m);
  const places = filesBelow(home.path(".deskhand")).map((path) => [path, fs.readFileSync(path)]);
  places.push(["the output", output], ["the audit", await home.cli("audit", "export")]);
  for (const value of [SECRET, tunnel.token, env.NOTES_API_KEY]) {
    for (const [place, content] of places)
      assert.ok(!content.includes(value), `${value}: ${place}`);
  }
  await assertSecret(t, home, "API_KEY", SECRET);
  await assertSecret(t, home, "NGROK_AUTHTOKEN", tunnel.token);
});

test("an early vault opens with the token, and a value that does not open is skipped", async (t) => {
  const key = createHash("sha256").update("cla-vault:dummy-token").digest();
  const secrets = {
    EARLY: seal(key, SECRET),
    LOST: seal(randomBytes(32), "x"),
    TORN: "abc",
    ODD: 7,
  };
  const files = { token: "dummy-token\n", "secrets.json": JSON.stringify(secrets) };
  const { home, run } = await withLocalAnt(t, {}, files);
  const items = await run();
  for (const name of ["LOST", "TORN", "ODD"]) assertSkipped(items[`secret ${name}`], /secrets set/);
  await assertSecret(t, home, "EARLY", SECRET);
  assert.notEqual(await home.token(), "dummy-token");
});

test("what cannot come over is listed with the reason, and stops nothing else", async (t) => {
  const config = {
    security: { mode: "lenient", logRetentionDays: 7, unheardOf: true },
    mcpServers: { empty: { transport: "stdio" }, notes: CONFIG.mcpServers.notes },
  };
  const { home, run, settings } = await withLocalAnt(t, config, {
    ...SKILL,
    token: "dummy-token",
    "secrets.json": "{",
    "audit/audit.jsonl": "",
    "skills/draft/README.md": "",
  });
  const items = await run();
  assertSkipped(items["setting security.mode"], /strict/);
  assertSkipped(items["setting security.unheardOf"], /no such setting/);
  assertSkipped(items["server empty"], /command/);
  assertSkipped(items["secret secrets.json"], /secrets\.json/);
  assertSkipped(items["skill draft"], /skill\.json/);
  assertSkipped(items["data token"], /Connect each client again/);
  assertSkipped(items["data audit"], /audit/);
  const { security, mcpServers } = await settings();
  assert.deepEqual([security.mode, security.logRetentionDays], ["open", 7]);
  assert.deepEqual(Object.keys(mcpServers), ["notes"]);
  assert.match(await home.cli("import", "localant"), /^skipped\s+skill\s+draft\s+It has no/m);
});

test("a second run changes nothing, and what Deskhand has already is kept", async (t) => {
  const files = { ...SKILL, ...vaultFiles({ MINE: "dummy-their-value", NEW: SECRET }) };
  const options = { config: { security: { mode: "open" } } };
  const { home, run, settings } = await withLocalAnt(t, CONFIG, files, options);
  await storeSecret(home, "MINE", "dummy-own-value");
  await home.cli("mcp", "add", "notes", "--", "own-server");
  const items = await run();
  for (const name of ["setting security.mode", "secret MINE", "server notes"]) {
    assertSkipped(items[name], /already/);
  }
  const first = await settings();
  assert.deepEqual([first.security.mode, first.mcpServers.notes.command], ["open", "own-server"]);

  home.write({ ".deskhand/skills/hello/src/index.js": "edited" });
  assert.deepEqual(
    Object.values(await run()).filter(({ imported }) => imported),
    [],
  );
  assert.deepEqual(await settings(), first);
  assert.equal(home.text(".deskhand/skills/hello/src/index.js"), "edited");
  await assertSecret(t, home, "MINE", "dummy-own-value");
});

for (const [what, config] of Object.entries({
  "a public URL": { tunnel: { publicUrl: "https://own.example" } },
  "an enabled tunnel": { tunnel: { provider: "cloudflared", enabled: true } },
  "every interface": { gateway: { host: "0.0.0.0" } },
})) {
  test(`importing ${what} makes nothing public`, async (t) => {
    const { home, run, settings } = await withLocalAnt(t, config);
    const cloudflared = install(home, "a quick cloudflared");
    const gateway = await new Gateway(t, home).start();
    await run();
    await run();
    const { http } = await gateway.restart();
    assert.equal((await home.api("tunnel.status")).state, "off");
    const reply = await http.modern(modernRequest("tools/list"), { Host: "own.example" });
    assert.equal(reply.status, 403);
    assert.equal((await settings()).gateway.host, "127.0.0.1");
    assert.deepEqual(cloudflared.calls, []);
  });
}

const TEXT = JSON.stringify(CONFIG, null, 2);
for (const [form, content] of Object.entries({
  "a byte order mark": `\ufeff${TEXT}`,
  CRLF: TEXT.replaceAll("\n", "\r\n"),
  "UTF-16LE": Buffer.from(`\ufeff${TEXT}`, "utf16le"),
  "UTF-16BE": Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16(),
})) {
  test(`a config.json with ${form} is read`, async (t) => {
    const { run, settings } = await withLocalAnt(t, {}, { "config.json": content });
    await run();
    const { security } = await settings();
    assert.deepEqual(security.allowedDirectories, CONFIG.security.allowedDirectories);
  });
}

test("a missing or broken config.json is named, and nothing is imported", async (t) => {
  const { home, theirs } = await withLocalAnt(t, {}, vaultFiles({ API_KEY: SECRET }));
  assert.match(await home.cliFailure("import", "localant", "--from", "absent"), /absent.*--from/);
  for (const content of ['{"security": ', "[]"]) {
    theirs.write({ "config.json": content });
    assert.match(await home.cliFailure("import", "localant"), /\.localant\/config\.json/);
  }
  assert.deepEqual(await home.cliJson("secrets", "list"), []);
});

test("the folder is that of --from, or else of LOCALANT_HOME", async (t) => {
  const { home, run } = await withLocalAnt(t, {});
  home.write({
    "moved/config.json": '{"security": {"mode": "strict"}}',
    "copy/config.json": '{"tools": {"profile": "full"}}',
  });
  home.env.LOCALANT_HOME = home.path("moved");
  assert.deepEqual(Object.keys(await run("--from", "copy")), ["setting tools.profile"]);
  assert.deepEqual(Object.keys(await run()), ["setting security.mode"]);
});
