#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "config/agents.hpp"
#include "tools/control/operations.hpp"
#include "tools/control/settings.hpp"
#include "tools/downstream/registry.hpp"
#include "tools/secrets/vault.hpp"

/// Bringing over what LocalAnt has stored. Its folder is only read, and nothing of Deskhand's is replaced.
namespace deskhand::tools {
namespace {

struct Item {
  std::string kind;
  std::string name;
  bool was_imported = false;
  std::string note;

  void describe(json::Fields& fields) {
    fields.required("kind", kind);
    fields.required("name", name);
    fields.required("imported", was_imported);
    fields.required("note", note);
  }
};

json::View at(json::View view, std::string_view key) {
  for (const std::string_view name : text::split(key, '.')) view = view[name];
  return view;
}

std::unexpected<Error> skipped(std::string_view why) {
  return fail(codes::invalid, "{}", why);
}

class Importer {
 public:
  Importer(Call& call, std::string folder) : call_(call), folder_(std::move(folder)) {}

  Task<std::vector<Item>> import_all() {
    theirs_ = CO_TRY(read_json_file(os::join(folder_, "config.json")));
    if (!theirs_.root().is_object())
      co_return fail(codes::invalid, "{} holds no JSON object.", os::join(folder_, "config.json"));
    CO_TRY(co_await import_secrets());
    CO_TRY(co_await import_settings());
    CO_TRY(co_await import_servers());
    import_skills();
    for (const auto& [name, why] : {std::pair{"token", "Deskhand has its own. Connect each client again."},
                                    {"audit", "Deskhand's audit starts its own chain."},
                                    {"backups", "Deskhand's undo covers only its own calls."}}) {
      if (os::inspect(os::join(folder_, name))) report("data", name, skipped(why));
    }
    co_return std::move(items_);
  }

 private:
  void report(std::string kind, std::string_view name, const Result<>& outcome,
              const std::string& note = {}) {
    items_.push_back(
        {std::move(kind), std::string(name), outcome.has_value(), outcome ? note : outcome.error().message});
  }

  std::string content_of(std::string_view name) const {
    return std::string(text::trim(os::read_trusted(os::join(folder_, name)).value_or("")));
  }

  /// Nonce, tag and ciphertext in base64, under vault.key or, in early releases, a hash of the token.
  Result<std::string> unseal(std::string_view sealed) const {
    const auto next = [&] { return crypto::from_base64(text::take_until(sealed, '.')).value_or(""); };
    const std::string nonce = next();
    const std::string tag = next();
    const std::string body = next() + tag;
    for (const std::string& key : {crypto::from_base64(content_of("vault.key")).value_or(""),
                                   crypto::sha256("cla-vault:" + content_of("token"))}) {
      if (auto plain = crypto::unseal_aes_gcm(body, nonce, key)) return std::move(*plain);
    }
    return skipped("LocalAnt's key does not open it. Add it with `deskhand secrets set`.");
  }

  Task<> keep_secret(std::string name, Result<std::string> value) {
    call_.refresh();
    if (call_.snapshot().vault.contains(name))
      co_return skipped("The vault has a secret of that name already.");
    CO_TRY(co_await store_secret(call_, name, CO_TRY(std::move(value))));
    co_return {};
  }

  Task<> import_secrets() {
    const auto secrets = read_json_file(os::join(folder_, "secrets.json"));
    if (!secrets) report("secret", "secrets.json", std::unexpected(secrets.error()));
    const json::Document all = secrets.value_or(json::Document());
    for (const auto& [name, sealed] : all.root().members())
      report("secret", name, co_await keep_secret(std::string(name), unseal(sealed.text())));
    const json::View tunnel = theirs_.root()["tunnel"];
    if (tunnel["token"].text().empty()) co_return {};
    const std::string name = tunnel["provider"].text() == "ngrok" ? "NGROK_AUTHTOKEN" : "TUNNEL_TOKEN";
    report("secret", name, co_await keep_secret(name, std::string(tunnel["token"].text())),
           "It was tunnel.token.");
    co_return {};
  }

