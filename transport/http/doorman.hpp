#pragma once

#include "actors/context.hpp"
#include "transport/http/site.hpp"

namespace deskhand::transport {

/// The checks that every site makes before it reads a body.
class Doorman {
 public:
  Doorman(Context& context, std::string way) : context_(context), way_(std::move(way)) {}

  /// Keeps web pages out, those that rebind their name to this computer too.
  std::optional<HttpResponse> check_origin(const HttpRequest& request) const;

  /// Failures are recorded, and past a rate refused with 429. The right credential always gets in, since
  /// anyone can cause failures.
  std::optional<HttpResponse> check_credential(std::string_view given, std::string_view expected,
                                               std::string_view advice);

 private:
  Context& context_;
  std::string way_;
  Instant window_end_;
  int failures_ = 0;
};

}  // namespace deskhand::transport
