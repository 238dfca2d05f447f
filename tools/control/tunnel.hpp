#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools {

/// The MCP URL through the tunnel; empty if there is none now.
std::string public_url(const TunnelState& tunnel);

/// Asks the public URL, or the local one if there is none, whether it leads to this gateway. No secret is
/// sent. Returns the URL.
Task<std::string> test_connection(Call& call);

}  // namespace deskhand::tools
