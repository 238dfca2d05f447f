#include "base/mcp/messages.hpp"

#include <algorithm>
#include <utility>

#include "base/version.hpp"

namespace deskhand::mcp {

std::string request(std::string_view id, std::string_view method, std::string_view params) {
  return fmt::format(R"({}{},"method":{},"params":{}}})", response_start, id, json::quote(method), params);
}

std::string notification(std::string_view method, std::string_view params) {
  return fmt::format(R"({{"jsonrpc":"2.0","method":{},"params":{}}})", json::quote(method), params);
}

std::string error_response(std::string_view id, RpcError code, std::string_view message,
                           std::string_view data) {
  return fmt::format(R"({}{},"error":{{"code":{},"message":{}{}{}}}}})", response_start, id,
                     std::to_underlying(code), json::quote(message), data.empty() ? "" : R"(,"data":)", data);
}

std::string too_long_response() {
  return error_response("null", RpcError::invalid_request,
                        fmt::format("The message is over the limit of {} MB.", max_message_bytes >> 20));
}

const std::string& server_info() {
  static const std::string info =
      fmt::format(R"({{"name":"deskhand","title":"Deskhand","version":"{}"}})", version());
  return info;
}

bool is_logged(std::string_view level, std::string_view least) {
  constexpr auto levels = std::to_array<std::string_view>(
      {"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"});
  return !least.empty() && std::ranges::find(levels, level) >= std::ranges::find(levels, least);
}

}  // namespace deskhand::mcp
