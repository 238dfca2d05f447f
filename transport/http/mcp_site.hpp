#pragma once

#include "transport/http/doorman.hpp"
#include "transport/mcp/server.hpp"

namespace deskhand::transport {

/// Streamable HTTP at /mcp. A legacy session id is only a label: nothing is kept for it, so clients may open
/// any number and go on after a restart.
class McpSite : public Site {
 public:
  McpSite(Context& context, McpServer& server, bool needs_token)
      : context_(context), server_(server), needs_token_(needs_token) {}

  std::optional<HttpResponse> screen(const HttpRequest& request) override;
  void handle(HttpRequest request, HttpReply reply) override;
  size_t max_body_bytes() const override;

 private:
  Context& context_;
  McpServer& server_;
  bool needs_token_;
  Doorman doorman_{context_, "http"};
  LruMap<bool> ended_sessions_{4096};
  /// The token last seen, and its name.
  std::pair<std::string, std::string> credential_;
};

}  // namespace deskhand::transport
