#include "transport/mcp/server.hpp"

#include "base/text/utf8.hpp"
#include "transport/mcp/envelope.hpp"

namespace deskhand::transport {
namespace {

using mcp::RpcError;

constexpr size_t max_batch = 100;
constexpr size_t max_label_bytes = 200;

bool is_id(json::View id) {
  return id.string() || id.is_number();
}

McpResponse refusal(std::string_view message, RpcError code = RpcError::invalid_request,
                    std::string_view id = "null") {
  return {400, mcp::error_response(id, code, message)};
}

std::string subscription_meta(const std::string& id) {
  return fmt::format(R"("_meta":{{"{}":{}}})", mcp::keys::subscription_id, id);
}

}  // namespace

struct McpServer::Message {
  json::Document document;
  std::string id;
  std::string_view method;
  json::View params;
  bool is_modern;
};

/// A request that is not answered at once.
struct McpServer::Flight {
  std::string key;
  Exchange exchange;
  std::stop_source stop;
  std::atomic<bool> is_withdrawn = false;
  std::atomic<int64_t> progress = 0;
  /// What a listener is told when the tools change.
  std::string news;
  std::optional<std::stop_callback<std::function<void()>>> on_gone;
  std::optional<std::stop_callback<std::function<void()>>> on_stop;
};

void McpServer::receive(std::string text, Exchange exchange) {
  const auto document = json::Document::parse(text);
  if (!document) return exchange.respond(refusal(document.error().message, RpcError::parse));
  if (document->root().is_array()) return receive_batch(*document, exchange);
  dispatch(*document, document->root(), std::move(exchange));
}

void McpServer::receive_batch(const json::Document& document, const Exchange& exchange) {
  const auto messages = document.root().items();
  const bool is_allowed =
      !exchange.headers || exchange.headers->version.value_or("2025-03-26") == "2025-03-26";
  const auto modern = [](json::View message) { return is_modern(message["params"], std::nullopt); };
  if (!is_allowed || messages.empty() || messages.size() > max_batch ||
      std::ranges::any_of(messages, modern)) {
    return exchange.respond(refusal(
        fmt::format("A batch needs protocol version 2025-03-26, and from 1 to {} messages.", max_batch)));
  }
  struct Gathering {
    std::vector<std::string> bodies;
    std::atomic<size_t> left;
  };
  const auto gathering =
      std::make_shared<Gathering>(std::vector<std::string>(messages.size()), messages.size());
  for (size_t i = 0; i < messages.size(); ++i) {
    Exchange part = exchange;
    part.respond = [gathering, i, respond = exchange.respond](McpResponse response) {
      gathering->bodies[i] = std::move(response.body);
      if (--gathering->left > 0) return;
      std::erase(gathering->bodies, "");
      respond(gathering->bodies.empty()
                  ? McpResponse{}
                  : McpResponse{200, fmt::format("[{}]", fmt::join(gathering->bodies, ","))});
    };
    dispatch(document, messages[i], std::move(part));
  }
}

void McpServer::dispatch(const json::Document& document, json::View message, Exchange exchange) {
  const json::View id = message["id"];
  const json::View params = message["params"];
  const auto method = message["method"].string();
  const bool is_response = !method && (message["result"].exists() || message["error"].exists());
  if (message["jsonrpc"].text() != "2.0" || (!is_response && (!method || (id.exists() && !is_id(id))))) {
    return exchange.respond(refusal(
        R"(A message must be an object with "jsonrpc": "2.0", a method, and a string or number as its id.)",
        RpcError::invalid_request, is_id(id) ? id.dump() : "null"));
  }
  if (method == "notifications/cancelled") cancel(exchange.scope + params["requestId"].dump());
  if (!method || !id.exists()) return exchange.respond({});
  const Message request{document, id.dump(), *method, params, is_modern(params, exchange.headers)};
  if (request.is_modern) {
    if (auto refused = check_modern(request.id, *method, params, exchange.headers))
      return exchange.respond(std::move(*refused));
  }
  answer(request, std::move(exchange));
}

void McpServer::answer(const Message& message, Exchange exchange) {
  const auto& [document, id, method, params, modern] = message;
  const auto succeed = [&](std::initializer_list<std::string_view> members) {
    exchange.respond({200, result_response(id, modern, members), method == "initialize"});
  };
  if (method == "tools/call") return call_tool(message, std::move(exchange));
  if (method == "tools/list") {
    if (params["cursor"].exists() && !params["cursor"].is_null()) {
      return exchange.respond(
          {200, mcp::error_response(id, RpcError::invalid_params, "Unknown cursor: the list has one page.")});
    }
    const Context& context = gateway_.context();
    return succeed({R"("tools":)", context.catalog.listing(context.policy->refreshed()->settings),
                    modern ? R"(,"ttlMs":0,"cacheScope":"private")" : ""});
  }
  if (modern && method == "server/discover") return succeed({discover_members()});
  if (modern && method == "subscriptions/listen" && exchange.notify) {
    const bool wants_tools = params["notifications"]["toolsListChanged"].boolean() == true;
    exchange.notify(mcp::notification("notifications/subscriptions/acknowledged",
                                      fmt::format(R"({{{},"notifications":{{{}}}}})", subscription_meta(id),
                                                  wants_tools ? R"("toolsListChanged":true)" : "")));
    if (!wants_tools) exchange.notify = [](const std::string&) {};
    return listen(std::move(exchange), id);
  }
  if (!modern && method == "ping") return succeed({});
  if (!modern && method == "initialize") {
    succeed({initialize_members(params["protocolVersion"].text())});
    if (exchange.headers) return;
    exchange.respond = [](const McpResponse&) {};
    cancel(exchange.scope);  // a shared pipe may be initialized many times
    return listen(std::move(exchange), "");
  }
  exchange.respond({modern ? 404 : 200,
                    mcp::error_response(id, RpcError::unknown_method,
                                        fmt::format("Unknown method {}.", text::abridge(method, 100)))});
}

void McpServer::call_tool(const Message& message, Exchange exchange) {
  const auto name = message.params["name"].string();
  if (!name)
    return exchange.respond({200, mcp::error_response(message.id, RpcError::invalid_params,
                                                      "params.name must be a tool's name.")});
  const json::View meta = message.params["_meta"];
  if (const auto label = meta[mcp::keys::conversation].string())
    exchange.caller.label = text::head(*label, max_label_bytes);
  Request request{exchange.caller, std::string(*name), message.document, message.params["arguments"]};
  std::string key = exchange.scope + message.id;
  const auto flight = take_off(std::move(key), std::move(exchange));
  request.stop = flight->stop;
  // Only in the modern era does hanging up cancel, and not if the client means to ask again.
  if (message.is_modern && flight->exchange.headers && !request.arguments["idempotencyKey"].string())
    flight->on_gone.emplace(flight->exchange.gone,
                            [&stop = flight->stop] { std::stop_source(stop).request_stop(); });
  if (is_id(meta["progressToken"]) && flight->exchange.notify) {
    request.progress = [flight, token = meta["progressToken"].dump()](const std::string& words) {
      if (flight->stop.stop_requested()) return;
      flight->exchange.notify(mcp::notification(
          "notifications/progress", fmt::format(R"({{"progressToken":{},"progress":{},"message":{}}})", token,
                                                ++flight->progress, json::quote(words))));
    };
  }
  gateway_.call(
      std::move(request), Reply<mcp::ToolResult>([this, flight, id = message.id, modern = message.is_modern](
                                                     Result<mcp::ToolResult> outcome) {
        land(*flight);
        const Exchange& way = flight->exchange;
        if (flight->is_withdrawn && !way.headers) return way.respond({});
        if (!outcome && outcome.error().code == codes::unknown_tool) {
          return way.respond(
              {200, mcp::error_response(id, RpcError::invalid_params, outcome.error().message)});
        }
        const mcp::ToolResult result = outcome ? std::move(*outcome) : mcp::error_result(outcome.error());
        way.respond({200, result_response(id, modern,
                                          {R"("content":)", result.content,
                                           result.structured.empty() ? "" : R"(,"structuredContent":)",
                                           result.structured, result.is_error ? R"(,"isError":true)" : ""},
                                          result.meta)});
      }));
}

void McpServer::listen(Exchange exchange, const std::string& subscription) {
  std::string key = exchange.scope + subscription;
  const auto flight = take_off(std::move(key), std::move(exchange));
  {
    const std::lock_guard lock(mutex_);
    flight->news =
        mcp::notification("notifications/tools/list_changed",
                          subscription.empty() ? "{}" : "{" + subscription_meta(subscription) + "}");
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
  const std::lock_guard lock(mutex_);
  for (const auto& [key, flight] : flights_) {
    if (!flight->news.empty()) flight->exchange.notify(flight->news);
  }
}

std::shared_ptr<McpServer::Flight> McpServer::take_off(std::string key, Exchange exchange) {
  auto flight = std::make_shared<Flight>(std::move(key), std::move(exchange));
  const std::lock_guard lock(mutex_);
  flights_.emplace(flight->key, flight);
  return flight;
}

void McpServer::land(const Flight& flight) {
  const std::lock_guard lock(mutex_);
  const auto [begin, end] = flights_.equal_range(flight.key);
  const auto found =
      std::find_if(begin, end, [&](const auto& entry) { return entry.second.get() == &flight; });
  if (found != end) flights_.erase(found);
}

void McpServer::cancel(const std::string& key) {
  std::unique_lock lock(mutex_);
  // Clients without a session share a scope and repeat ids; stopping the wrong call is worse than none.
  if (flights_.count(key) != 1) return;
  const auto flight = flights_.find(key)->second;
  lock.unlock();
  flight->is_withdrawn = true;
  flight->stop.request_stop();
}

}  // namespace deskhand::transport