  Result<> adopt(const std::string& key, json::View value) {
    static const std::map<std::string, int64_t> their_limits = {{"security.maxFileSizeBytes", 5'000'000},
                                                                {"security.maxOutputBytes", 100'000},
                                                                {"security.commandTimeoutMs", 120'000}};
    if (their_limits.contains(key) && value.integer() == their_limits.at(key))
      return skipped("It is LocalAnt's default, so Deskhand keeps its own.");
    if (at(ours_.root(), key).exists()) return skipped("You have set it in Deskhand already.");
    const auto attempt = change_setting(ours_, key, value.dump());
    if (!attempt && attempt.error().message.starts_with("Unknown"))
      return skipped("Deskhand has no such setting.");
    const json::Document changed = TRY(attempt);
    if (!at(TRY(json::Document::parse(json::to_text(TRY(read_settings(changed.root()))))).root(), key)
             .exists())
      return skipped("Deskhand has no such setting.");
    ours_ = changed;
    return {};
  }

  void adopt_all(const std::string& key, json::View value, json::View in_force) {
    if (!value.is_object()) {
      const bool is_moot = key == "version" || key == "tunnel.token" || value.is_null();
      if (!is_moot && (!in_force.exists() || in_force.dump() != value.dump()))
        report("setting", key, adopt(key, value));
      return;
    }
    for (const auto& [name, member] : value.members())
      adopt_all(fmt::format("{}.{}", key, name), member, in_force[name]);
  }

  void adopt_agent(const std::string& id, json::View agent) {
    const std::string key = "codingAgents." + id;
    const auto known = agent_named({}, id);
    if (!known) {
      return report("setting", key, adopt(key, agent),
                    "It gets its prompt on standard input, so check its arguments, and remove {{prompt}}.");
    }
    if (agent["enabled"].boolean() == false)
      report("setting", key + ".enabled", adopt(key + ".enabled", agent["enabled"]));
    if (agent["command"].string().value_or(known->command) != known->command)
      report("setting", key + ".command", adopt(key + ".command", agent["command"]));
    report("setting", key, skipped("Deskhand has its own arguments and time limit for this agent."));
  }

  Task<> import_settings() {
    const auto turn = CO_TRY(co_await call_.take_turn("config"));
    ours_ = CO_TRY(read_config(call_.context.home));
    const Settings before = CO_TRY(read_settings(ours_.root()));
    const json::Document in_force = CO_TRY(json::Document::parse(json::to_text(before)));
    // Agents come first, as the chain may name them.
    for (const auto& [id, agent] : theirs_.root()["codingAgents"].members())
      adopt_agent(std::string(id), agent);
    for (const auto& [section, value] : theirs_.root().members()) {
      if (section != "codingAgents" && section != "mcpServers")
        adopt_all(std::string(section), value, in_force.root()[section]);
    }
    if (!before.tunnel.is_on() && CO_TRY(read_settings(ours_.root())).tunnel.is_on())
      ours_ = CO_TRY(change_setting(ours_, "tunnel.enabled", "false"));
    co_return co_await save_config(call_, ours_);
  }

  Task<> import_server(std::string name, json::View given) {
    Settings::McpServer server = CO_TRY(json::read<Settings::McpServer>(given));
    server.enabled = given["enabled"].boolean().value_or(false);
    CO_TRY(co_await add_server(call_, std::move(name), std::move(server)));
    co_return {};
  }

  Task<> import_servers() {
    for (const auto& [name, server] : theirs_.root()["mcpServers"].members())
      report("server", name, co_await import_server(std::string(name), server));
    co_return {};
  }

  Result<> copy_skill(const std::string& from, const std::string& to) const {
    namespace fs = std::filesystem;
    if (!os::inspect(os::join(from, "skill.json"))) return skipped("It has no skill.json.");
    if (os::inspect(to)) return skipped("Deskhand has a skill of that name already.");
    TRY(os::make_folders(call_.context.home.skills(), os::private_folder));
    std::error_code failure;
    fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks, failure);
    if (!failure) return {};
    fs::remove_all(to);
    return skipped(failure.message());
  }

  void import_skills() {
    const std::string skills = os::real_path(os::join(folder_, "skills")).value_or("");
    auto entries = os::list_folder(skills);
    std::ranges::sort(entries, {}, &os::Entry::name);
    for (const os::Entry& entry : entries) {
      if (entry.kind == os::Kind::file) continue;
      report("skill", entry.name,
             copy_skill(os::real_path(os::join(skills, entry.name)).value_or(""),
                        os::join(call_.context.home.skills(), entry.name)),
             "Review it with `deskhand skills enable`.");
    }
  }

  Call& call_;
  const std::string folder_;
  json::Document theirs_;
  json::Document ours_;
  std::vector<Item> items_;
};

struct Import {
  static constexpr ToolInfo info{"import.localant", Risk::change, Profile::minimal,
                                 "Brings over LocalAnt's settings, secrets, MCP servers and skills."};
  std::string folder;

  struct Report {
    std::vector<Item> items;
    void describe(json::Fields& fields) { fields.required("items", items); }
  };

  void describe(json::Fields& fields) { fields.required("from", folder); }

  Task<Report> run(Call& call) const {
    if (!os::inspect(os::join(folder, "config.json")))
      co_return fail(codes::not_found, "{} holds no config.json. Name LocalAnt's folder with --from.",
                     folder);
    Importer importer(call, folder);
    co_return Report{CO_TRY(co_await importer.import_all())};
  }
};

}  // namespace

Tool localant_operation() {
  return declare<Import>();
}

}  // namespace deskhand::tools
