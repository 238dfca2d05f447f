#include "tools/control/settings.hpp"

#include "actors/road/call.hpp"
#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "config/command_screen.hpp"
#include "config/protected_paths.hpp"
#include "tools/control/operations.hpp"

namespace deskhand::tools {
namespace {

struct Show {
  static constexpr ToolInfo info{"config.show", Risk::read, Profile::minimal,
                                 "Every setting, defaults included."};

  void describe(json::Fields&) {}
  static Result<Settings> run(const Call& call) { return load_settings(call.context.home); }
};

struct Schema {
  static constexpr ToolInfo info{"config.schema", Risk::read, Profile::minimal, "The settings' JSON Schema."};

  void describe(json::Fields&) {}
  static Result<Output> run(const Call&) { return Output{.data = json::schema_of<Settings>()}; }
};

struct Set {
  static constexpr ToolInfo info{"config.set", Risk::change, Profile::minimal,
                                 "Changes one setting in config.json."};
  std::string key;
  std::string value;

  void describe(json::Fields& fields) {
    fields.required("key", key);
    fields.required("value", value);
  }

  Task<json::Nothing> run(Call& call) const {
    std::vector<std::string_view> families;
    for (const Family& family : call.context.catalog.families()) families.push_back(family.name);
    constexpr std::string_view features = "tools.features.";
    if (const std::string name = key.substr(std::min(key.size(), features.size()));
        key.starts_with(features) && std::ranges::count(families, name) == 0) {
      co_return fail(codes::invalid, "Unknown family \"{}\".{} There are: {}.", name,
                     text::did_you_mean(name, families), fmt::join(families, ", "));
    }
    co_return co_await set_settings(call, {{key, value}});
  }
};

struct Pause {
  static constexpr ToolInfo info{"gateway.pause", Risk::change, Profile::minimal,
                                 "Pauses or resumes all callers."};
  bool paused = true;

  void describe(json::Fields& fields) { fields.optional("paused", paused); }
  Task<json::Nothing> run(Call& call) const {
    return set_settings(call, {{"gateway.paused", json::to_text(paused)}});
  }
};

struct Source {
  std::string text;
  std::string revision;

  static Result<Source> of(const Home& home) {
    std::string text = TRY(json_file_text(home.config()));
    std::string revision = crypto::sha256_hex(text);
    return Source{std::move(text), std::move(revision)};
  }

  void describe(json::Fields& fields) {
    fields.required("text", text);
    fields.required("revision", revision);
  }
};

struct ReadSource {
  static constexpr ToolInfo info{"config.read", Risk::read, Profile::minimal,
                                 "config.json as it is written."};

  void describe(json::Fields&) {}
  static Result<Source> run(const Call& call) { return Source::of(call.context.home); }
};

struct WriteSource : Source {
  static constexpr ToolInfo info{
      .name = "config.write",
      .risk = Risk::change,
      .profile = Profile::minimal,
      .description = "Replaces config.json, unless it has changed since it was read.",
      .is_confidential = true};
  bool only_checks = false;

  void describe(json::Fields& fields) {
    Source::describe(fields);
    fields.optional("check", only_checks, "Only say whether it is valid.");
  }

  /// A check is made at every pause in typing, and is not worth a record.
  Result<Assessment> assess(const Call&) const {
    return Assessment{only_checks ? Risk::read : info.risk, std::string(info.name)};
  }

  Task<Source> run(Call& call) const {
    const auto turn = CO_TRY(co_await call.take_turn("config"));
    const json::Document config = CO_TRY(json::Document::parse(text));
    CO_TRY(read_settings(config.root()));
    if (CO_TRY(Source::of(call.context.home)).revision != revision)
      co_return fail(codes::conflict, "config.json has changed since you opened it. Load it again.");
    if (!only_checks) CO_TRY(co_await save_config(call, config));
    co_return Source::of(call.context.home);
  }
};

struct Rules {
  static constexpr ToolInfo info{"security.rules", Risk::read, Profile::minimal,
                                 "The path rules in force, and the programs that are always refused."};

  void describe(json::Fields&) {}

  static Result<Output> run(const Call& call) {
    constexpr auto names = std::to_array({"hidden", "system", "readOnly", "writable"});
    const os::PathPolicy policy =
        path_policy(call.settings(), call.context.home, os::own_environment(), os::own_program());
    std::map<std::string, json::Raw> by_path;
    // A later rule for a path takes the place of an earlier one.
    for (const auto* rules : {&policy.areas, &policy.guards}) {
      for (const os::PathRule& rule : *rules) {
        by_path[rule.path] = {
            json::object_of("path", rule.path, "access", names.at(std::to_underlying(rule.access)), "why",
                            rule.access == os::Access::writable ? "" : rule.why, "core", !rule.liftable)};
      }
    }
    std::vector<json::Raw> paths;
    paths.reserve(by_path.size());
    for (auto& [path, rule] : by_path) paths.push_back(std::move(rule));
    std::vector<std::string> commands(core_blocked_programs.begin(), core_blocked_programs.end());
    commands.insert(commands.end(), {"rm -rf", "chmod 777"});
    return Output{.data = json::object_of("paths", paths, "coreCommands", commands)};
  }
};

}  // namespace

Task<> save_config(Call& call, json::Document config) {
  const auto tools_of = [](const Settings& settings) {
    return json::object_of("tools", settings.tools, "servers", settings.mcp_servers);
  };
  const bool changes_tools = tools_of(CO_TRY(read_settings(config.root()))) != tools_of(call.settings());
  CO_TRY(os::save_private(call.context.home.config(), config.root().pretty() + "\n"));
  call.refresh();
  CO_TRY(co_await call.ask(ReviewServers{}));
  if (changes_tools) call.context.presence.tools_changed();
  co_return {};
}

Task<json::Nothing> set_settings(Call& call, std::map<std::string, std::string> changes) {
  const auto turn = CO_TRY(co_await call.take_turn("config"));
  json::Document config = CO_TRY(read_config(call.context.home));
  for (const auto& [key, value] : changes) config = CO_TRY(change_setting(config, key, value));
  CO_TRY(co_await save_config(call, config));
  co_return {};
}

std::vector<Tool> settings_operations() {
  return {declare<Show>(),       declare<Schema>(),      declare<Set>(),  declare<Pause>(),
          declare<ReadSource>(), declare<WriteSource>(), declare<Rules>()};
}

}  // namespace deskhand::tools
