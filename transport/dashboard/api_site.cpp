#include "transport/dashboard/api_site.hpp"

#include "transport/owner_api.hpp"

namespace deskhand::transport {
namespace {

constexpr std::string_view api_start = "/api/";

}  // namespace

std::optional<HttpResponse> ApiSite::screen(const HttpRequest& request) {
  if (auto refusal = doorman_.check_origin(request)) return refusal;
  if (auto refusal = doorman_.check_credential(
          request.header("x-dashboard-token").value_or(""),
          gateway_.context().policy->latest()->dashboard_token,
          "Send the content of dashboard-token in DESKHAND_HOME as x-dashboard-token.")) {
    return refusal;
  }
  if (request.method == "POST" && request.path.starts_with(api_start)) return std::nullopt;
  return http_error(404, "Nothing is here. Operations are at POST /api/NAME.");
}

void ApiSite::handle(HttpRequest request, HttpReply reply) {
  call_as_owner(gateway_, "dashboard", request.path.substr(api_start.size()), std::move(request.body),
                [finish = std::move(reply.finish)](bool succeeded, std::string json) {
                  finish({succeeded ? 200 : 400, std::move(json)});
                });
}

}  // namespace deskhand::transport
