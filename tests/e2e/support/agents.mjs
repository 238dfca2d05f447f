// The real coding agents, from the tests' own install, as MCP clients of a gateway.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { TESTS_ROOT } from "./home.mjs";
import { isLoopbackOnly } from "./loopback-only.mjs";
import { run } from "./processes.mjs";

/** The name under which the agents know the gateway. */
export const SERVER = "deskhand";

const PROMPT = "Carry out the script.";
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
  name: "Claude Code",
  binary: installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),

  run({ home, http }, model) {
    const headers = { Authorization: `Bearer ${http.token}` };
    const mcpServers = { [SERVER]: { type: "http", url: http.url.href, headers } };
    const args = [
      ["-p", "--output-format", "stream-json", "--verbose", "--strict-mcp-config"],
      ["--mcp-config", JSON.stringify({ mcpServers }), "--allowedTools", `mcp__${SERVER}`],
    ];
    const env = {
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "made-up",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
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
  name: "Codex",
  binary: installed(
    `@openai/codex-linux-${process.arch}/vendor/${MACHINE}-unknown-linux-musl/bin/codex`,
  ),

  run({ home, http }, model) {
    const config = `
      model = "scripted"
      model_provider = "scripted"
      approval_policy = "never"
      check_for_update_on_startup = false
      chatgpt_base_url = "${model.url}/backend"
      analytics.enabled = false
      features.plugins = false

      [model_providers.scripted]
      name = "scripted"
      base_url = "${model.url}/v1"
      wire_api = "responses"
      env_key = "MODEL_KEY"
      request_max_retries = 0
      stream_max_retries = 0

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

/** Why `agent` cannot run here, if it cannot. */
export function obstacle(agent) {
  if (!existsSync(agent.binary)) return `${agent.name} is not installed: run npm ci in tests/`;
  if (!isLoopbackOnly) return `${agent.name} needs bubblewrap to keep it off the network`;
}
