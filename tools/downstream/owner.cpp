#include "tools/downstream/owner.hpp"

#include "tools/downstream/registry.hpp"

namespace deskhand::tools {
namespace {

struct List {
  static constexpr ToolInfo info{"mcp_server_list", Risk::read, Profile::coding,
                                 "List the other MCP servers on this computer."};

  struct Item {
    std::string name;
    std::string status;
    std::optional<std::string> description;
    std::optional<int64_t> tool_count;
    std::optional<std::string> target;
    std::optional<std::string> warning;

    void describe(json::Fields& fields) {
      fields.required("name", name);
      fields.required("status", status);
      fields.optional("description", description);
      fields.optional("toolCount", tool_count);
      fields.optional("target", target);
      fields.optional("warning", warning);
    }
  };

  struct Listing {
    std::vector<Item> servers;
    void describe(json::Fields& fields) { fields.required("servers", servers); }
  };

  void describe(json::Fields&) {}

  static Task<Listing> run(Call& call) {
    const std::set<std::string> running = CO_TRY(co_await call.ask(ReviewServers{}));
    CO_TRY(co_await call.ask(Write{{}, Sync::readable}));
    Listing listing;
    for (const auto& [name, server] : call.settings().mcp_servers) {
      Item& item = listing.servers.emplace_back(name,
                                                !server.enabled          ? "disabled"
                                                : running.contains(name) ? "running"
                                                                         : "idle",
                                                server.description);
      const auto catalog =
          CO_TRY(call.context.database().find<storage::CatalogRecord>(storage::Table::catalogs, name));
      if (catalog)
        item.tool_count =
            std::ssize(CO_TRY(json::Document::parse(catalog->tools, json::Origin::own)).root().items());
      if (!call.request->caller.is_owner) continue;
      item.target =
          server.url.empty() ? fmt::format("{} {}", server.command, fmt::join(server.args, " ")) : server.url;
      if (catalog && !catalog->changed.empty()) item.warning = catalog->warning(name);
    }
    co_return listing;
  }
};

struct Add {
  static constexpr ToolInfo info{.name = "mcp.add",
                                 .risk = Risk::change,
                                 .profile = Profile::full,
                                 .description = "Adds a server.",
                                 .is_confidential = true};
  std::string name;
  Settings::McpServer server;

  struct Added {
    std::vector<std::string> secrets;
    void describe(json::Fields& fields) { fields.required("secrets", secrets); }
  };

  void describe(json::Fields& fields) {
    fields.required("name", name);
    fields.required("server", server);
  }

  Task<Added> run(Call& call) const {
    Settings::McpServer fixed = server;
    // Otherwise a caller could put another program of that name earlier on the PATH.
    if (server.sandbox == Switch::off && !server.command.contains('/') && server.url.empty()) {
      fixed.command = os::find_program(server.command, call.snapshot().program_environment.at("PATH"));
      if (fixed.command.empty()) co_return fail(codes::not_found, "`{}` is not installed.", server.command);
    }
    co_return Added{CO_TRY(co_await add_server(call, name, std::move(fixed)))};
  }
};

struct Enable {
  static constexpr ToolInfo info{"mcp.enable", Risk::change, Profile::full, "Turns a server on or off."};
  std::string name;
  bool is_enabled = true;

  void describe(json::Fields& fields) {
    fields.required("name", name);
    fields.optional("enabled", is_enabled);
  }

  Task<json::Nothing> run(Call& call) const {
    CO_TRY(co_await enable_server(call, name, is_enabled));
    co_return {};
  }
};

struct Remove {
  static constexpr ToolInfo info{"mcp.remove", Risk::change, Profile::full, "Removes a server."};
  std::string name;

  void describe(json::Fields& fields) { fields.required("name", name); }

  Task<json::Nothing> run(Call& call) const {
    CO_TRY(co_await remove_server(call, name));
    co_return {};
  }
};

struct Test {
  static constexpr ToolInfo info{"mcp.test", Risk::read, Profile::full,
                                 "Starts a server and lists its tools, which then count as seen."};
  std::string name;

  struct Offer {
    json::Raw greeting;
    json::Raw tools;
    void describe(json::Fields& fields) {
      fields.required("server", greeting);
      fields.required("tools", tools);
    }
  };

  void describe(json::Fields& fields) { fields.required("name", name); }

  Task<Offer> run(Call& call) const {
    const ServerProfile found =
        CO_TRY(co_await call.wait(DescribeServer{{name}, false, true, call.deadline}));
    CO_TRY(co_await call.ask(Write{{}, Sync::readable}));
    co_return Offer{{found.greeting.root().dump()},
                    {found.tools.root().exists() ? found.tools.root().dump() : "[]"}};
  }
};

struct Import {
  static constexpr ToolInfo info{"mcp.import", Risk::change, Profile::full,
                                 "Adds other clients' servers, disabled."};
  std::string folder;

  void describe(json::Fields& fields) { fields.required("cwd", folder); }
  Task<ImportReport> run(Call& call) const { return import_servers(call, folder); }
};

}  // namespace

std::vector<Tool> server_operations() {
  return {declare<List>("mcp.list"), declare<Add>(),  declare<Enable>(),
          declare<Remove>(),         declare<Test>(), declare<Import>()};
}

Tool server_list_tool() {
  return declare<List>();
}

}  // namespace deskhand::tools
