#pragma once

#include "actors/gateway.hpp"
#include "transport/http/doorman.hpp"

namespace deskhand::transport {

/// The owner's operations as POST /api/NAME, under a credential that no caller has. It travels in a header
/// because a cookie would also go to any server that a caller starts on another port.
class ApiSite : public Site {
 public:
  explicit ApiSite(Gateway& gateway) : gateway_(gateway) {}

  std::optional<HttpResponse> screen(const HttpRequest& request) override;
  void handle(HttpRequest request, HttpReply reply) override;
  size_t max_body_bytes() const override { return 1 << 20; }

 private:
  Gateway& gateway_;
  Doorman doorman_{gateway_.context(), "dashboard"};
};

}  // namespace deskhand::transport
