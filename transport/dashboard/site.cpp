#include "transport/dashboard/site.hpp"

#include "actors/access/admission.hpp"
#include "transport/dashboard/assets.hpp"
#include "transport/owner_api.hpp"

namespace deskhand::transport {
namespace {

constexpr std::string_view api_start = "/api/";
constexpr std::string_view challenge_path = "/api/challenge";
constexpr std::string_view sign_in_path = "/api/sign-in";
constexpr std::string_view events_path = "/api/events";
constexpr std::string_view metrics_path = "/metrics";
constexpr std::string_view advice =
    "Run `deskhand dashboard`, or send the content of dashboard-token in DESKHAND_HOME as x-dashboard-token.";
// The terminal writes style sheets of its own.
constexpr std::string_view page_headers =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'\r\n"
    "X-Frame-Options: DENY\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\nCross-Origin-Resource-Policy: same-origin\r\n";

HttpResponse as_metrics(const std::string& json) {
  const json::Document answer = json::Document::parse(json, json::Origin::own).value_or(json::Document());
  return {200, std::string(answer.root()["text"].text()), "", "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace

bool DashboardSite::is_owners(const HttpRequest& request) {
  const Context& context = gateway_.context();
  const std::string given = request.header("x-dashboard-token").value_or(bearer_token(request));
  return crypto::same_secret(given, context.policy->latest()->dashboard_token) ||
         context.admission->browsers.admits(given, request.port);
}

std::optional<HttpResponse> DashboardSite::screen(HttpRequest& request) {
  if (auto refusal = doorman_.check_origin(request)) return refusal;
  const bool is_get = request.method == "GET";
  request.is_anonymous = is_get ? request.path == challenge_path || dashboard_asset(request.path)
                                : request.method == "POST" && request.path == sign_in_path;
  if (request.is_anonymous) return std::nullopt;
  if (!is_owners(request)) return doorman_.turn_away(advice);
  if (is_get ? request.path == metrics_path : request.method == "POST" && request.path.starts_with(api_start))
    return std::nullopt;
  return http_error(404, "Nothing is here. Operations are at POST /api/NAME.");
}

HttpResponse DashboardSite::answer_anyone(const HttpRequest& request) {
  if (const auto asset = dashboard_asset(request.path))
    return {200, std::string(asset->bytes), std::string(page_headers), asset->type};
  Browsers& browsers = gateway_.context().admission->browsers;
  if (request.path == challenge_path) return {200, json::object_of("challenge", browsers.challenge())};
  const json::Document body = json::Document::parse(request.body).value_or(json::Document());
  const auto key = browsers.sign_in(body.root()["code"].text());
  if (!key) return doorman_.turn_away(key.error().message + " Run `deskhand dashboard` again.");
  return {200, json::object_of("id", key->id, "key", key->secret)};
}

void DashboardSite::handle(HttpRequest request, HttpReply reply) {
  if (request.is_anonymous) return reply.finish(answer_anyone(request));
  if (request.path == events_path)
    return events_.open(std::move(reply), gateway_.context().admission->browsers.signed_out());
  const bool is_metrics = request.path == metrics_path;
  call_as_owner(gateway_, "dashboard", is_metrics ? "metrics" : request.path.substr(api_start.size()),
                std::move(request.body),
                [is_metrics, finish = std::move(reply.finish)](bool succeeded, std::string json) {
                  finish(succeeded && is_metrics ? as_metrics(json)
                                                 : HttpResponse{succeeded ? 200 : 400, std::move(json)});
                });
}

}  // namespace deskhand::transport
