#include "tools/downstream/relaying.hpp"

#include "actors/downstream/calls.hpp"
#include "actors/downstream/shaping.hpp"
#include "actors/road/call.hpp"
#include "base/mcp/messages.hpp"
#include "base/text/utf8.hpp"
#include "config/servers.hpp"

namespace deskhand::tools {
namespace {

using downstream::write_members;
using mcp::RpcError;

std::string_view own_handle(const Call& call) {
  const std::string_view state = call.request->client.params["requestState"].text();
  return downstream::is_own_handle(state) ? state : "";
}

void write_text(json::Writer& out, std::string_view text) {
  out.begin_object().key("type").string("text").key("text").string(text).end_object();
}

/// Text past the reply's bound is left out, and said to be.
void write_bounded(const Call& call, json::Writer& out, json::View result) {
  const auto bound = static_cast<size_t>(call.settings().security.max_output_bytes);
  size_t room = bound;
  size_t left_out = 0;
  out.key("content").begin_array();
  for (const json::View block : result["content"].items()) {
    const std::string_view text = block["resource"]["text"].string().value_or(block["text"].text());
    if (text.size() <= room) {
      downstream::write_value(out, block);
      room -= text.size();
      continue;
    }
    const size_t kept = text::head(text, std::exchange(room, 0)).size();
    if (kept > 0) write_text(out, call.redactor()->apply(text, 0, kept));
    left_out += text.size() - kept;
  }
  const json::View structured = result["structuredContent"];
  const size_t structured_bytes = structured.is_object() ? structured.dump().size() : 0;
  if (structured_bytes > bound && left_out == 0) left_out = structured_bytes;
  if (left_out > 0)
    write_text(out, fmt::format("[{} more bytes are left out. Ask the tool for less.]", left_out));
  out.end_array();
  if (structured.is_object() && left_out == 0)
    downstream::write_value(out.key("structuredContent"), structured);
}

/// What the modern era adds to a result, and the result's own `_meta`.
std::string closed(const Call& call, json::Writer& out, std::string_view type, json::View meta = {}) {
  const bool is_modern = call.request->client.is_modern;
  if (is_modern) out.key("resultType").string(type);
  if (is_modern || meta.is_object()) {
    write_members(out.key("_meta").begin_object(), meta, {mcp::keys::server_info});
    if (is_modern) out.key(mcp::keys::server_info).raw(mcp::server_info());
    out.end_object();
  }
  return out.end_object().take();
}

Result<Output> shaped_result(const Call& call, const Relaying& order, const Relayed& answer) {
  const json::View result = answer.response.root()["result"];
  const bool is_modern = call.request->client.is_modern;
  const std::string_view type = result["resultType"].string().value_or("complete");
  const auto redactor = call.redactor();
  json::Writer out(redactor->filter());
  write_members(out.begin_object(), result,
                {"_meta", "resultType", "ttlMs", "cacheScope", "content", "structuredContent", "tools"});
  if (order.method == "tools/list") {
    const Settings::McpServer& server = *TRY(find_server(call.settings(), order.server));
    out.key("tools").begin_array();
    for (const json::View tool : result["tools"].items()) {
      if (!answer.has_headers || downstream::has_valid_header_marks(tool))
        downstream::write_tool(out, tool, tool["name"].text(), server);
    }
    out.end_array();
  } else if (order.method == "tools/call" && type == "complete") {
    if (order.way == Way::wrapped) {
      write_bounded(call, out, result);
    } else {
      out.key("content").begin_array();
      for (const json::View block : result["content"].items()) downstream::write_value(out, block);
      out.end_array();
      if (const json::View structured = result["structuredContent"];
          structured.is_object() || (is_modern && structured.exists()))
        downstream::write_value(out.key("structuredContent"), structured);
    }
  }
  if (is_modern && type == "complete" &&
      (order.method.ends_with("/list") || order.method == "resources/read"))
    out.key("ttlMs").integer(result["ttlMs"].integer().value_or(0)).key("cacheScope").string("private");
  return Output{.data = closed(call, out, type, result["_meta"]),
                .form = mcp::Form::result,
                .is_failure = result["isError"].boolean() == true};
}

Result<Output> shaped_error(const Call& call, const Relaying& order, json::View error) {
  int64_t code = error["code"].integer().value_or(std::to_underlying(RpcError::internal));
  if (order.way == Way::wrapped)
    return fail(codes::server, "The server {} answered with the error {}: {}", order.server, code,
                error["message"].text());
  constexpr int64_t legacy = std::to_underlying(RpcError::unknown_resource);
  constexpr int64_t modern = std::to_underlying(RpcError::invalid_params);
  if (order.method == "resources/read" &&
      (code == legacy || (code == modern && error["data"]["uri"].exists())))
    code = call.request->client.is_modern ? modern : legacy;
  const auto redactor = call.redactor();
  json::Writer out(redactor->filter());
  out.begin_object().key("code").integer(code).key("message").string(error["message"].text());
  write_members(out, error, {"code", "message"});
  return Output{.data = out.end_object().take(), .form = mcp::Form::error, .is_failure = true};
}

}  // namespace

Result<Assessment> assess_relay(const Call& call, const std::string& server, std::string_view method,
                                std::string_view tool) {
  const Settings::McpServer& settings = *TRY(enabled_server(call.settings(), server));
  // Answering a call's question starts nothing.
  if (method != "tools/call" || !own_handle(call).empty()) return Assessment{Risk::read, server};
  return Assessment{static_cast<Risk>(settings.risk_of(tool)),
                    fmt::format("{}/{}", server, text::make_visible(text::abridge(tool, 128)))};
}

Task<Output> relay(Call& call, Relaying order) {
  const std::string_view resumed = own_handle(call);
  // A copy, as the call may go on after this one has been answered.
  Relay message{{order.server},
                std::make_shared<Request>(*call.request),
                order.method,
                order.params,
                resumed.empty() ? order.handle : std::string(resumed),
                order.way == Way::direct,
                call.deadline};
  const Relayed answer = CO_TRY(co_await call.wait(std::move(message)));
  if (const json::View response = answer.response.root(); response.exists()) {
    co_return response["result"].is_object() ? shaped_result(call, order, answer)
                                             : shaped_error(call, order, response["error"]);
  }
  if (!answer.questions.empty()) {
    json::Writer out;
    out.begin_object().key("inputRequests").raw(answer.questions).key("requestState").string(answer.handle);
    co_return Output{.data = closed(call, out, "input_required"), .form = mcp::Form::result};
  }
  if (order.way == Way::direct)
    co_return fail(
        codes::not_ready,
        "The server is still working. Repeat this exact call to wait for its result; it will not run twice.");
  co_return Output{.data = json::object_of("status", "running", "name", order.server, "callId", answer.handle,
                                           "message", "Wait for it with mcp_server_get_result.")};
}

}  // namespace deskhand::tools
