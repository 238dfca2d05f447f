#pragma once

#include "actors/context.hpp"
#include "transport/http/site.hpp"

namespace deskhand::transport::oauth {

/// The authorization server: discovery, registration, the consent page and tokens. Its issuer is the origin
/// that a request came to. Called on the network thread.
class Server {
 public:
  Server(Context& context, Network& network) : context_(context), network_(network) {}

  static bool serves(std::string_view path);
  void handle(const HttpRequest& request, const HttpReply& reply);

  /// The value of WWW-Authenticate for a request to an MCP endpoint.
  static std::string challenge(const HttpRequest& request, bool had_token);

 private:
  struct Waiter;

  HttpResponse describe_resource(const HttpRequest& request) const;
  HttpResponse register_client(const HttpRequest& request) const;
  HttpResponse authorize(const HttpRequest& request) const;
  void await_consent(const HttpRequest& request, const HttpReply& reply);
  void give_tokens(const HttpRequest& request, const HttpReply& reply) const;

  Context& context_;
  Network& network_;
  /// By ticket, so that there are no more of them than sign-ins.
  LruMap<std::shared_ptr<Waiter>> waiters_{256};
};

}  // namespace deskhand::transport::oauth
