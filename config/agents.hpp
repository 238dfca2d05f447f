#pragma once

#include "base/os/process.hpp"
#include "config/settings.hpp"

namespace deskhand {

/// How to run one coding agent. It reads its prompt from standard input. The arguments turn the agent's own
/// sandbox and questions off, since Deskhand's sandbox decides what it can change.
struct Agent {
  std::string id;
  std::string command;
  AgentFormat format = AgentFormat::text;
  std::vector<std::string> arguments;
  /// Added for plan and review, or for the other modes.
  std::vector<std::string> reading_arguments;
  std::vector<std::string> writing_arguments;
  /// Added, and then the session's id, to go on with a session. Empty if it cannot.
  std::vector<std::string> resuming_arguments;
  /// Hidden from all but this agent. `$NAME` is where that variable points.
  std::vector<std::string> logins;
  /// Other folders that it must be able to write.
  std::vector<std::string> state_folders;
  /// A regex of the gateway's variables that it inherits.
  std::string inherited;
  /// What it reaches in strict mode.
  std::vector<std::string> hosts;
  os::Environment environment;
  std::vector<std::string> secrets;
  int64_t time_limit_ms = Settings::CodingAgent().timeout_ms;
  bool is_enabled = true;

  /// The reason of the path rules that hide its logins.
  std::string login_rule() const { return fmt::format("the login of the coding agent {}", id); }
};

/// The built-in agents as the owner has adjusted them, and the owner's own.
std::vector<Agent> known_agents(const Settings& settings);

Result<Agent> agent_named(const Settings& settings, std::string_view id);

/// The ids of the enabled agents, in the order in which they are tried.
std::vector<std::string> agent_chain(const Settings& settings);

Result<> check_agent_settings(const Settings& settings);

}  // namespace deskhand
