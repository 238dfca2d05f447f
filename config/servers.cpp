#include "config/servers.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand {
namespace {

Result<> fill_in(std::string& text, std::string_view server,
                 const std::map<std::string, std::string>& vault) {
  static const RE2 reference(R"((?s)(.*?)\{\{secret:(\w+)\}\})");
  std::string filled;
  re2::StringPiece rest(text);
  for (std::string before, name; RE2::Consume(&rest, reference, &before, &name);) {
    const auto secret = vault.find(name);
    if (secret == vault.end()) {
      return fail(codes::secret_denied,
                  "The server {0} needs the secret {1}. The owner can run `deskhand secrets set {1}`.",
                  server, name);
    }
    filled += before + secret->second;
  }
  text = filled.append(rest.data(), rest.size());
  return {};
}

}  // namespace

Result<const Settings::McpServer*> find_server(const Settings& settings, std::string_view name) {
  const auto found = settings.mcp_servers.find(std::string(name));
  if (found != settings.mcp_servers.end()) return &found->second;
  std::vector<std::string_view> names;
  names.reserve(settings.mcp_servers.size());
  for (const auto& [known, server] : settings.mcp_servers) names.push_back(known);
  return fail(codes::not_found, "There is no MCP server {}.{} The owner can add one with `deskhand mcp add`.",
              json::quote(text::abridge(name, 100)), text::did_you_mean(name, names));
}

Result<const Settings::McpServer*> enabled_server(const Settings& settings, std::string_view name) {
  const Settings::McpServer* server = TRY(find_server(settings, name));
  if (server->enabled) return server;
  return fail(codes::server_denied,
              "The server {0} is turned off. The owner can run `deskhand mcp enable {0}`.", name);
}

Result<Settings::McpServer> usable_server(const Settings& settings, std::string_view name,
                                          const std::map<std::string, std::string>& vault) {
  Settings::McpServer server = *TRY(enabled_server(settings, name));
  if (!server.bearer_secret.empty())
    server.headers["Authorization"] = "Bearer " + secret_reference(server.bearer_secret);
  TRY(fill_in(server.url, name, vault));
  for (std::string& argument : server.args) TRY(fill_in(argument, name, vault));
  for (auto* values : {&server.environment, &server.headers}) {
    for (auto& [key, value] : *values) TRY(fill_in(value, name, vault));
  }
  return server;
}

std::string secret_reference(std::string_view name) {
  return fmt::format("{{{{secret:{}}}}}", name);
}

std::string launch_signature(const Settings& settings, const Settings::McpServer& server) {
  const Settings::Security& rules = settings.security;
  std::string own = json::object_of("command", server.command, "args", server.args, "env", server.environment,
                                    "cwd", server.folder, "url", server.url, "headers", server.headers,
                                    "sandbox", server.sandbox, "hosts", server.hosts);
  if (!server.url.empty()) return own;
  return own + json::object_of("strict", rules.mode == Mode::strict, "sandbox", rules.sandbox, "allowed",
                               rules.allowed_directories, "hidden", rules.hidden_paths, "readOnly",
                               rules.read_only_paths, "path", settings.shell.path);
}

std::string exposed_name(std::string_view server_name, const Settings::McpServer& server,
                         std::string_view tool) {
  static const RE2 allowed(R"([\w.-]{1,128})");
  const bool is_chosen =
      std::ranges::count(server.expose, tool) > 0 || std::ranges::count(server.expose, "*") > 0;
  std::string name = server.prefix_or(server_name).append(tool);
  return server.enabled && is_chosen && RE2::FullMatch(name, allowed) ? name : "";
}

Result<> check_server(const std::string& name, const Settings::McpServer& server) {
  static const RE2 name_form(R"(\w[\w.-]{0,63})");
  static const RE2 url_form(R"((https?://|\{\{secret:)\S+)");
  const auto wrong = [&](std::string_view what) {
    return fail(codes::invalid, "The MCP server {} {}.", json::quote(name), what);
  };
  if (!RE2::FullMatch(name, name_form))
    return wrong("needs a name of up to 64 letters, digits, dots, hyphens and underscores");
  if (server.command.empty() == server.url.empty()) return wrong("needs either a command or a url");
  if (!server.url.empty() && !RE2::FullMatch(server.url, url_form))
    return wrong("needs a url that starts with http:// or https://");
  if (server.prefix && !RE2::FullMatch(*server.prefix, name_form))
    return wrong("needs a prefix of letters, digits, dots, hyphens and underscores");
  if (!std::ranges::all_of(server.hosts, is_host_pattern))
    return wrong("has hosts that are not host, *.domain or host:port");
  for (const auto& [tool, risk] : server.tool_risks) {
    if (risk < 0 || risk > 4) return wrong("has toolRisks outside 0 to 4");
  }
  return {};
}

}  // namespace deskhand
