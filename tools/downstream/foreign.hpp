#pragma once

#include <set>

#include "config/settings.hpp"

/// The MCP servers in the settings of Claude Code, Claude Desktop, Codex and opencode.
namespace deskhand::tools {

struct ForeignServer {
  std::string name;
  /// Disabled; or why it cannot be taken over.
  Result<Settings::McpServer> server;
  /// The variables that it referred to, which are now references to the vault.
  std::set<std::string> variables;
};

/// Those that exist: the owner's, then the project's.
std::vector<std::string> foreign_settings_files(const std::string& home, const std::string& project);

/// JSON, with or without comments, or TOML.
Result<std::vector<ForeignServer>> read_foreign_servers(const std::string& path);

}  // namespace deskhand::tools
