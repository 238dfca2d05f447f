#include "transport/mcp/envelope.hpp"

#include "base/crypto.hpp"

namespace deskhand::transport {
namespace {

using mcp::RpcError;

constexpr std::string_view instructions =
    R"("instructions":"Deskhand works on its owner's computer, behind a sandbox and an audit log. Call workspace_info with a )"
    R"(project's path first. A line in square brackets at the end of a reply is Deskhand's own, and says how to go on. )"
    R"(A retry with the same idempotencyKey gets the first result, and does not run again.")";

std::string supported_versions() {
  return fmt::format(R"(["{}","{}"])", mcp::modern_version, fmt::join(mcp::legacy_versions, R"(",")"));
}

std::optional<std::string> decoded(const std::optional<std::string>& header) {
  constexpr std::string_view start = "=?base64?";
  if (!header || header->size() < start.size() + 2 || !header->starts_with(start) || !header->ends_with("?="))
    return header;
  return crypto::from_base64(
      std::string_view(*header).substr(start.size(), header->size() - start.size() - 2));
}

}  // namespace

bool is_legacy_version(std::string_view version) {
  return std::ranges::count(mcp::legacy_versions, version) > 0;
}

bool is_modern(json::View params, const std::optional<McpHeaders>& headers) {
  return params["_meta"][mcp::keys::protocol_version].exists() ||
         (headers && headers->version && !is_legacy_version(*headers->version));
}

std::optional<McpResponse> check_modern(const std::string& id, std::string_view method, json::View params,
                                        const std::optional<McpHeaders>& headers) {
  const auto refuse = [&](RpcError code, std::string_view message, std::string_view data = {}) {
    return McpResponse{400, mcp::error_response(id, code, message, data)};
  };
  const auto mismatch = [&](std::string_view header) {
    return refuse(RpcError::header_mismatch,
                  fmt::format("The {} header is absent, or differs from the body.", header));
  };
  const auto stated = params["_meta"][mcp::keys::protocol_version].string();
  if (stated && headers && headers->version != *stated) return mismatch("MCP-Protocol-Version");
  const std::string version(
      stated.value_or(headers && headers->version ? *headers->version : mcp::modern_version));
  if (version != mcp::modern_version) {
    return refuse(
        RpcError::unsupported_version, "Unsupported protocol version.",
        fmt::format(R"({{"supported":{},"requested":{}}})", supported_versions(), json::quote(version)));
  }
  if (!stated || !params["_meta"][mcp::keys::client_capabilities].is_object()) {
    return refuse(RpcError::invalid_params,
                  fmt::format("params._meta needs {}.",
                              stated ? mcp::keys::client_capabilities : mcp::keys::protocol_version));
  }
  if (headers && headers->method != method) return mismatch("Mcp-Method");
  const bool is_named = method == "tools/call" || method == "prompts/get" || method == "resources/read";
  if (headers && is_named &&
      decoded(headers->name) != params[method == "resources/read" ? "uri" : "name"].text())
    return mismatch("Mcp-Name");
  return std::nullopt;
}

std::string result_response(std::string_view id, bool is_modern,
                            std::initializer_list<std::string_view> members, std::string_view own_meta) {
  size_t size = 256 + id.size() + own_meta.size();
  for (const std::string_view piece : members) size += piece.size();
  std::string text;
  text.reserve(size);
  text.append(mcp::response_start).append(id).append(R"(,"result":{)");
  for (const std::string_view piece : members) text += piece;
  if (is_modern || !own_meta.empty()) {
    text.append(text.ends_with('{') ? "" : ",")
        .append(is_modern ? R"("resultType":"complete","_meta":{)" : R"("_meta":{)");
    if (is_modern) text.append("\"").append(mcp::keys::server_info).append("\":").append(mcp::server_info());
    if (!own_meta.empty()) text.append(is_modern ? "," : "").append(R"("deskhand":)").append(own_meta);
    text += '}';
  }
  text += "}}";
  return text;
}

int modern_status(int64_t code) {
  if (code == std::to_underlying(RpcError::missing_capability)) return 400;
  return code == std::to_underlying(RpcError::unknown_method) ? 404 : 200;
}

std::string own_offer(bool has_panels) {
  return fmt::format(R"("capabilities":{{"tools":{{"listChanged":true}}{}}},{})",
                     has_panels ? R"(,"resources":{})" : "", instructions);
}

std::string initialize_members(std::string_view wanted_version, std::string_view offer) {
  return fmt::format(R"("protocolVersion":"{}","serverInfo":{},{})",
                     is_legacy_version(wanted_version) ? wanted_version : mcp::legacy_versions[0],
                     mcp::server_info(), offer);
}

std::string discover_members(std::string_view offer) {
  return fmt::format(R"("supportedVersions":{},{},"ttlMs":0,"cacheScope":"private")", supported_versions(),
                     offer);
}

}  // namespace deskhand::transport
