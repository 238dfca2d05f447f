#pragma once

#include "actors/context.hpp"
#include "base/net/http_client.hpp"

namespace deskhand::downstream {

/// The error of a request that an HTTP server did not run, having forgotten the session.
inline constexpr std::string_view session_ended = "SESSION_ENDED";
/// The server answered over HTTP, but not in MCP.
inline constexpr std::string_view not_mcp = "SERVER_REFUSED";

/// Carries messages to and from one server. Destroying it ends the server's process or session.
class Channel {
 public:
  /// Called on any thread.
  using Hear = std::function<void(ServerSpoke)>;

  virtual ~Channel() = default;
  /// `id` is 0 unless it is a request.
  virtual void send(int64_t id, std::string message, net::Headers headers) = 0;
  /// Hangs up on a request. Returns false if there is no such thing, so that only a message can cancel.
  virtual bool hang_up(int64_t /*id*/) { return false; }
  /// Opens the legacy stream of what the server says unasked.
  virtual void listen(const net::Headers& /*headers*/) {}
  virtual bool is_http() const = 0;
};

/// The secrets in `server` are filled in already.
Result<std::unique_ptr<Channel>> open_stdio(Context& context, const std::string& name,
                                            Settings::McpServer server, const Channel::Hear& hear);
Result<std::unique_ptr<Channel>> open_http(Settings::McpServer server, const Channel::Hear& hear);

/// A server's message. Malformed UTF-8 is repaired.
Result<json::Document> parse_message(const std::string& text);
std::unexpected<Error> reply_too_large();

}  // namespace deskhand::downstream
