#pragma once

#include <stop_token>

#include "base/json/json.hpp"
#include "base/time.hpp"

namespace deskhand {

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

  std::string conversation() const { return credential + "/" + label; }
};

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
};

}  // namespace deskhand
