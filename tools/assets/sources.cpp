#include "tools/assets/sources.hpp"

#include <re2/re2.h>

#include "actors/road/fetch.hpp"
#include "actors/road/guards.hpp"
#include "base/net/proxy.hpp"
#include "base/net/url.hpp"
#include "base/text/strings.hpp"

namespace deskhand::tools::assets {
namespace {

constexpr int max_redirects = 3;

Result<> check_host(const Call& call, const std::string& address, Hosts hosts) {
  static const RE2 chatgpts(
      R"([\w.-]+\.oaiusercontent\.com|oaisdmntpr(north)?centralus\.blob\.core\.windows\.net)");
  const auto url = net::Url::parse(address);
  if (!url || (url->scheme != "http" && url->scheme != "https"))
    return fail(codes::invalid, "The URL must be a well-formed http or https one, with no login.");
  if (hosts == Hosts::chatgpts) {
    if (url->scheme == "https" && url->port.empty() && RE2::FullMatch(url->host, chatgpts)) return {};
    return fail(codes::host_denied,
                "{} is not where ChatGPT keeps attachments. Attach the file itself, not a preview or a "
                "sandbox: path.",
                url->authority());
  }
  const auto covers = [&](const std::string& pattern) {
    return net::host_matches(pattern, url->host,
                             !url->port.empty()       ? url->port
                             : url->scheme == "https" ? "443"
                                                      : "80");
  };
  const auto grants = [&](const Grant& grant) {
    return grant.kind == Grant::Kind::host && covers(grant.subject);
  };
  const Settings::Security& security = call.settings().security;
  if (security.mode != Mode::strict || std::ranges::any_of(security.allowed_hosts, covers) ||
      std::ranges::any_of(call.grants, grants))
    return {};
  return fail(codes::host_denied,
              "{} is not in security.allowedHosts. To ask the owner: approval_request with that host.",
              url->host);
}

}  // namespace

Task<std::string> download(Call& call, std::string url, Hosts hosts, size_t most_bytes) {
  url.erase(std::min(url.find('#'), url.size()));
  for (int redirects = 0; redirects <= max_redirects; ++redirects) {
    CO_TRY(check_host(call, url, hosts));
    auto answer = co_await fetch(
        call, {.method = "GET", .url = url, .headers = {{"User-Agent", "Deskhand"}}, .only_public = true},
        most_bytes);
    if (!answer)
      co_return fail(answer.error().code, "The picture was not fetched: {}.", answer.error().message);
    if (answer->status == 200) co_return std::move(answer->body);
    if (answer->status / 100 != 3 || !answer->headers.contains("location"))
      co_return fail(codes::io, "The picture was not fetched: the server answered {}.", answer->status);
    url = net::resolved_url(url, answer->headers["location"]);
  }
  co_return fail(codes::io, "The picture was not fetched: it is more than {} redirects away.", max_redirects);
}

Result<std::string> newest_download(Call& call, int64_t since_seconds,
                                    const std::vector<std::string>& endings) {
  const std::string folder = TRY(guarded<ReadablePath>(call, call.settings().assets.downloads));
  std::string newest;
  int64_t newest_ns = (epoch_ms() - (since_seconds * 1000)) * 1'000'000;
  for (const os::Entry& entry : os::list_folder(folder)) {
    const std::string name = text::ascii_lower(entry.name);
    const auto has = [&](const std::string& ending) {
      return name.ends_with((ending.starts_with('.') ? "" : ".") + text::ascii_lower(ending));
    };
    const auto info = os::inspect(os::join(folder, entry.name));
    if (!info || info->kind != os::Kind::file || info->modified_ns < newest_ns ||
        std::ranges::none_of(endings, has))
      continue;
    newest = entry.name;
    newest_ns = info->modified_ns;
  }
  if (newest.empty())
    return fail(codes::not_found, "{} has no picture from the last {} seconds.", folder, since_seconds);
  return guarded<ReadablePath>(call, os::join(folder, newest));
}

}  // namespace deskhand::tools::assets
