#include "tools/downstream/registry.hpp"

#include <re2/re2.h>

#include "config/servers.hpp"
#include "tools/control/settings.hpp"
#include "tools/downstream/foreign.hpp"
#include "tools/secrets/vault.hpp"

namespace deskhand::tools {
namespace {

/// Puts references in place of what looks secret.
class Extractor {
 public:
  Extractor(const Call& call, std::string server) : call_(call), server_(std::move(server)) {}

  void extract(Settings::McpServer& server) {
    static const RE2 plain_header("(?i)accept.*|content-type|user-agent");
    static const RE2 flag("--?([\\w-]+)(=?)");
    for (auto& [name, value] : server.environment) take_if(is_secret_name(name), name, value);
    for (auto& [name, value] : server.headers) take_if(!RE2::FullMatch(name, plain_header), name, value);
    take_if(server.url.contains('?'), "URL", server.url);
    std::string last_flag;
    for (std::string& argument : server.args) {
      std::string name, sign;
      re2::StringPiece rest(argument);
      const bool is_flag = RE2::Consume(&rest, flag, &name, &sign);
      // As in `docker run -e TOKEN=...` and `--header "Authorization: ..."`.
      static const RE2 assignment("([\\w-]+)(=|: ?)");
      if (!is_flag && RE2::Consume(&rest, assignment, &name, &sign) && !is_secret_name(name)) {
        rest = argument;
        sign.clear();
      }
      if (sign.empty()) {
        take_if(!is_flag && is_secret_name(last_flag), last_flag.empty() ? "ARGUMENT" : last_flag, argument);
      } else {
        std::string value(rest.data(), rest.size());
        take_if(is_secret_name(name), name, value);
        argument.replace(argument.size() - rest.size(), std::string::npos, value);
      }
      last_flag = is_flag && sign.empty() ? name : "";
    }
  }

  /// By name in the vault.
  std::map<std::string, std::string> secrets;

 private:
  static bool is_secret_name(const std::string& name) {
    static const RE2 secret(
        R"((?i)(^|[_-])(\w*(token|secret|password|passwd|apikey)|key|pass|pat|auth|authorization|credentials?|cookie|dsn)$)");
    return RE2::PartialMatch(name, secret);
  }

  void take_if(bool is_named_secret, const std::string& label, std::string& value) {
    static const RE2 login_within(R"(://[^/\s]*:[^/\s]+@|^https?://\S+[?&](?i:\w*(key|token|secret))=|)"
                                  R"((?i)(authorization|token|secret|password|key)\x22\s*:\s*\x22)");
    static const RE2 scheme("(?i)((bearer|basic|token) )?");
    static const RE2 path_or_switch("(?i)~?/.*|true|false");
    const bool is_secret = (is_named_secret && !RE2::FullMatch(value, path_or_switch)) ||
                           RE2::PartialMatch(value, login_within) ||
                           !call_.snapshot().owners_redactor->find(value).empty();
    re2::StringPiece secret(value);
    RE2::Consume(&secret, scheme);
    if (!is_secret || value.contains("{{secret:") || secret.size() < text::Secrets::least_bytes) return;
    const std::string name = free_name(label, {secret.data(), secret.size()});
    secrets[name] = std::string(secret.data(), secret.size());
    value = value.substr(0, value.size() - secret.size()) + secret_reference(name);
  }

  std::string free_name(const std::string& label, std::string_view value) const {
    std::string stem = fmt::format("MCP_{}_{}", server_, label).substr(0, 90);
    for (char& letter : stem)
      letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? static_cast<char>(std::toupper(letter))
                                                                     : '_';
    const auto& vault = call_.snapshot().vault;
    std::string name = stem;
    for (int number = 2; secrets.contains(name) || (vault.contains(name) && vault.at(name).value != value);
         ++number)
      name = fmt::format("{}_{}", stem, number);
    return name;
  }

  const Call& call_;
  std::string server_;
};

/// Only what differs from the defaults, so that config.json stays readable.
Result<json::Document> entry_of(const Settings::McpServer& server) {
  const json::Document usual = TRY(json::Document::parse(json::to_text(Settings::McpServer{})));
  const json::Document all = TRY(json::Document::parse(json::to_text(server)));
  json::Writer out;
  out.begin_object();
  for (const auto& [key, value] : all.root().members()) {
    if (!usual.root()[key].exists() || usual.root()[key].dump() != value.dump()) out.key(key).value(value);
  }
  return json::Document::parse(out.end_object().take());
}

Task<> change(Call& call, std::vector<std::string_view> keys, json::View value) {
  keys.insert(keys.begin(), "mcpServers");
  co_return co_await save_config(call, CO_TRY(read_config(call.context.home)).with(keys, value));
}

}  // namespace

Task<std::vector<std::string>> add_server(Call& call, std::string name, Settings::McpServer server) {
  const auto turn = CO_TRY(co_await call.take_turn("config"));
  CO_TRY(check_server(name, server));
  if (CO_TRY(load_settings(call.context.home)).mcp_servers.contains(name))
    co_return fail(codes::exists, "There is a server named {} already.", name);
  call.refresh();
  Extractor extractor(call, name);
  extractor.extract(server);
  std::vector<std::string> moved;
  for (const auto& [secret, value] : extractor.secrets)
    CO_TRY(co_await store_secret(call, moved.emplace_back(secret), value));
  CO_TRY(co_await change(call, {name}, CO_TRY(entry_of(server)).root()));
  co_return moved;
}

Task<> enable_server(Call& call, std::string name, bool is_enabled) {
  const auto turn = CO_TRY(co_await call.take_turn("config"));
  CO_TRY(find_server(call.settings(), name));
  co_return co_await change(call, {name, "enabled"},
                            CO_TRY(json::Document::parse(json::to_text(is_enabled))).root());
}

Task<> remove_server(Call& call, std::string name) {
  const auto turn = CO_TRY(co_await call.take_turn("config"));
  CO_TRY(find_server(call.settings(), name));
  CO_TRY(co_await change(call, {name}, {}));
  co_return co_await call.ask(Write{{{storage::Table::catalogs, name, std::nullopt}}, Sync::readable});
}

Task<ImportReport> import_servers(Call& call, std::string folder) {
  ImportReport report;
  for (const std::string& path : foreign_settings_files(call.context.home.user, folder)) {
    auto found = read_foreign_servers(path);
    if (!found) report.servers.push_back({path, "", false, found.error().message});
    for (ForeignServer& each : std::move(found).value_or(std::vector<ForeignServer>())) {
      Imported& entry = report.servers.emplace_back(path, each.name);
      const auto moved = each.server ? co_await add_server(call, each.name, *each.server)
                                     : std::unexpected(each.server.error());
      entry.was_added = moved.has_value();
      if (!moved) entry.note = moved.error().message;
      if (moved && !moved->empty())
        entry.note = fmt::format("Moved to the vault: {}.", fmt::join(*moved, ", "));
      if (moved && !each.variables.empty())
        entry.note += fmt::format("{}It takes {} from the vault: use `deskhand secrets set`.",
                                  entry.note.empty() ? "" : " ", fmt::join(each.variables, ", "));
    }
  }
  co_return report;
}

}  // namespace deskhand::tools
