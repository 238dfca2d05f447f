#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "config/servers.hpp"
#include "tools/downstream/owner.hpp"
#include "tools/downstream/registry.hpp"
#include "tools/downstream/relaying.hpp"
#include "tools/families.hpp"

namespace deskhand::tools {
namespace {

Result<Review> review_of(const std::string& server, std::string_view tool, json::View arguments) {
  return Review{fmt::format("Call {} on the MCP server {}\n{}", tool, server,
                            arguments.exists() ? arguments.pretty() : "{}")};
}

struct ListTools {
  static constexpr ToolInfo info{"mcp_server_list_tools", Risk::read, Profile::coding,
                                 "List or search a server's tools."};
  std::string server;
  std::string query;
  bool with_schemas = false;

  struct Found {
    std::vector<std::string> names;
    void describe(json::Fields& fields) { fields.required("tools", names); }
  };

  void describe(json::Fields& fields) {
    fields.required("name", server);
    fields.optional("query", query, "Words, or one tool's name.").within(0, 200);
    fields.optional("schemas", with_schemas);
  }

  Task<Text<Found>> run(Call& call) const {
    constexpr size_t brief_bytes = 200;
    CO_TRY(enabled_server(call.settings(), server));
    const ServerProfile profile =
        CO_TRY(co_await call.wait(DescribeServer{{server}, false, false, call.deadline}));
    auto tools = profile.tools.root().items();
    const bool is_one =
        std::ranges::count(tools, query, [](json::View tool) { return tool["name"].text(); }) > 0;
    const std::string words = text::ascii_lower(query);
    std::erase_if(tools, [&](json::View tool) {
      if (is_one) return tool["name"].text() != query;
      const std::string about =
          text::ascii_lower(fmt::format("{} {}", tool["name"].text(), tool["description"].text()));
      return !std::ranges::all_of(text::split(words, ' '),
                                  [&](std::string_view word) { return about.contains(word); });
    });
    const auto room = static_cast<size_t>(call.settings().security.max_output_bytes) - 256;
    Text<Found> reply;
    for (const json::View tool : tools) {
      std::string_view description = text::trim(tool["description"].text());
      const std::string entry =
          with_schemas || is_one ? fmt::format("{}: {}\ninput: {}\n\n", tool["name"].text(), description,
                                               tool["inputSchema"].dump())
                                 : fmt::format("{}: {}\n", tool["name"].text(),
                                               text::head(text::take_until(description, '\n'), brief_bytes));
      if (!reply.text.empty() && reply.text.size() + entry.size() > room) break;
      reply.text += text::abridge(entry, room);
      reply.meta.names.emplace_back(tool["name"].text());
    }
    if (reply.meta.names.size() < tools.size())
      call.notes.push_back(
          fmt::format("{} more tools. Narrow it by query.", tools.size() - reply.meta.names.size()));
    if (tools.empty()) reply.text = query.empty() ? "The server has no tools." : "No tool matches.";
    if (!tools.empty() && !with_schemas && !is_one)
      call.notes.emplace_back("For a tool's input, give its name as query.");
    co_return reply;
  }
};

struct RunTool {
  static constexpr ToolInfo info{.name = "mcp_server_run_tool",
                                 .risk = Risk::execute,
                                 .profile = Profile::coding,
                                 .description = "Call a server's tool.",
                                 .relays = true};
  std::string server;
  std::string tool;
  json::Object input;

  void describe(json::Fields& fields) {
    fields.required("name", server);
    fields.required("tool", tool);
    fields.optional("input", input);
  }

  Result<Assessment> assess(const Call& call) const { return assess_relay(call, server, "tools/call", tool); }
  Result<Review> review(Call&) const {
    return review_of(server, tool, TRY(json::Document::parse(input.json)).root());
  }

  Task<Output> run(Call& call) const {
    const auto params =
        CO_TRY(json::Document::parse(json::object_of("name", tool, "arguments", input), json::Origin::own));
    co_return co_await relay(call, {server, "tools/call", params});
  }
};

struct GetResult {
  static constexpr ToolInfo info{.name = "mcp_server_get_result",
                                 .risk = Risk::read,
                                 .profile = Profile::coding,
                                 .description = "Wait for a server's slow call.",
                                 .relays = true};
  std::string server;
  std::string handle;

  void describe(json::Fields& fields) {
    fields.required("name", server);
    fields.required("callId", handle).within(1, 100);
  }

