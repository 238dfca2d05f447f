#include "actors/downstream/shaping.hpp"
#include "config/servers.hpp"
#include "transport/mcp/envelope.hpp"
#include "transport/mcp/flight.hpp"

/// McpServer's part in serving downstream servers under their own names.
namespace deskhand::transport {
namespace {

constexpr Millis time_to_list{10'000};

/// What Deskhand passes on, of all that a server offers.
std::string offer_of(json::View greeting, const Redactor& redactor) {
  json::Writer out(redactor.filter());
  out.begin_object().key("capabilities").begin_object();
  for (const char* key : {"tools", "prompts", "resources", "completions", "logging"}) {
    if (greeting["capabilities"][key].is_object()) out.key(key).value(greeting["capabilities"][key]);
  }
  out.end_object();
  if (greeting["instructions"].string()) out.key("instructions").value(greeting["instructions"]);
  const std::string object = out.end_object().take();
  return object.substr(1, object.size() - 2);
}

}  // namespace

void McpServer::answer_for_server(const Message& message, Exchange exchange) {
  const auto& [document, id, method, params, modern] = message;
  const Context& context = gateway_.context();
  const auto snapshot = context.policy->refreshed();
  const auto offered = context.catalog.callable(relay_tool, exchange.caller, snapshot->settings);
  if (const auto server =
          offered ? enabled_server(snapshot->settings, exchange.server) : std::unexpected(offered.error());
      !server)
    return exchange.respond(
        {404, mcp::error_response(id, mcp::RpcError::invalid_request, server.error().message)});
  if (is_relayed(method)) {
    const std::string server = exchange.server;
    return relay(message, std::move(exchange), server, {});
  }
  if (method == (modern ? "server/discover" : "initialize")) {
    DescribeServer query{
        {exchange.server}, false, false, Clock::now() + Millis(snapshot->settings.gateway.reply_deadline_ms)};
    query.reply = Reply<ServerProfile>([self = shared_from_this(), message, exchange = std::move(exchange),
                                        snapshot](const Result<ServerProfile>& profile) {
      if (profile)
        return self->greet(message, exchange, offer_of(profile->greeting.root(), *snapshot->redactor));
      exchange.respond({200, mcp::error_response(message.id, mcp::RpcError::internal,
                                                 snapshot->redactor->apply(profile.error().message))});
    });
    return context.post.send(std::move(query));
  }
  if (!modern && (method == "resources/subscribe" || method == "resources/unsubscribe"))
    return subscribe_to_resource(message, std::move(exchange));
  if (!modern && method == "logging/setLevel") {
    legacy_.change(exchange.scope, [&](LegacyClients::Session& session) {
      session.log_level = message.params["level"].text().substr(0, 16);
    });
    return exchange.respond({200, result_response(id, false, {})});
  }
  answer_for_any(message, std::move(exchange));
}

void McpServer::relay(const Message& message, Exchange exchange, const std::string& server,
                      std::string_view tool) {
  json::Writer out;
  out.begin_object()
      .key("server")
      .string(server)
      .key("method")
      .string(message.method)
      .key("params")
      .begin_object();
  for (const auto& [key, value] : message.params.members()) {
    if (key == "name" && !tool.empty()) {
      out.key(key).string(tool);
    } else if (key != "_meta" && key != "inputResponses" && key != "requestState" && key != "task") {
      out.key(key).value(value);
    }
  }
  const json::Document arguments =
      json::Document::parse(out.end_object().end_object().take(), json::Origin::own).value();
  submit(message, std::move(exchange), {{}, std::string(relay_tool), arguments, arguments.root()});
}

bool McpServer::relay_if_exposed(const Message& message, Exchange& exchange) {
  const std::string_view name = message.params["name"].text();
  const auto snapshot = gateway_.context().policy->refreshed();
  for (const auto& [server, settings] : snapshot->settings.mcp_servers) {
    const std::string_view tool = name.substr(std::min(name.size(), settings.prefix_or(server).size()));
    if (tool.empty() || exposed_name(server, settings, tool) != name) continue;
    relay(message, std::move(exchange), server, tool);
    return true;
  }
  return false;
}

void McpServer::list_tools(const Message& message, const Exchange& exchange) {
  const Context& context = gateway_.context();
  const auto snapshot = context.policy->refreshed();
  using Lists = std::map<std::string, json::Document>;
  // It answers when the last server has. One that fails or is slow is left out.
  const std::shared_ptr<Lists> lists(new Lists, [&context, snapshot, message, respond = exchange.respond,
                                                 limits = exchange.caller.limits](const Lists* gathered) {
    const std::unique_ptr<const Lists> owned(gathered);
    std::string all = context.catalog.listing(snapshot->settings, *limits);
    std::set<std::string> taken;
    for (const auto& [server, tools] : *gathered) {
      const Settings::McpServer& settings = snapshot->settings.mcp_servers.at(server);
      for (const json::View tool : tools.root().items()) {
        const std::string name = exposed_name(server, settings, tool["name"].text());
        const bool is_usable =
            tool["inputSchema"]["type"].text() == "object";  // or a client may drop every tool
        if (name.empty() || !is_usable || context.catalog.find(name, false) || !taken.insert(name).second)
          continue;
        json::Writer out;
        downstream::write_tool(out, tool, name, settings);
        all.insert(all.size() - 1, (all == "[]" ? "" : ",") + out.take());
      }
    }
    respond({200, result_response(message.id, message.is_modern,
                                  {R"("tools":)", all,
                                   message.is_modern ? R"(,"ttlMs":0,"cacheScope":"private")" : ""})});
  });
  if (!context.catalog.callable(relay_tool, exchange.caller, snapshot->settings)) return;
  for (const auto& [server, settings] : snapshot->settings.mcp_servers) {
    if (!settings.enabled || settings.expose.empty()) continue;
    const Reply<ServerProfile> reply([lists, &list = (*lists)[server]](const Result<ServerProfile>& profile) {
      if (profile) list = profile->tools;
    });
    context.post.send(DescribeServer{{server}, true, false, Clock::now() + time_to_list, reply});
  }
}

Client McpServer::client_of(const Message& message, const std::shared_ptr<Flight>& flight) {
  const json::View meta = message.params["_meta"];
  Client client{message.is_modern, message.document, message.params};
  if (message.is_modern) {
    client.capabilities = json::Document().with({}, meta[mcp::keys::client_capabilities]);
    client.log_level = meta[mcp::keys::log_level].text();
  } else {
    legacy_.look(flight->exchange.scope, [&](const LegacyClients::Session& session) {
      client.capabilities = session.capabilities;
      if (!flight->exchange.server.empty()) client.log_level = session.log_level;
    });
  }
  if (!flight->exchange.notify) return client;
  client.notify = [flight](std::string notification) {
    if (!flight->has_landed) flight->exchange.notify(std::move(notification));
  };
  if (const json::View token = meta["progressToken"]; token.string() || token.is_number()) {
    client.progress = [notify = client.notify, token = token.dump()](std::string_view params) {
      notify(mcp::notification("notifications/progress",
                               fmt::format(R"({{"progressToken":{},{})", token, params.substr(1))));
    };
  }
  client.ask = [self = weak_from_this(), flight](std::string_view method, std::string_view params,
                                                 Reply<json::Document> answer) {
    if (const auto server = self.lock(); server && !flight->has_landed)
      flight->exchange.notify(mcp::request(server->legacy_.expect(std::move(answer)), method, params));
  };
  return client;
}

}  // namespace deskhand::transport
