#pragma once

#include "actors/context.hpp"
#include "transport/http/site.hpp"

namespace deskhand::transport {

/// The checks that every site makes before it reads a body.
class Doorman {
 public:
  enum class Reach : bool { this_computer, tunnel_too };

  Doorman(Context& context, std::string way, Reach reach)
      : context_(context), way_(std::move(way)), reach_(reach) {}

  /// Keeps web pages out, those that rebind their name to this computer too. Fills in the request's origin.
  std::optional<HttpResponse> check_origin(HttpRequest& request) const;

  /// A failed sign-in is recorded, and past a rate gets 429. One that `starts_oauth` always gets its
  /// challenge, since anyone can cause failures.
  HttpResponse turn_away(std::string_view advice, std::string_view challenge = "Bearer",
                         bool starts_oauth = false);

 private:
  Context& context_;
  std::string way_;
  Reach reach_;
  Instant window_end_;
  int failures_ = 0;
};

/// From the Authorization header; empty if there is none.
std::string bearer_token(const HttpRequest& request);

}  // namespace deskhand::transport
