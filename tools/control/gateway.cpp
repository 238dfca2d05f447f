#include "base/os/sandbox/spawner.hpp"
#include "base/version.hpp"
#include "tools/control/operations.hpp"
#include "tools/control/tunnel.hpp"

namespace deskhand::tools {
namespace {

struct Status {
  static constexpr ToolInfo info{"gateway.status", Risk::read, Profile::minimal,
                                 "Where the gateway listens, and how it guards."};

  struct Facts {
    int64_t pid = os::own_pid();
    std::string release{version()};
    Presence presence;
    Settings settings;
    std::optional<std::string> public_url;
    std::vector<std::string> warnings;
    void describe(json::Fields& fields) {
      fields.required("pid", pid);
      fields.required("version", release);
      fields.required("mcpUrl", presence.mcp_url);
      fields.required("dashboardUrl", presence.dashboard_url);
      fields.required("publicUrl", public_url);
      fields.required("paused", settings.gateway.paused);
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
    const auto tunnel = call.context.tunnel.load();
    if (!tunnel->origin.empty()) facts.public_url = public_url(*tunnel);
    if (tunnel->stage == TunnelState::Stage::retrying)
      facts.warnings.push_back("The tunnel is down. " + tunnel->problem);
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

struct DescribeTools {
  static constexpr ToolInfo info{"tools.catalog", Risk::read, Profile::minimal,
                                 "Every tool, turned on or not."};

  void describe(json::Fields&) {}

  static Result<Output> run(const Call& call) {
    std::vector<json::Raw> tools;
    for (const Family& family : call.context.catalog.families()) {
      for (const auto& [tool, prepare] : family.tools) {
        if (!tool.is_listed) continue;
        tools.push_back({json::object_of(
            "name", tool.name, "description", tool.description, "family", family.name, "risk",
            int64_t{std::to_underlying(tool.risk)}, "profile", tool.profile, "enabled",
            call.context.catalog.callable(tool.name, {}, call.settings()).has_value())});
      }
    }
    return Output{.data = json::object_of("tools", tools)};
  }
};

}  // namespace

std::vector<Tool> gateway_operations() {
  return {declare<Status>(), declare<Exit>(), declare<ListTools>(), declare<DescribeTools>()};
}

}  // namespace deskhand::tools
