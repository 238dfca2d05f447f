#include "tools/downstream/foreign.hpp"

#include <re2/re2.h>

#include <toml++/toml.h>
#include <sstream>

#include "base/text/encoding.hpp"
#include "base/text/strings.hpp"
#include "config/protected_paths.hpp"
#include "config/servers.hpp"

namespace deskhand::tools {
namespace {

Result<json::Document> read_document(const std::string& path) {
  constexpr size_t max_bytes = 64 << 20;
  const os::OpenFile file = TRY(os::open_file(TRY(os::real_path(path))));
  if (file.info.size > max_bytes) return fail(codes::too_large, "It is over {} MB.", max_bytes >> 20);
  std::string bytes = TRY(file.read_all());
  const text::Encoding encoding = TRY(text::detect_encoding(bytes));
  const std::string content = TRY(text::decode(std::move(bytes), encoding));
  if (text::trim(content).empty()) return json::Document();
  if (!path.ends_with(".toml")) return json::Document::parse(content, json::Origin::person);
  try {
    const toml::table all = toml::parse(content);
    const toml::table* servers = all["mcp_servers"].as_table();
    if (servers == nullptr) return json::Document();
    std::ostringstream text;
    text << R"({"mcpServers":)" << toml::json_formatter(*servers) << '}';
    return json::Document::parse(text.str());
  } catch (const toml::parse_error& error) {
    return fail(codes::invalid, "Invalid TOML at line {}: {}", error.source().begin.line,
                error.description());
  }
}

class Converter {
 public:
  Converter(std::string_view name, json::View entry) : entry_(entry) {
    static const RE2 odd(R"([^\w.-]+)");
    found_.name = name;
    RE2::GlobalReplace(&found_.name, odd, "-");
  }

  ForeignServer convert(std::string_view folder) {
    Settings::McpServer server{
        .folder = entry_["cwd"].string() ? value_of(entry_["cwd"]) : std::string(folder),
        .url = value_of(entry_["url"]),
        .enabled = false};
    for (const char* key : {"command", "args"}) {
      for (const json::View word : entry_[key].string() ? std::vector{entry_[key]} : entry_[key].items())
        server.args.push_back(value_of(word));
    }
    if (!server.args.empty() && (entry_["command"].string() || !entry_["command"].items().empty())) {
      server.command = server.args[0];
      server.args.erase(server.args.begin());
    }
    for (const auto& [key, values] : {std::pair{"env", &server.environment},
                                      {"environment", &server.environment},
                                      {"headers", &server.headers},
                                      {"http_headers", &server.headers}}) {
      for (const auto& [name, value] : entry_[key].members()) values->emplace(name, value_of(value));
    }
    for (const json::View name : entry_["env_vars"].items()) {
      if (name.string()) server.environment.emplace(name.text(), variable(name.text()));
    }
    for (const auto& [header, name] : entry_["env_http_headers"].members())
      server.headers.emplace(header, variable(name.text()));
    if (const auto name = entry_["bearer_token_env_var"].string())
      server.headers["Authorization"] = "Bearer " + variable(*name);
    if (!server.url.empty()) server.folder.clear();
    const bool is_this_gateway =
        os::name_in(server.command) == "deskhand" && server.args == std::vector<std::string>{"stdio"};
    found_.server = std::move(server);
    if (is_this_gateway) found_.server = fail(codes::invalid, "It is Deskhand itself.");
    if (entry_["type"].text() == "sse")
      found_.server = fail(codes::invalid, "It uses the old SSE transport. Add its Streamable HTTP address.");
    return std::move(found_);
  }

 private:
  std::string variable(std::string_view name) {
    if (name == "HOME" || name == "PATH" || name == "USER") return os::variable(std::string(name));
    return secret_reference(*found_.variables.emplace(name).first);
  }

  /// `${NAME}`, `${NAME:-default}` and `{env:NAME}` name variables.
  std::string value_of(json::View value) {
    static const RE2 reference(R"((?s)(.*?)(?:\$\{(?:env:)?|\{env:)(\w+)(:-[^}]*)?\})");
    if (!value.string()) return value.exists() && !value.is_null() ? value.dump() : "";
    std::string text;
    re2::StringPiece rest(value.text().data(), value.text().size());
    for (std::string before, name, usual; RE2::Consume(&rest, reference, &before, &name, &usual);)
      text += before + (usual.empty() ? variable(name) : usual.substr(2));
    return text.append(rest.data(), rest.size());
  }

  json::View entry_;
  ForeignServer found_;
};

}  // namespace

std::vector<std::string> foreign_settings_files(const std::string& home, const std::string& project) {
  std::vector<std::string> paths;
  for (const auto& [moved, name] :
       {std::pair{"CLAUDE_CONFIG_DIR", ".claude.json"}, {"CODEX_HOME", "config.toml"}}) {
    if (os::variable(moved).starts_with('/')) paths.push_back(os::join(os::variable(moved), name));
  }
  for (const char* usual :
       {"~/.claude.json", "~/.config/Claude/claude_desktop_config.json", "~/.codex/config.toml",
        "~/.config/opencode/opencode.json", "~/.config/opencode/opencode.jsonc"}) {
    std::ranges::move(with_moved_places(usual, home, os::own_environment()), std::back_inserter(paths));
  }
  for (const char* name : {".mcp.json", ".codex/config.toml", "opencode.json", "opencode.jsonc"})
    paths.push_back(os::join(project, name));
  std::set<std::string> seen;
  std::erase_if(paths,
                [&](const std::string& path) { return !os::inspect(path) || !seen.insert(path).second; });
  return paths;
}

Result<std::vector<ForeignServer>> read_foreign_servers(const std::string& path) {
  const json::Document document = TRY(read_document(path));
  std::vector<ForeignServer> servers;
  const auto take = [&](json::View list, std::string_view folder) {
    for (const auto& [name, entry] : list.members())
      servers.push_back(Converter(name, entry).convert(folder));
  };
  take(document.root()["mcpServers"], path.ends_with("/.mcp.json") ? os::parent_of(path) : "");
  take(document.root()["mcp"], "");
  for (const auto& [folder, project] : document.root()["projects"].members())
    take(project["mcpServers"], folder);
  return servers;
}

}  // namespace deskhand::tools
