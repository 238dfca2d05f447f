#pragma once

#include <algorithm>
#include <array>
#include <stop_token>

#include "base/async/reply.hpp"
#include "base/json/json.hpp"
#include "base/time.hpp"
#include "config/limits.hpp"

namespace deskhand {

inline const std::shared_ptr<const Limits>& no_limits() {
  static const auto none = std::make_shared<const Limits>();
  return none;
}

/// Who calls, as the transport has established it.
struct Caller {
  /// "http", "stdio", "cli" or "dashboard".
  std::string way;
  /// Names the credential without revealing it. Approvals and idempotency keys bind to it.
  std::string credential;
  /// The client's own label, which proves nothing.
  std::string label;
  /// The owner calls owner operations, and everyone else calls tools.
  bool is_owner = false;
  std::shared_ptr<const Limits> limits = no_limits();

  std::string conversation() const { return credential + "/" + label; }
  bool owns(std::string_view some_conversation) const {
    return some_conversation.starts_with(credential + "/");
  }
  /// A job outside its folder would be a way out of it.
  bool may_see_job_of(std::string_view some_conversation) const {
    return !limits->folder || owns(some_conversation);
  }
};

/// What a downstream server may need of an MCP client. Its functions are empty if it takes no stream, and
/// safe on any thread.
struct Client {
  bool is_modern = false;
  /// Keeps `params` alive.
  json::Document message;
  json::View params;
  json::Document capabilities;
  /// Empty if it wants no logs.
  std::string log_level;
  std::function<void(std::string notification)> notify;
  std::function<void(std::string_view params)> progress;
  /// The reply is its whole response. For the legacy era only.
  std::function<void(std::string_view method, std::string_view params, Reply<json::Document>)> ask;
};

/// The unlisted tool that takes a client's request to a downstream server, with `server`, `method` and
/// `params`.
inline constexpr std::string_view relay_tool = "mcp_relay";

inline bool is_relayed(std::string_view method) {
  constexpr auto methods = std::to_array<std::string_view>(
      {"tools/list", "tools/call", "prompts/list", "prompts/get", "resources/list",
       "resources/templates/list", "resources/read", "completion/complete"});
  return std::ranges::count(methods, method) > 0;
}

struct Request {
  Caller caller;
  std::string tool;
  /// Keeps `arguments` alive.
  json::Document document;
  json::View arguments;
  Instant arrived = Clock::now();
  std::stop_source stop;
  /// Empty unless the client wants progress. Safe on any thread.
  std::function<void(std::string message)> progress;
  /// Filled in only for a tool that relays.
  Client client;
};

}  // namespace deskhand
