#pragma once

#include "actors/gateway.hpp"
#include "transport/dashboard/events.hpp"
#include "transport/http/doorman.hpp"

namespace deskhand::transport {

/// The dashboard's page, and the owner's operations as POST /api/NAME under a credential that no caller has.
/// That travels in a header, because a cookie would also go to any server that a caller starts on another
/// port.
class DashboardSite : public Site {
 public:
  DashboardSite(Gateway& gateway, Network& network)
      : gateway_(gateway), events_(*gateway.context().news, network) {}

  std::optional<HttpResponse> screen(HttpRequest& request) override;
  void handle(HttpRequest request, HttpReply reply) override;
  size_t max_body_bytes() const override { return 1 << 20; }

 private:
  bool is_owners(const HttpRequest& request);
  HttpResponse answer_anyone(const HttpRequest& request);

  Gateway& gateway_;
  EventStreams events_;
  Doorman doorman_{gateway_.context(), "dashboard", Doorman::Reach::this_computer};
};

}  // namespace deskhand::transport
