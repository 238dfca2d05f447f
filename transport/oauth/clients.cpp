#include "transport/oauth/clients.hpp"

#include <re2/re2.h>

#include "base/crypto.hpp"
#include "base/net/url.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::transport::oauth {
namespace {

constexpr size_t max_name_bytes = 100;
constexpr size_t max_redirects = 10;
constexpr size_t max_redirect_bytes = 2000;

std::string signature(std::string_view claims, std::string_view key) {
  return crypto::base64url(crypto::digest({"oauth-client", claims}, key).substr(0, 16));
}

/// A scheme of an app's own is allowed, as editors use them.
bool can_receive_code(std::string_view uri) {
  static const RE2 browsers_own(
      "about|blob|data|file|filesystem|ftp|https?|javascript|vbscript|view-source|wss?");
  const auto url = net::Url::parse(uri);
  return url && (url->is_secure() || !RE2::FullMatch(url->scheme, browsers_own));
}

}  // namespace

void Client::describe(json::Fields& fields) {
  fields.required("n", name);
  fields.required("r", redirect_uris);
  fields.required("s", salt);
}

Result<Client> Client::from_registration(json::View request) {
  if (!request.is_object()) return fail("invalid_client_metadata", "The body must be a JSON object.");
  Client client{std::string(text::trim(text::head(request["client_name"].text(), max_name_bytes))),
                {},
                crypto::random_hex(4)};
  size_t bytes = 0;
  for (const json::View uri : request["redirect_uris"].items()) {
    if (!can_receive_code(uri.text())) {
      return fail("invalid_redirect_uri",
                  "A redirect URI must be https, http on loopback or an app's own scheme, with no login or "
                  "fragment.");
    }
    bytes += client.redirect_uris.emplace_back(uri.text()).size();
  }
  if (client.redirect_uris.empty() || client.redirect_uris.size() > max_redirects ||
      bytes > max_redirect_bytes)
    return fail("invalid_redirect_uri", "Give 1 to {} redirect_uris, of {} bytes in all.", max_redirects,
                max_redirect_bytes);
  return client;
}

std::string Client::id(std::string_view key) const {
  const std::string claims = crypto::base64url(json::to_text(*this));
  return claims + "." + signature(claims, key);
}

std::optional<Client> Client::from_id(std::string_view id, std::string_view key) {
  const std::string_view claims = text::take_until(id, '.');
  if (!crypto::same_secret(id, signature(claims, key))) return std::nullopt;
  auto client = json::from_text<Client>(crypto::from_base64url(claims).value_or(""));
  return client ? std::optional(std::move(*client)) : std::nullopt;
}

bool Client::takes_redirect(std::string_view uri) const {
  const auto given = net::Url::parse(uri);
  return given && std::ranges::any_of(redirect_uris, [&](const std::string& registered) {
           auto known = net::Url::parse(registered);
           if (!known || known->scheme != "http") return registered == uri;
           known->port = given->port;
           return known == given;
         });
}

std::string redirect_host(std::string_view uri) {
  const net::Url url = net::Url::parse(uri).value_or(net::Url());
  if (url.scheme == "https") return url.authority();
  return url.scheme == "http" ? url.host : fmt::format("the app for {}:", url.scheme);
}

}  // namespace deskhand::transport::oauth