  Task<Output> run(Call& call) const { return relay(call, {server, "tools/call", {}, handle}); }
};

/// What a request to /mcp/NAME, or a call of an exposed tool, becomes on the road.
struct Direct {
  static constexpr ToolInfo info{.name = relay_tool,
                                 .risk = Risk::execute,
                                 .profile = Profile::coding,
                                 .is_listed = false,
                                 .relays = true};
  std::string server;
  std::string method;
  json::Object given;
  json::Document params;

  void describe(json::Fields& fields) {
    fields.required("server", server);
    fields.required("method", method);
    fields.required("params", given);
  }

  Result<Assessment> assess(const Call& call) {
    if (!is_relayed(method))
      return fail(codes::invalid, "{} is not relayed.", json::quote(text::abridge(method, 100)));
    params = TRY(json::Document::parse(given.json, json::Origin::own));
    return assess_relay(call, server, method, params.root()["name"].text());
  }

  Result<Review> review(Call&) const {
    return review_of(server, params.root()["name"].text(), params.root()["arguments"]);
  }
  Task<Output> run(Call& call) const { return relay(call, {server, method, params, {}, Way::direct}); }
};

struct Register {
  static constexpr ToolInfo info{
      .name = "mcp_server_register",
      .risk = Risk::execute,
      .profile = Profile::full,
      .description = "Ask the owner to add an MCP server: a command, which runs in the sandbox, or a url.",
      .asks_owner = true};
  std::string name;
  std::string transport;
  Settings::McpServer server{.enabled = false};

  void describe(json::Fields& fields) {
    fields.required("name", name);
    fields.optional("transport", transport, "Follows from command or url.");
    fields.optional("command", server.command);
    fields.optional("args", server.args);
    fields.optional("env", server.environment,
                    "Here and in headers, {{secret:NAME}} stands for a vault secret.");
    fields.optional("url", server.url);
    fields.optional("headers", server.headers);
    fields.optional("bearerTokenSecretName", server.bearer_secret);
    fields.optional("enabled", server.enabled);
  }

  Result<Review> review(Call& call) {
    TRY(check_server(name, server));
    if (find_server(call.settings(), name))
      return fail(codes::exists, "There is a server named {} already.", name);
    const std::string all = TRY(json::Document::parse(json::to_text(*this))).root().pretty();
    const bool gets_secrets = all.contains("{{secret:") || !server.bearer_secret.empty();
    return Review{
        fmt::format("Add an MCP server{}\n{}", gets_secrets ? ", AND GIVE IT VAULT SECRETS" : "", all),
        gets_secrets ? Risk::destroy : Risk::execute};
  }

  Task<json::Nothing> run(Call& call) const {
    CO_TRY(co_await add_server(call, name, server));
    co_return {};
  }
};

struct Unregister {
  static constexpr ToolInfo info{.name = "mcp_server_unregister",
                                 .risk = Risk::change,
                                 .profile = Profile::full,
                                 .description = "Ask the owner to remove an MCP server.",
                                 .asks_owner = true};
  std::string name;

  void describe(json::Fields& fields) { fields.required("name", name); }

  Result<Review> review(Call& call) const {
    TRY(find_server(call.settings(), name));
    return Review{"Remove the MCP server " + name};
  }

  Task<json::Nothing> run(Call& call) const {
    CO_TRY(co_await remove_server(call, name));
    co_return {};
  }
};

struct Import {
  static constexpr ToolInfo info{
      .name = "mcp_server_import",
      .risk = Risk::change,
      .profile = Profile::full,
      .description = "Ask the owner to add, disabled, the MCP servers of Claude, Codex and opencode.",
      .asks_owner = true};

  void describe(json::Fields&) {}
  static Result<Review> review(Call&) {
    return Review{"Import, disabled, the MCP servers of Claude, Codex and opencode"};
  }

  static Task<ImportReport> run(Call& call) {
    ImportReport report = CO_TRY(co_await import_servers(call, call.context.home.user));
    // A parser's complaint may quote a hidden file.
    for (Imported& entry : report.servers) {
      if (entry.name.empty())
        entry.note = "It cannot be read. The owner sees why with `deskhand mcp import-all`.";
    }
    co_return report;
  }
};

}  // namespace

Family downstream_family() {
  return {"mcp",
          2,
          {server_list_tool(), declare<ListTools>(), declare<RunTool>(), declare<GetResult>(),
           declare<Direct>(), declare<Register>(), declare<Unregister>(), declare<Import>()},
          server_operations()};
}

}  // namespace deskhand::tools
