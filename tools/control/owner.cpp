#include "tools/control/owner.hpp"

#include "actors/road/call.hpp"
#include "base/crypto.hpp"
#include "base/os/sandbox/spawner.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "base/version.hpp"

namespace deskhand::tools {
namespace {

using storage::ApprovalRecord;

struct Status {
  static constexpr ToolInfo info{"gateway.status", Risk::read, Profile::minimal,
                                 "Where the gateway listens, and how it guards."};

  struct Facts {
    int64_t pid = os::own_pid();
    std::string release{version()};
    Presence presence;
    Settings settings;
    std::vector<std::string> warnings;
    void describe(json::Fields& fields) {
      fields.required("pid", pid);
      fields.required("version", release);
      fields.required("mcpUrl", presence.mcp_url);
      fields.required("dashboardUrl", presence.dashboard_url);
      fields.optional("chosenPort", presence.chosen_port);
      fields.required("mode", settings.security.mode);
      fields.required("profile", settings.tools.profile);
      fields.required("sandbox", settings.security.sandbox);
      fields.required("warnings", warnings);
    }
  };

  void describe(json::Fields&) {}

  static Result<Facts> run(const Call& call) {
    Facts facts{.presence = call.context.presence, .settings = call.settings()};
    if (!call.snapshot().config_problem.empty())
      facts.warnings.push_back("The last good settings are in force. " + call.snapshot().config_problem);
    for (const auto& [name, server] : call.settings().mcp_servers) {
      const auto catalog =
          TRY(call.context.database().find<storage::CatalogRecord>(storage::Table::catalogs, name));
      if (catalog && !catalog->changed.empty()) facts.warnings.push_back(catalog->warning(name));
    }
    if (!os::can_scope_sockets()) {
      facts.warnings.emplace_back(
          "This kernel is older than 6.12, so outside strict mode programs can reach abstract sockets, such "
          "as X11's.");
    }
    return facts;
  }
};

struct Exit {
  static constexpr ToolInfo info{"gateway.exit", Risk::read, Profile::minimal, "Shuts the gateway down."};
  bool cancel_jobs = false;

  void describe(json::Fields& fields) { fields.optional("cancelJobs", cancel_jobs); }

  Result<json::Nothing> run(const Call& call) const {
    if (call.context.presence.request_exit) call.context.presence.request_exit(cancel_jobs);
    return {};
  }
};

struct ShowConfig {
  static constexpr ToolInfo info{"config.show", Risk::read, Profile::minimal,
                                 "Every setting, defaults included."};

  void describe(json::Fields&) {}
  static Result<Settings> run(const Call& call) { return load_settings(call.context.home); }
};

struct SetConfig {
  static constexpr ToolInfo info{"config.set", Risk::change, Profile::minimal,
                                 "Changes one setting in config.json."};
  std::string key;
  std::string value;

  void describe(json::Fields& fields) {
    fields.required("key", key);
    fields.required("value", value);
  }

  Task<json::Nothing> run(Call& call) const {
    const auto turn = CO_TRY(co_await call.take_turn("config"));
    const json::Document changed = CO_TRY(change_setting(CO_TRY(read_config(call.context.home)), key, value));
    std::vector<std::string_view> families;
    for (const Family& family : call.context.catalog.families()) families.push_back(family.name);
    constexpr std::string_view features = "tools.features.";
    if (const std::string name = key.substr(std::min(key.size(), features.size()));
        key.starts_with(features) && std::ranges::count(families, name) == 0) {
      co_return fail(codes::invalid, "Unknown family \"{}\".{} There are: {}.", name,
                     text::did_you_mean(name, families), fmt::join(families, ", "));
    }
    CO_TRY(co_await save_config(call, changed));
    if (key.starts_with("tools") || key.starts_with("mcpServers")) call.context.presence.tools_changed();
    co_return {};
  }
};

struct Token {
  std::string token;
  void describe(json::Fields& fields) { fields.required("token", token); }
};

struct ShowToken {
  static constexpr ToolInfo info{"token.show", Risk::read, Profile::minimal,
                                 "The token that MCP clients present."};

  void describe(json::Fields&) {}
  static Result<Token> run(const Call& call) { return Token{call.snapshot().token}; }
};

struct RotateToken {
  static constexpr ToolInfo info{"token.rotate", Risk::change, Profile::minimal, "Replaces that token."};

  void describe(json::Fields&) {}

  static Result<Token> run(const Call& call) {
    Token fresh{crypto::random_hex(crypto::key_bytes)};
    TRY(os::save_private(call.context.home.token(), fresh.token + "\n"));
    TRY(call.context.policy->reload_secrets());
    return fresh;
  }
};

struct ListTools {
  static constexpr ToolInfo info{"tools.list", Risk::read, Profile::minimal, "The tools that callers have."};

  struct Listing {
    json::Raw tools;
    void describe(json::Fields& fields) { fields.required("tools", tools); }
  };

  void describe(json::Fields&) {}
  static Result<Listing> run(const Call& call) {
    return Listing{{call.context.catalog.listing(call.settings())}};
  }
};

struct ListApprovals {
  static constexpr ToolInfo info{"approvals.list", Risk::read, Profile::minimal,
                                 "Requests for approval, oldest first."};
  bool all = false;

  struct Listing {
    std::vector<ApprovalRecord> approvals;
    void describe(json::Fields& fields) { fields.required("approvals", approvals); }
  };

  void describe(json::Fields& fields) {
    fields.optional("all", all, "Also those that are spent, denied or expired.");
  }

  Task<Listing> run(Call& call) const {
    std::ignore = co_await call.ask(Write{{}, Sync::readable});
    Listing listing{CO_TRY(call.context.database().all<ApprovalRecord>(storage::Table::approvals))};
    std::erase_if(listing.approvals, [&](const ApprovalRecord& record) {
      return !all && (record.status > storage::ApprovalStatus::approved || record.expires_ms <= epoch_ms());
    });
    std::ranges::sort(listing.approvals, {}, &ApprovalRecord::created_ms);
    co_return listing;
  }
};

struct Approve {
  static constexpr ToolInfo info{"approvals.approve", Risk::change, Profile::minimal,
                                 "Gives one confirmation."};
  DecideApproval decision{.approve = true};

  void describe(json::Fields& fields) {
    fields.required("id", decision.id).within(1, 100);
    fields.optional("session", decision.for_conversation, "Also free this tool for the conversation.");
  }

  Task<ApprovalRecord> run(Call& call) const { co_return co_await call.ask(decision); }
};

struct Deny {
  static constexpr ToolInfo info{"approvals.deny", Risk::change, Profile::minimal, "Denies a request."};
  DecideApproval decision;

  void describe(json::Fields& fields) {
    fields.required("id", decision.id).within(1, 100);
    fields.optional("reason", decision.denial, "For the caller.").within(0, 2000);
  }

  Task<ApprovalRecord> run(Call& call) const { co_return co_await call.ask(decision); }
};

}  // namespace

Task<> save_config(Call& call, json::Document config) {
  CO_TRY(read_settings(config.root()));
  CO_TRY(os::save_private(call.context.home.config(), config.root().pretty() + "\n"));
  call.refresh();
  CO_TRY(co_await call.ask(ReviewServers{}));
  co_return {};
}

std::vector<Tool> control_operations() {
  return {declare<Status>(),    declare<Exit>(),        declare<ShowConfig>(), declare<SetConfig>(),
          declare<ShowToken>(), declare<RotateToken>(), declare<ListTools>(),  declare<ListApprovals>(),
          declare<Approve>(),   declare<Deny>()};
}

}  // namespace deskhand::tools
