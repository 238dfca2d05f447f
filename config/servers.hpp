#pragma once

#include "config/settings.hpp"

/// Downstream MCP servers, as the settings describe them.
namespace deskhand {

/// Fails, with what would help, unless there is a server of this name.
Result<const Settings::McpServer*> find_server(const Settings& settings, std::string_view name);
/// The same, and it must be enabled.
Result<const Settings::McpServer*> enabled_server(const Settings& settings, std::string_view name);

/// An enabled server with each `{{secret:NAME}}` filled in from the vault.
Result<Settings::McpServer> usable_server(const Settings& settings, std::string_view name,
                                          const std::map<std::string, std::string>& vault);

/// What stands in a server's settings for a secret.
std::string secret_reference(std::string_view name);

/// Differs if a running server would have to start again.
std::string launch_signature(const Settings& settings, const Settings::McpServer& server);

/// The name under which a tool is offered among Deskhand's own; empty if it is not.
std::string exposed_name(std::string_view server_name, const Settings::McpServer& server,
                         std::string_view tool);

Result<> check_server(const std::string& name, const Settings::McpServer& server);

}  // namespace deskhand
