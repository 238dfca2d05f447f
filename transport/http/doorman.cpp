#include "transport/http/doorman.hpp"

#include "base/crypto.hpp"
#include "base/text/strings.hpp"

namespace deskhand::transport {
namespace {

constexpr int failures_per_window = 20;
constexpr Millis window{60'000};

bool is_here(std::string_view authority, uint16_t port) {
  const std::string host = text::ascii_lower(text::take_until(authority, ':'));
  return (host == "127.0.0.1" || host == "localhost") && authority == fmt::format_int(port).c_str();
}

}  // namespace

std::optional<HttpResponse> Doorman::check_origin(const HttpRequest& request) const {
  if (!is_here(request.header("host").value_or(""), request.port)) {
    return http_error(403,
                      fmt::format("The Host header must be 127.0.0.1:{0} or localhost:{0}.", request.port));
  }
  const auto origin = request.header("origin");
  constexpr std::string_view scheme = "http://";
  if (origin && (context_.workspace || !origin->starts_with(scheme) ||
                 !is_here(origin->substr(scheme.size()), request.port))) {
    return http_error(403, "Requests from a web page of another Origin are refused.");
  }
  return std::nullopt;
}

std::optional<HttpResponse> Doorman::check_credential(std::string_view given, std::string_view expected,
                                                      std::string_view advice) {
  if (crypto::same_secret(given, expected)) return std::nullopt;
  if (Clock::now() >= window_end_) {
    window_end_ = Clock::now() + window;
    failures_ = 0;
  }
  if (failures_ == failures_per_window)
    return http_error(429, fmt::format("Too many failed sign-ins. {}", advice), "Retry-After: 60\r\n");
  ++failures_;
  const storage::AuditEntry entry{.time = iso_time(epoch_ms()),
                                  .tool = "sign-in",
                                  .caller = way_,
                                  .decision = storage::Decision::refused,
                                  .outcome = storage::Outcome::refused,
                                  .input = {"{}"}};
  context_.post.send(Write{{{storage::Table::audit, {}, json::to_text(entry)}}});
  return http_error(401, fmt::format("The token is missing or wrong. {}", advice),
                    "WWW-Authenticate: Bearer\r\n");
}

}  // namespace deskhand::transport
