#pragma once

#include <stop_token>

#include "transport/network.hpp"

namespace deskhand::transport {

/// The way to answer one line. Its functions are safe on any thread.
struct LineReply {
  /// Names the connection.
  std::string connection;
  /// A line that may be dropped if the client is not reading.
  std::function<void(std::string)> notify;
  /// Called exactly once; an empty line sends nothing.
  std::function<void(std::string)> finish;
  /// Stops when the client has no more to say.
  std::stop_token gone;
};

using LineHandler = std::function<void(std::string line, LineReply reply)>;

/// Serves a message a line on a Unix socket. A client that has finished sending still gets its answers.
Result<> serve_lines(Network& network, const std::string& path, LineHandler handler);

}  // namespace deskhand::transport
