#include "tools/browser/address.hpp"

#include <re2/re2.h>

#include "actors/road/guards.hpp"
#include "base/net/proxy.hpp"
#include "base/net/url.hpp"
#include "base/text/strings.hpp"

namespace deskhand::tools::browser {
namespace {

constexpr Millis time_to_load{15'000};

Result<> check_host(const Call& call, const net::Url& url) {
  const std::string port = !url.port.empty() ? url.port : url.scheme == "https" ? "443" : "80";
  const Settings::Security& security = call.settings().security;
  if (const auto dashboard = net::Url::parse(call.context.presence.dashboard_url);
      dashboard && port == dashboard->port)
    return fail(codes::host_denied, "Port {} is that of the owner's dashboard, and no caller may open it.",
                port);
  const auto covers = [&](const std::string& pattern) { return net::host_matches(pattern, url.host, port); };
  if (security.mode != Mode::strict || url.is_loopback() || url.host.ends_with(".localhost") ||
      std::ranges::any_of(security.allowed_hosts, covers))
    return {};
  return fail(
      codes::host_denied,
      "{} is not in security.allowedHosts. The browser takes no grants, so ask the owner to add it there.",
      url.host);
}

}  // namespace

Result<std::string> checked_url(Call& call, const std::string& given) {
  static const RE2 file(R"((?is)file://(?:localhost)?(/[^?#]*)(.*))");
  static const RE2 web(R"((?is)(https?://)(?:[^/?#\\]*@)?([^/?#\\]+).*)");
  static const RE2 bare_host(R"((?s)([\w.-]+|\[[\da-f:]+\])(:\d+)?([/?#].*)?)");
  static const RE2 local_host(R"((?s)(localhost|[\d.]+|\[.*\]|[\w.-]+:\d+)([:/?#].*)?)");
  std::string path, rest, scheme, authority;
  const bool is_path = given.starts_with('/') || given.starts_with('~');
  if (is_path || RE2::FullMatch(given, file, &path, &rest)) {
    const std::string real = TRY(guarded<ReadablePath>(call, is_path ? given : net::percent_decoded(path)));
    if (!os::inspect(real)) return fail(codes::not_found, "There is no file {}.", real);
    return "file://" + net::encoded_path(real) + rest;
  }
  if (given == "about:blank" || given.starts_with("data:")) return given;
  std::string url = !RE2::FullMatch(given, bare_host)
                        ? given
                        : (RE2::FullMatch(given, local_host) ? "http://" : "https://") + given;
  if (!RE2::FullMatch(url, web, &scheme, &authority))
    return fail(codes::invalid, "The browser opens only http, https, file and data URLs.");
  // This only explains early what the sandbox and the browser would refuse.
  if (const auto origin = net::Url::parse(scheme + authority)) TRY(check_host(call, *origin));
  return url;
}

Task<> navigate(Page& page, std::string url) {
  const auto response = co_await page.send("Page.navigate", json::object_of("url", url));
  if (!response && response.error().code != codes::dialog) co_return std::unexpected(response.error());
  CO_TRY(co_await page.settle(time_to_load));
  if (!response || result_of(*response)["isDownload"].boolean() == true) co_return {};
  const std::string_view problem = result_of(*response)["errorText"].text();
  if (problem.empty() || problem == "net::ERR_HTTP_RESPONSE_CODE_FAILURE") co_return {};
  if (problem == "net::ERR_FILE_NOT_FOUND")
    co_return fail(codes::not_ready,
                   "That file is newer than the browser's sandbox. Call browser_close, and open it again.");
  co_return fail(codes::browser, "The page did not open: {}.", problem);
}

}  // namespace deskhand::tools::browser
