#pragma once

#include "base/mcp/messages.hpp"
#include "transport/mcp/server.hpp"

/// What the two eras put around a request and a result.
namespace deskhand::transport {

bool is_legacy_version(std::string_view version);
bool is_modern(json::View params, const std::optional<McpHeaders>& headers);

/// The refusal of a modern request whose version, `_meta` or headers are wrong.
std::optional<McpResponse> check_modern(const std::string& id, std::string_view method, json::View params,
                                        const std::optional<McpHeaders>& headers);

/// `members` are pieces of the result object's inside, joined as they are. `own_meta` goes in
/// `_meta.deskhand`.
std::string result_response(std::string_view id, bool is_modern,
                            std::initializer_list<std::string_view> members, std::string_view own_meta = {});

/// The HTTP status of a modern error.
int modern_status(int64_t code);

/// Deskhand's capabilities and instructions, as members.
std::string own_offer(bool has_panels);
std::string initialize_members(std::string_view wanted_version, std::string_view offer);
std::string discover_members(std::string_view offer);

}  // namespace deskhand::transport
