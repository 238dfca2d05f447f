#pragma once

#include <array>

#include "base/json/json.hpp"

/// JSON-RPC as MCP uses it. Ids travel as their JSON text.
namespace deskhand::mcp {

inline constexpr size_t max_message_bytes = 32 << 20;

inline constexpr std::string_view modern_version = "2026-07-28";
/// Newest first.
inline constexpr auto legacy_versions =
    std::to_array<std::string_view>({"2025-11-25", "2025-06-18", "2025-03-26"});

namespace keys {
inline constexpr std::string_view client_capabilities = "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view client_info = "io.modelcontextprotocol/clientInfo";
inline constexpr std::string_view log_level = "io.modelcontextprotocol/logLevel";
inline constexpr std::string_view protocol_version = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view server_info = "io.modelcontextprotocol/serverInfo";
inline constexpr std::string_view subscription_id = "io.modelcontextprotocol/subscriptionId";
inline constexpr std::string_view conversation = "openai/session";
}  // namespace keys

enum class RpcError : int16_t {
  parse = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_params = -32602,
  internal = -32603,
  unknown_resource = -32002,
  header_mismatch = -32020,
  missing_capability = -32021,
  unsupported_version = -32022,
};

/// Every response starts with this, then its id.
inline constexpr std::string_view response_start = R"({"jsonrpc":"2.0","id":)";

std::string request(std::string_view id, std::string_view method, std::string_view params);
std::string notification(std::string_view method, std::string_view params);
std::string error_response(std::string_view id, RpcError code, std::string_view message,
                           std::string_view data = {});

std::string too_long_response();

/// Deskhand's own, as JSON.
const std::string& server_info();

/// Whether a client that asked for `least` gets a log of this level. Empty is for none.
bool is_logged(std::string_view level, std::string_view least);

}  // namespace deskhand::mcp
