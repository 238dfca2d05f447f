#include "transport/http/doorman.hpp"

#include "base/text/strings.hpp"

namespace deskhand::transport {
namespace {

constexpr int failures_per_window = 20;
constexpr Millis window{60'000};

bool is_here(std::string_view authority, uint16_t port) {
  const std::string_view host = text::take_until(authority, ':');
  return (host == "127.0.0.1" || host == "localhost") && authority == fmt::format_int(port).c_str();
}

bool is_host_of(std::string_view origin, std::string_view host) {
  if (host.ends_with(":443")) host.remove_suffix(4);
  return !origin.empty() && origin.substr(origin.find("//") + 2) == host;
}

}  // namespace

std::optional<HttpResponse> Doorman::check_origin(HttpRequest& request) const {
  const std::string host = text::ascii_lower(request.header("host").value_or(""));
  const auto forwarded_host = request.header("x-forwarded-host");
  const bool is_local = is_here(host, request.port);
  if (reach_ == Reach::this_computer) {
    if (forwarded_host || request.header("x-forwarded-for") || request.header("forwarded"))
      return http_error(403, "The dashboard is not served through a tunnel or proxy.");
  } else if (!is_local || forwarded_host) {
    const auto tunnel = context_.tunnel.load();
    request.is_public = is_host_of(tunnel->origin, is_local ? text::ascii_lower(*forwarded_host) : host);
    if (request.is_public) request.origin = tunnel->origin;
  }
  if (!request.is_public && !is_local) {
    return http_error(403,
                      fmt::format("The Host header must be 127.0.0.1:{0} or localhost:{0}{1}.", request.port,
                                  reach_ == Reach::tunnel_too ? ", or that of the public URL" : ""));
  }
  if (!request.is_public) request.origin = "http://" + host;
  const auto page = request.header("origin");
  if (!page) return std::nullopt;
  constexpr std::string_view scheme = "http://";
  const bool is_own = request.is_public
                          ? *page == request.origin
                          : page->starts_with(scheme) &&
                                is_here(text::ascii_lower(page->substr(scheme.size())), request.port);
  if (is_own && !context_.workspace) return std::nullopt;
  return http_error(403, "Requests from a web page of another Origin are refused.");
}

HttpResponse Doorman::turn_away(std::string_view advice, std::string_view challenge, bool starts_oauth) {
  if (Clock::now() >= window_end_) {
    window_end_ = Clock::now() + window;
    failures_ = 0;
  }
  if (failures_ < failures_per_window) {
    ++failures_;
    const storage::AuditEntry entry{.time = iso_time(epoch_ms()),
                                    .tool = "sign-in",
                                    .caller = way_,
                                    .decision = storage::Decision::refused,
                                    .outcome = storage::Outcome::refused,
                                    .input = {"{}"}};
    context_.post.send(Write{{{storage::Table::audit, {}, json::to_text(entry)}}});
  } else if (!starts_oauth) {
    return http_error(429, fmt::format("Too many failed sign-ins. {}", advice), "Retry-After: 60\r\n");
  }
  return http_error(401, fmt::format("The token is missing or wrong. {}", advice),
                    fmt::format("WWW-Authenticate: {}\r\n", challenge));
}

std::string bearer_token(const HttpRequest& request) {
  constexpr std::string_view scheme = "bearer ";
  const std::string header = request.header("authorization").value_or("");
  return text::ascii_lower(header).starts_with(scheme) ? std::string(text::trim(header.substr(scheme.size())))
                                                       : "";
}

}  // namespace deskhand::transport
