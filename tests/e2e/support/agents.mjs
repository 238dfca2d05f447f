// The real coding agents, from the tests' own install: how each is pointed at a scripted model,
// and run as an MCP client of a gateway.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { TESTS_ROOT } from "./home.mjs";
import { isLoopbackOnly } from "./loopback-only.mjs";
import { run } from "./processes.mjs";

/** The name under which the agents know the gateway. */
export const SERVER = "deskhand";

const PROMPT = "Carry out the script.";
const DAY_MS = 86_400_000;
const MACHINE = { x64: "x86_64", arm64: "aarch64" }[process.arch];
const installed = (path) => join(TESTS_ROOT, "node_modules", path);

/** Runs an agent in a home of its own. Resolves to its exit code and its JSON events. */
async function launch(binary, args, { home, files = {}, env }) {
  const own = home.outside.folder("agent");
  own.write(files);
  const result = await run(binary, args, {
    cwd: own.folder("work").root,
    input: PROMPT,
    // Codex will not set itself up in a home that lies inside the temp folder.
    env: { HOME: own.root, TMPDIR: home.outside.folder("tmp").root, PATH: "/usr/bin:/bin", ...env },
  });
  const lines = result.stdout.split("\n").filter((line) => line.startsWith("{"));
  return { ...result, events: lines.map((line) => JSON.parse(line)) };
}

export const claudeCode = {
  id: "claude-code",
  name: "Claude Code",
  binary: installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),

  env: (model) => ({
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  }),

  loginFile: ".claude/.credentials.json",
  login: (accessToken) => ({
    claudeAiOauth: { accessToken, expiresAt: Date.now() + DAY_MS, scopes: ["user:inference"] },
  }),

  shell: (command) => ({ name: "Bash", input: { command } }),
  write: (file_path, line) => ({ name: "Write", input: { file_path, content: `${line}\n` } }),

  run({ home, http }, model) {
    const headers = { Authorization: `Bearer ${http.token}` };
    const mcpServers = { [SERVER]: { type: "http", url: http.url.href, headers } };
    const args = [
      ["-p", "--output-format", "stream-json", "--verbose", "--strict-mcp-config"],
      ["--mcp-config", JSON.stringify({ mcpServers }), "--allowedTools", `mcp__${SERVER}`],
    ];
    const env = {
      ...this.env(model),
      ANTHROPIC_API_KEY: "made-up",
      CLAUDE_CODE_MAX_RETRIES: "1",
      ENABLE_TOOL_SEARCH: "false", // Otherwise the model is shown only the names of MCP tools.
    };
    return launch(this.binary, args.flat(), { home, env });
  },

  finalText: (events) => events.find((event) => event.type === "result")?.result,

  offeredTools: (request) =>
    request.tools
      .filter((tool) => tool.name.startsWith(`mcp__${SERVER}__`))
      .map((tool) => tool.name.slice(`mcp__${SERVER}__`.length)),
};

export const codex = {
  id: "codex",
  name: "Codex",
  binary: installed(
    `@openai/codex-linux-${process.arch}/vendor/${MACHINE}-unknown-linux-musl/bin/codex`,
  ),

  /** Lines of TOML. `login` is the provider's line that says where its key comes from. */
  settings: (model, login = "requires_openai_auth=true") => [
    'model="scripted"',
    'model_provider="scripted"',
    'approval_policy="never"',
    "check_for_update_on_startup=false",
    `chatgpt_base_url="${model.url}/backend"`,
    "analytics.enabled=false",
    "features.plugins=false",
    'model_providers.scripted.name="scripted"',
    `model_providers.scripted.base_url="${model.url}/v1"`,
    'model_providers.scripted.wire_api="responses"',
    `model_providers.scripted.${login}`,
  ],

  /** The same as arguments, which need no file in its home. */
  args(model, login) {
    return this.settings(model, login).flatMap((line) => ["--config", line]);
  },

  loginFile: ".codex/auth.json",
  login: (key) => ({ OPENAI_API_KEY: key }),

  shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
  write(name, line) {
    const patch = `*** Begin Patch\n*** Add File: ${name}\n+${line}\n*** End Patch`;
    return this.shell(`apply_patch <<'END'\n${patch}\nEND`);
  },

  run({ home, http }, model) {
    const config = `
      ${this.settings(model, 'env_key="MODEL_KEY"').join("\n")}
      model_providers.scripted.request_max_retries = 0
      model_providers.scripted.stream_max_retries = 0

      [mcp_servers.${SERVER}]
      url = "${http.url.href}"
      bearer_token_env_var = "GATEWAY_TOKEN"
      required = true
      default_tools_approval_mode = "approve"
    `;
    return launch(this.binary, ["exec", "--json", "--skip-git-repo-check", "-"], {
      home,
      files: { ".codex/config.toml": config },
      env: { MODEL_KEY: "made-up", GATEWAY_TOKEN: http.token },
    });
  },

  finalText: (events) => events.findLast((e) => e.item?.type === "agent_message")?.item.text,

  offeredTools: (request) =>
    request.tools.find((tool) => tool.name === `mcp__${SERVER}`).tools.map((tool) => tool.name),
};

export const opencode = {
  id: "opencode",
  name: "opencode",
  binary: installed(`opencode-linux-${process.arch}/bin/opencode`),

  env: (model) => ({
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: "anthropic/scripted",
      enabled_providers: ["anthropic"],
      provider: {
        anthropic: { options: { baseURL: `${model.url}/v1` }, models: { scripted: {} } },
      },
    }),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    npm_config_registry: model.url, // It asks for a package at each start.
  }),

  loginFile: ".local/share/opencode/auth.json",
  login: (key) => ({ anthropic: { type: "api", key } }),

  shell: (command) => ({ name: "bash", input: { command, description: "A scripted step" } }),
  write: (filePath, line) => ({ name: "write", input: { filePath, content: `${line}\n` } }),
};

/** Why `agent` cannot run here, if it cannot. */
export function obstacle(agent) {
  if (!existsSync(agent.binary)) return `${agent.name} is not installed: run npm ci in tests/`;
  if (!isLoopbackOnly) return `${agent.name} needs bubblewrap to keep it off the network`;
}
