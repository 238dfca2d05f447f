#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

/// The risk that the owner gives this request, and the name under which it can be granted.
Result<Assessment> assess_relay(const Call& call, const std::string& server, std::string_view method,
                                std::string_view tool);

/// `direct` is for a client that sees the server's tools as they are, and has none of Deskhand's for it.
enum class Way : bool { wrapped, direct };

struct Relaying {
  std::string server;
  std::string method;
  json::Document params;
  std::string handle;
  Way way = Way::wrapped;
};

/// The server's answer in the client's era, redacted.
Task<Output> relay(Call& call, Relaying order);

}  // namespace deskhand::tools
