#pragma once

#include "actors/access/credentials.hpp"
#include "transport/http/doorman.hpp"
#include "transport/mcp/server.hpp"
#include "transport/oauth/server.hpp"

namespace deskhand::transport {

/// Streamable HTTP at /mcp, and the OAuth that goes with it. A legacy session id is only a label: nothing is
/// kept for it, so clients may open any number and go on after a restart.
class McpSite : public Site {
 public:
  McpSite(Context& context, Network& network, McpServer& server, bool needs_token)
      : context_(context), server_(server), oauth_(context, network), needs_token_(needs_token) {}

  std::optional<HttpResponse> screen(HttpRequest& request) override;
  void handle(HttpRequest request, HttpReply reply) override;
  size_t max_body_bytes() const override;

 private:
  std::expected<Pass, HttpResponse> admit(const HttpRequest& request);

  Context& context_;
  McpServer& server_;
  oauth::Server oauth_;
  bool needs_token_;
  Doorman doorman_{context_, "http", Doorman::Reach::tunnel_too};
  LruMap<bool> ended_sessions_{4096};
};

}  // namespace deskhand::transport
