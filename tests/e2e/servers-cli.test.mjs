// `deskhand mcp`, and the settings of other programs that it imports.
import assert from "node:assert/strict";
import { Gateway, startGateway } from "./support/gateway.mjs";
import { Home } from "./support/home.mjs";
import { storeSecret } from "./support/owner.mjs";
import { assertError } from "./support/results.mjs";
import { HttpServer, StdioServer, serve, wrapped } from "./support/servers.mjs";
import { test } from "./support/test.mjs";

const CLAUDE = ".claude.json";
const DESKTOP = ".config/Claude/claude_desktop_config.json";
const CODEX = ".codex/config.toml";
const OPENCODE = ".config/opencode/opencode.jsonc";

const saved = (home) => JSON.parse(home.text(".deskhand/config.json")).mcpServers;
const statuses = async (home) =>
  (await home.cliJson("mcp", "list")).map(({ name, status }) => `${name} ${status}`);

async function imported(t, homeFiles) {
  const home = new Home(t, { homeFiles });
  const report = await home.cli("mcp", "import-all");
  return { home, report, servers: saved(home) };
}

for (const state of ["up", "down"]) {
  test(`a server is added, tested, turned off and on and removed with the gateway ${state}`, async (t) => {
    const home = new Home(t);
    if (state === "up") await new Gateway(t, home).start();
    const [server, web] = [new StdioServer(t, home), await HttpServer.start(t)];
    assert.match(await home.cli("mcp", "list"), /No servers/);
    await home.cli("mcp", "add", "s", "--", ...server.words, "--help");
    await home.cli(
      "mcp",
      "add",
      "web",
      web.entry.url,
      "-H",
      "Authorization: Bearer dummy-web-token",
    );
    assert.deepEqual(await statuses(home), ["s idle", "web idle"]);
    for (const name of ["s", "web"]) {
      assert.match(await home.cli("mcp", "test", name), /works\.\necho +Says it back\n/);
    }
    assert.equal(web.requests[0].headers.authorization, "Bearer dummy-web-token");
    assert.equal((await home.cliJson("mcp", "test", "s"))[0].name, "echo");
    if (state === "down") await server.gone();

    await home.cli("mcp", "disable", "s");
    assert.equal((await statuses(home))[0], "s disabled");
    assert.match(await home.cliFailure("mcp", "test", "s"), /mcp enable s/);
    await home.cli("mcp", "enable", "s");
    await home.cli("mcp", "test", "s");
    for (const name of ["s", "web"]) await home.cli("mcp", "remove", name);
    assert.deepEqual(await statuses(home), []);

    home.write({ [CLAUDE]: JSON.stringify({ mcpServers: { s: server.entry } }) });
    assert.match(await home.cli("mcp", "import-all"), /Added, disabled: +s /);
    await home.cli("mcp", "enable", "s");
    await home.cli("mcp", "test", "s");
  });

  test(`mistakes are explained and change nothing, with the gateway ${state}`, async (t) => {
    const home = new Home(t);
    if (state === "up") await new Gateway(t, home).start();
    await home.cli("mcp", "add", "notes", "--", "cat");
    const before = saved(home);
    for (const [cause, ...words] of [
      [/already/, "add", "notes", "--", "true"],
      [/name/, "add", "a/b", "--", "cat"],
      [/COMMAND/, "add", "a"],
      [/NAME=VALUE/, "add", "a", "-e", "A", "--", "cat"],
      [/no arguments/, "add", "a", "http://127.0.0.1/mcp", "more"],
      [/not installed/, "add", "--no-sandbox", "a", "--", "no-such-program"],
      ...["test", "enable", "disable", "remove"].map((verb) => [
        /no MCP server.*notes/,
        verb,
        "note",
      ]),
    ]) {
      assert.match(await home.cliFailure("mcp", ...words), cause);
    }
    assert.deepEqual(saved(home), before);
  });
}

test("relative paths keep the meaning that they had when the server was added", async (t) => {
  const { home, tools } = await startGateway(t);
  new StdioServer(t, home);
  await home.cli(
    "mcp",
    "add",
    "s",
    "--",
    "node",
    "project/fixture.mjs",
    "project/s.journal",
    "legacy",
  );
  assert.equal(JSON.parse((await wrapped(tools).call("launch")).text).cwd, home.root);
});

test("a server that is removed and added again starts afresh", async (t) => {
  const { home, tools } = await startGateway(t);
  const server = new StdioServer(t, home);
  await home.cli("mcp", "add", "s", "--", ...server.words);
  await wrapped(tools).call("echo");
  await home.cli("mcp", "remove", "s");
  assertError(await wrapped(tools).failure("echo"), "NOT_FOUND");
  await home.cli("mcp", "add", "s", "--", ...server.words);
  assert.deepEqual(await statuses(home), ["s idle"]);
  await wrapped(tools).call("echo");
  assert.equal(server.got("start").length, 2);
});

test("entries as LocalAnt writes them work", async (t) => {
  const home = new Home(t);
  const [server, web] = [new StdioServer(t, home), await HttpServer.start(t)];
  const http = { transport: "streamable-http", args: [], headers: {}, ...web.entry };
  const { run, tools } = await serve(t, home, {
    s: { transport: "stdio", ...server.entry, enabled: true },
    web: { ...http, bearerTokenSecretName: "WEB", enabled: true },
    off: { ...http, enabled: false },
  });
  await storeSecret(home, "WEB", "dummy-web-token");
  for (const way of [run, wrapped(tools, "web")]) await way.call("echo");
  assert.equal(web.requests[0].headers.authorization, "Bearer dummy-web-token");
  assertError(await wrapped(tools, "off").failure("echo"), "SERVER_DENIED");
});

