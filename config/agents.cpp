#include "config/agents.hpp"

#include "base/os/paths.hpp"

namespace deskhand {
namespace {

using enum AgentFormat;

std::vector<Agent> built_in_agents() {
  return {
      // A project's hooks and MCP servers would run with the login in sight.
      {.id = "claude-code",
       .command = "claude",
       .format = claude,
       .arguments = {"-p", "--output-format", "stream-json", "--verbose", "--permission-mode",
                     "bypassPermissions", "--setting-sources", "user", "--strict-mcp-config"},
       .resuming_arguments = {"--resume"},
       .logins = {"~/.claude", "~/.claude.json", "$CLAUDE_CONFIG_DIR"},
       .inherited = "ANTHROPIC_.*|CLAUDE_CODE_OAUTH_TOKEN|CLAUDE_CONFIG_DIR",
       .hosts = {"*.anthropic.com", "claude.ai", "*.claude.com"},
       .environment = {{"DISABLE_AUTOUPDATER", "1"}}},
      {.id = "codex",
       .command = "codex",
       .format = codex,
       .arguments = {"exec", "--json", "--skip-git-repo-check", "--sandbox", "danger-full-access"},
       .resuming_arguments = {"resume"},
       .logins = {"~/.codex", "$CODEX_HOME"},
       .inherited = "OPENAI_.*|CODEX_API_KEY|CODEX_HOME",
       .hosts = {"*.openai.com", "chatgpt.com"}},
      {.id = "opencode",
       .command = "opencode",
       .format = opencode,
       .arguments = {"run", "--pure", "--format", "json", "--title", "Deskhand", "--auto", "--print-logs",
                     "--log-level", "ERROR"},
       .resuming_arguments = {"--session"},
       .logins = {"~/.local/share/opencode", "~/.config/opencode"},
       .state_folders = {"~/.cache/opencode", "~/.local/state/opencode"},
       .inherited = "OPENCODE_.*",
       .hosts = {"opencode.ai", "*.opencode.ai", "models.dev"},
       .environment = {{"OPENCODE_DISABLE_AUTOUPDATE", "1"}}},
      {.id = "openclaw",
       .command = "openclaw",
       .format = openclaw,
       .arguments = {"agent", "exec", "--message-file", "-", "--json", "--cwd", "."},
       .logins = {"~/.openclaw"},
       .inherited = "OPENCLAW_.*"},
      {.id = "antigravity-cli",
       .command = "agy",
       .format = antigravity,
       .arguments = {"--input-format", "stream-json", "--output-format", "stream-json",
                     "--dangerously-skip-permissions"},
       .reading_arguments = {"--mode", "plan"},
       .resuming_arguments = {"--conversation"},
       .logins = {"~/.gemini"},
       .inherited = "GEMINI_.*",
       .hosts = {"*.googleapis.com"}},
      {.id = "hermes-agent",
       .command = "hermes",
       .format = hermes,
       .arguments = {"chat", "--query-file", "-", "--format", "stream-json", "--yolo"},
       .resuming_arguments = {"--resume"},
       .logins = {"~/.hermes"},
       .inherited = "HERMES_.*"},
  };
}

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// Another way to run a known program has that program's login.
Agent own_agent(const std::string& id, const Settings::CodingAgent& given) {
  const std::vector<Agent> known = built_in_agents();
  const auto same = std::ranges::find(known, os::name_in(given.command), &Agent::command);
  Agent agent = same == known.end() ? Agent() : *same;
  agent.id = id;
  agent.command.clear();
  return agent;
}

void adjust(Agent& agent, const Settings::CodingAgent& given) {
  // A built-in reader understands only what the built-in command line makes the agent print.
  if (given.format || agent.command.empty()) {
    agent.format = given.format.value_or(text);
    agent.arguments.clear();
    agent.resuming_arguments.clear();
    agent.reading_arguments = given.plan_args;
    agent.writing_arguments = given.execute_args;
  }
  if (!given.command.empty()) agent.command = given.command;
  append(agent.arguments, given.args);
  append(agent.logins, given.logins);
  append(agent.hosts, given.hosts);
  for (const auto& [name, value] : given.environment) agent.environment[name] = value;
  agent.secrets = given.secrets;
  agent.time_limit_ms = given.timeout_ms;
  agent.is_enabled = given.enabled;
}

std::vector<std::string> named_in_chain(const Settings& settings) {
  std::vector<std::string> ids = {settings.autopilot.primary};
  append(ids, settings.autopilot.fallbacks);
  return ids;
}

}  // namespace

std::vector<Agent> known_agents(const Settings& settings) {
  std::vector<Agent> agents = built_in_agents();
  for (const auto& [id, given] : settings.coding_agents) {
    const auto found = std::ranges::find(agents, id, &Agent::id);
    adjust(found == agents.end() ? agents.emplace_back(own_agent(id, given)) : *found, given);
  }
  for (Agent& agent : agents) {
    const auto switched = settings.autopilot.providers.find(agent.id);
    if (switched != settings.autopilot.providers.end() && !switched->second.enabled) agent.is_enabled = false;
  }
  return agents;
}

Result<Agent> agent_named(const Settings& settings, std::string_view id) {
  std::vector<Agent> agents = known_agents(settings);
  std::vector<std::string_view> ids;
  for (Agent& agent : agents) {
    if (agent.id == id) return std::move(agent);
    ids.push_back(agent.id);
  }
  return fail(codes::invalid, "There is no coding agent {}. Those known are {}; codingAgents adds others.",
              json::quote(id), fmt::join(ids, ", "));
}

std::vector<std::string> agent_chain(const Settings& settings) {
  std::vector<std::string> chain;
  for (const std::string& id : named_in_chain(settings)) {
    const auto agent = agent_named(settings, id);
    if (agent && agent->is_enabled && std::ranges::count(chain, id) == 0) chain.push_back(id);
  }
  return chain;
}

Result<> check_agent_settings(const Settings& settings) {
  for (const std::string& id : named_in_chain(settings)) TRY(agent_named(settings, id));
  for (const Agent& agent : known_agents(settings)) {
    if (agent.command.empty())
      return fail(codes::invalid, "\"codingAgents.{}\" needs a \"command\".", agent.id);
  }
  return {};
}

}  // namespace deskhand
