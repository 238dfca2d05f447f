#include "transport/mcp/server.hpp"

#include "base/crypto.hpp"
#include "base/text/utf8.hpp"
#include "transport/mcp/envelope.hpp"
#include "transport/mcp/flight.hpp"
#include "transport/mcp/resources.hpp"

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

/// `is_direct`: the client takes it for a downstream server's, whose schema Deskhand's own data would not
/// fit.
McpResponse response_to(const std::string& id, bool is_modern, bool is_tool_call, bool is_direct,
                        const mcp::ToolResult& result) {
  if (result.form == mcp::Form::result)
    return {200, fmt::format(R"({}{},"result":{}}})", mcp::response_start, id, result.structured)};
  if (result.form == mcp::Form::error || !is_tool_call) {
    const json::Document error =
        json::Document::parse(result.structured, json::Origin::own).value_or(json::Document());
    if (result.form != mcp::Form::error)
      return {200, mcp::error_response(id, RpcError::internal, error.root()["error"]["message"].text())};
    return {is_modern ? modern_status(error.root()["code"].integer().value_or(0)) : 200,
            fmt::format(R"({}{},"error":{}}})", mcp::response_start, id, result.structured)};
  }
  const bool has_data = !result.structured.empty() && !is_direct;
  return {200, result_response(id, is_modern,
                               {R"("content":)", result.content, has_data ? R"(,"structuredContent":)" : "",
                                has_data ? std::string_view(result.structured) : "",
                                result.is_error || is_direct ? R"(,"isError":true)" : ""},
                               result.meta)};
}

}  // namespace

void McpServer::receive(const std::string& text, Exchange exchange) {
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
  if (is_response) legacy_.take(message);
  if (!method || !id.exists()) return exchange.respond({});
  const Message request{document, id.dump(), *method, params, is_modern(params, exchange.headers)};
  if (request.is_modern) {
    if (auto refused = check_modern(request.id, *method, params, exchange.headers))
      return exchange.respond(std::move(*refused));
  }
  if (exchange.server.empty()) return answer(request, std::move(exchange));
  answer_for_server(request, std::move(exchange));
}

void McpServer::answer(const Message& message, Exchange exchange) {
  const auto& [document, id, method, params, modern] = message;
  const auto refuse = [&](std::string_view why) {
    exchange.respond({200, mcp::error_response(id, RpcError::invalid_params, why)});
  };
  if (method == "tools/call") {
    const auto name = params["name"].string();
    if (!name) return refuse("params.name must be a tool's name.");
    if (!gateway_.context().catalog.find(*name, false) && relay_if_exposed(message, exchange)) return;
    return submit(message, std::move(exchange), {{}, std::string(*name), document, params["arguments"]});
  }
  if (method == "tools/list") {
    if (params["cursor"].exists() && !params["cursor"].is_null())
      return refuse("Unknown cursor: the list has one page.");
    return list_tools(message, exchange);
  }
  if (auto response =
          gateway_.context().workspace ? std::nullopt : answer_about_resources(id, method, params, modern))
    return exchange.respond({200, std::move(*response)});
  if (method == (modern ? "server/discover" : "initialize"))
    return greet(message, std::move(exchange), own_offer(!gateway_.context().workspace));
  answer_for_any(message, std::move(exchange));
}

void McpServer::answer_for_any(const Message& message, Exchange exchange) {
  const auto& [document, id, method, params, modern] = message;
  if (modern && method == "subscriptions/listen" && exchange.notify)
    return subscribe(message, std::move(exchange));
  if (!modern && method == "ping") return exchange.respond({200, result_response(id, false, {})});
  exchange.respond({modern ? 404 : 200,
                    mcp::error_response(id, RpcError::unknown_method,
                                        fmt::format("Unknown method {}.", text::abridge(method, 100)))});
}

void McpServer::greet(const Message& message, Exchange exchange, std::string_view offer) {
  if (message.is_modern)
    return exchange.respond({200, result_response(message.id, true, {discover_members(offer)})});
  const std::string session = exchange.headers ? crypto::random_hex(16) : "";
  legacy_.greet(exchange.headers ? http_scope(session) : exchange.scope, message.params["capabilities"]);
  exchange.respond({200,
                    result_response(message.id, false,
                                    {initialize_members(message.params["protocolVersion"].text(), offer)}),
                    session});
  if (exchange.headers) return;
  exchange.respond = [](const McpResponse&) {};
  cancel(exchange.scope);  // a shared pipe may be initialized many times
  listen(std::move(exchange));
}

void McpServer::submit(const Message& message, Exchange exchange, Request request) {
  const json::View meta = message.params["_meta"];
  if (const auto label = meta[mcp::keys::conversation].string())
    exchange.caller.label = text::head(*label, max_label_bytes);
  request.caller = exchange.caller;
  std::string key = exchange.scope + message.id;
  const auto flight = take_off(std::move(key), std::move(exchange));
  const auto entry = gateway_.context().catalog.find(request.tool, false);
  if (entry && entry->tool->info.relays) request.client = client_of(message, flight);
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
  const bool is_direct = request.tool == relay_tool;
  gateway_.call(std::move(request),
                Reply<mcp::ToolResult>([this, flight, id = message.id, modern = message.is_modern, is_direct,
                                        is_tool_call =
                                            message.method == "tools/call"](Result<mcp::ToolResult> outcome) {
                  land(*flight);
                  const Exchange& way = flight->exchange;
                  if (flight->is_withdrawn && !way.headers) return way.respond({});
                  if (way.revoked.stop_requested())
                    return way.respond({401, mcp::error_response(id, RpcError::invalid_request,
                                                                 "The owner has revoked this credential.")});
                  if (!outcome && outcome.error().code == codes::unknown_tool)
                    return way.respond(
                        {200, mcp::error_response(id, RpcError::invalid_params, outcome.error().message)});
                  if (!outcome) outcome = mcp::error_result(outcome.error());
                  way.respond(response_to(id, modern, is_tool_call, is_direct, *outcome));
                }));
}

std::shared_ptr<McpServer::Flight> McpServer::take_off(std::string key, Exchange exchange) {
  auto flight = std::make_shared<Flight>(std::move(key), std::move(exchange));
  flight->on_revoked.emplace(flight->exchange.revoked,
                             [&stop = flight->stop] { std::stop_source(stop).request_stop(); });
  const std::lock_guard lock(mutex_);
  flights_.emplace(flight->key, flight);
  return flight;
}

void McpServer::land(Flight& flight) {
  flight.has_landed = true;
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