const COMMENTED = `// Mine\n{\n  "mcpServers": { /* one */\n    "s": {"command": "é", "args": ["a//b", "/*c*/",],},\n  },\n}\n`;
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

for (const [form, content] of Object.entries({
  "comments and trailing commas": COMMENTED,
  "a BOM and CRLF": `\ufeff${COMMENTED.replaceAll("\n", "\r\n")}`,
  "UTF-16LE": utf16(COMMENTED),
  "UTF-16BE": utf16(COMMENTED).swap16(),
})) {
  test(`import-all reads a file with ${form}, and leaves it alone`, async (t) => {
    const { servers, home } = await imported(t, { [DESKTOP]: content });
    assert.deepEqual(servers, { s: { command: "é", args: ["a//b", "/*c*/"], enabled: false } });
    assert.deepEqual(home.bytes(DESKTOP), Buffer.from(content));
  });
}

test("import-all reads each form of TOML", async (t) => {
  const toml = `\ufeffmodel = "m" # mine
mcp_servers.dotted.command = "d"
mcp_servers.inline = { command = "i", args = ["1"] }
[mcp_servers."my server"]
command = 'C:\\tools\\q'
args = [
  "--port", # why
  """two""",
]
startup_timeout_sec = 1.5
[mcp_servers."my server".env]
PORT = 80
[mcp_servers.web]
url = "http://127.0.0.1/mcp"
bearer_token_env_var = "WEB_TOKEN"
`;
  const { servers, report } = await imported(t, { [CODEX]: toml.replaceAll("\n", "\r\n") });
  const enabled = false;
  const headers = { Authorization: "Bearer {{secret:WEB_TOKEN}}" };
  assert.deepEqual(servers, {
    dotted: { command: "d", enabled },
    inline: { command: "i", args: ["1"], enabled },
    "my-server": { command: "C:\\tools\\q", args: ["--port", "two"], env: { PORT: "80" }, enabled },
    web: { url: "http://127.0.0.1/mcp", headers, enabled },
  });
  assert.match(report, /WEB_TOKEN.*secrets set/);
});

test("import-all reads opencode's entries, per-project ones and the current folder's", async (t) => {
  const local = { type: "local", command: ["npx", "-y", "x"], environment: { A: "{env:B}" } };
  const { servers, home } = await imported(t, {
    [OPENCODE]: JSON.stringify({ mcp: { local } }),
    [CLAUDE]: JSON.stringify({
      projects: { "/srv/app": { mcpServers: { app: { command: "a" } } } },
    }),
    ".mcp.json": `{"mcpServers": {"here": {"command": "h", "args": ["\${HOME}/x", "\${N:-4}"]}}}`,
  });
  const enabled = false;
  assert.deepEqual(servers, {
    local: { command: "npx", args: ["-y", "x"], env: { A: "{{secret:B}}" }, enabled },
    app: { command: "a", cwd: "/srv/app", enabled },
    here: { command: "h", args: [home.path("x"), "4"], cwd: home.root, enabled },
  });
});

test("import-all gets past broken files and entries, and never replaces a server", async (t) => {
  const odd = { nothing: null, old: { type: "sse", url: "http://127.0.0.1/sse" } };
  const self = { command: "/usr/bin/deskhand", args: ["stdio"] };
  const { servers, report, home } = await imported(t, {
    [CLAUDE]: JSON.stringify({ mcpServers: { ...odd, self, twin: { command: "first" } } }),
    [DESKTOP]: '{"mcpServers": {"cut": {"comm',
    [CODEX]: "[mcp_servers.a]\ncommand = oops\n",
    [OPENCODE]: '{"mcp": {"twin": {"command": ["second"]}}}',
    "opencode.json": "",
  });
  assert.deepEqual(servers, { twin: { command: "first", enabled: false } });
  assert.equal(report.match(/^Left out:/gm).length, 6, report);
  assert.match(report, /config\.toml.*line 2/);
  assert.doesNotMatch(await home.cli("mcp", "import-all"), /Added/);
  assert.deepEqual(saved(home), servers);
});

test("import-all moves tokens to the vault, and leaves other values", async (t) => {
  const plain = { LOG_LEVEL: "information", MAX_TOKENS: "100000000", KEY_FILE: "/etc/key.pem" };
  const mcpServers = {
    env: { command: "a", env: { GITHUB_PERSONAL_ACCESS_TOKEN: "dummy-1-value", ...plain } },
    aws: { command: "a", env: { AWS_SECRET_ACCESS_KEY: "dummy-2-value", apiKey: "dummy-3-value" } },
    flags: { command: "a", args: ["--api-key", "dummy-4-value", "--token=dummy-5-value"] },
    docker: { command: "docker", args: ["run", "-e", "DB_PASSWORD=dummy-6-value"] },
    remote: { command: "a", args: ["--header", "Authorization: Bearer dummy-7-value"] },
    database: { command: "a", args: ["postgres://me:dummy-8-value@127.0.0.1/db"] },
    web: { url: "http://127.0.0.1/mcp?key=dummy-9-value", headers: { "X-Key": "dummy-10-value" } },
    login: { url: "http://me:dummy-11-value@127.0.0.1/mcp" },
    notion: {
      command: "a",
      env: { OPENAPI_MCP_HEADERS: '{"Authorization": "Bearer dummy-12-value"}' },
    },
  };
  const { servers, report, home } = await imported(t, { [CLAUDE]: JSON.stringify({ mcpServers }) });
  const shown = JSON.stringify([servers, report, await home.audit()]);
  assert.deepEqual(shown.match(/dummy-\d+-value/g), null);
  assert.deepEqual(Object.keys(servers).sort(), Object.keys(mcpServers).sort());
  for (const [name, value] of Object.entries(plain)) assert.equal(servers.env.env[name], value);
});
