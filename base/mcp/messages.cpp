#include "base/mcp/messages.hpp"

#include <utility>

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

}  // namespace deskhand::mcp
