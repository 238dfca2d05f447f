#include "transport/mcp/envelope.hpp"
#include "transport/mcp/flight.hpp"

/// McpServer's streams of what a client did not ask for.
namespace deskhand::transport {
namespace {

constexpr size_t max_uris = 256;
constexpr size_t max_uri_bytes = 2048;
constexpr std::string_view tools_changed = "notifications/tools/list_changed";
constexpr auto list_changes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"toolsListChanged", tools_changed},
    {"promptsListChanged", "notifications/prompts/list_changed"},
    {"resourcesListChanged", "notifications/resources/list_changed"},
});

std::string tagged(const std::string& subscription, std::string_view params) {
  if (subscription.empty()) return std::string(params);
  return fmt::format(R"({{"_meta":{{"{}":{}}}{}{})", mcp::keys::subscription_id, subscription,
                     params == "{}" ? "" : ",", params.substr(1));
}

}  // namespace

void McpServer::listen(Exchange exchange) {
  Interest interest;
  for (const auto& [key, method] : list_changes) interest.methods.emplace(method);
  listen(std::move(exchange), std::move(interest), {});
}

void McpServer::subscribe(const Message& message, Exchange exchange) {
  const json::View wanted = message.params["notifications"];
  Interest interest{message.id};
  json::Writer granted;
  granted.begin_object().key("notifications").begin_object();
  for (const auto& [key, method] : list_changes) {
    if (wanted[key].boolean() != true || (exchange.server.empty() && method != tools_changed)) continue;
    interest.methods.emplace(method);
    granted.key(key).boolean(true);
  }
  if (!exchange.server.empty() && wanted["resourceSubscriptions"].is_array()) {
    granted.key("resourceSubscriptions").begin_array();
    for (const json::View uri : wanted["resourceSubscriptions"].items()) {
      if (interest.uris.size() < max_uris && uri.text().size() <= max_uri_bytes &&
          interest.uris.emplace(uri.text()).second)
        granted.value(uri);
    }
    granted.end_array();
  }
  std::string acknowledgement =
      mcp::notification("notifications/subscriptions/acknowledged",
                        tagged(message.id, granted.end_object().end_object().take()));
  if (exchange.server.empty()) return listen(std::move(exchange), std::move(interest), acknowledgement);
  WatchResources order{{exchange.server}, {interest.uris.begin(), interest.uris.end()}};
  order.reply = Reply<>([self = shared_from_this(), exchange = std::move(exchange),
                         interest = std::move(interest), acknowledgement](const Result<>& watching) mutable {
    if (watching) return self->listen(std::move(exchange), std::move(interest), acknowledgement);
    exchange.respond(
        {200, mcp::error_response(interest.subscription, mcp::RpcError::internal, watching.error().message)});
  });
  gateway_.context().post.send(std::move(order));
}

void McpServer::subscribe_to_resource(const Message& message, Exchange exchange) {
  const std::string uri(message.params["uri"].text());
  bool is_kept = false;
  legacy_.change(exchange.scope, [&](LegacyClients::Session& session) {
    session.uris.erase(uri);
    is_kept = message.method == "resources/subscribe" && session.uris.size() < max_uris &&
              uri.size() <= max_uri_bytes;
    if (is_kept) session.uris.insert(uri);
  });
  const Reply<> reply([respond = exchange.respond, id = message.id](const Result<>& done) {
    respond({200, done ? result_response(id, false, {})
                       : mcp::error_response(id, mcp::RpcError::internal, done.error().message)});
  });
  if (is_kept) return gateway_.context().post.send(WatchResources{{exchange.server}, {uri}, reply});
  reply(message.method == "resources/unsubscribe"
            ? Result<>()
            : fail(codes::too_large, "A session can watch {} resources, with URIs of up to {} bytes.",
                   max_uris, max_uri_bytes));
}

void McpServer::listen(Exchange exchange, Interest interest, const std::string& first_words) {
  std::string key = exchange.scope + interest.subscription;
  const auto flight = take_off(std::move(key), std::move(exchange));
  {
    const std::lock_guard lock(mutex_);
    if (!first_words.empty()) flight->exchange.notify(first_words);
    flight->interest = std::move(interest);
  }
  flight->on_gone.emplace(flight->exchange.gone,
                          [&stop = flight->stop] { std::stop_source(stop).request_stop(); });
  flight->on_stop.emplace(flight->stop.get_token(), [this, listener = std::weak_ptr(flight)] {
    if (const auto ended = listener.lock()) {
      land(*ended);
      ended->exchange.respond({});
    }
  });
}

void McpServer::announce_tools_changed() {
  announce("", tools_changed, "{}");
}

void McpServer::announce(const std::string& server, std::string_view method, const std::string& params) {
  const json::Document parsed = json::Document::parse(params, json::Origin::own).value_or(json::Document());
  const bool is_update = method == "notifications/resources/updated";
  const std::string_view uri = parsed.root()["uri"].text();
  const std::lock_guard lock(mutex_);
  for (const auto& [key, flight] : flights_) {
    if (!flight->interest || flight->exchange.server != server) continue;
    const Interest& interest = *flight->interest;
    bool is_wanted = interest.methods.contains(method) || (is_update && interest.uris.contains(uri));
    if (!is_wanted && interest.subscription.empty()) {
      legacy_.look(flight->exchange.scope, [&](const LegacyClients::Session& session) {
        is_wanted = is_update ? session.uris.contains(uri)
                              : method == "notifications/message" &&
                                    mcp::is_logged(parsed.root()["level"].text(), session.log_level);
      });
    }
    if (is_wanted) flight->exchange.notify(mcp::notification(method, tagged(interest.subscription, params)));
  }
}

bool McpServer::has_listeners(const std::string& server) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(flights_, [&](const auto& entry) {
    return entry.second->interest && entry.second->exchange.server == server;
  });
}

}  // namespace deskhand::transport
