#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace deskhand::net {

/// An absolute URL without a login or a fragment. Its scheme and host are in lower case.
struct Url {
  std::string scheme;
  std::string host;
  /// Empty if it is the scheme's usual one.
  std::string port;
  /// Both as written.
  std::string path;
  std::string query;

  static std::optional<Url> parse(std::string_view text);

  bool operator==(const Url&) const = default;
  std::string authority() const { return port.empty() ? host : host + ":" + port; }
  std::string origin() const { return scheme + "://" + authority(); }
  bool is_loopback() const { return host == "127.0.0.1" || host == "localhost" || host == "[::1]"; }
  /// Whether nobody on the way can read what is sent to it.
  bool is_secure() const {
    return (scheme == "https" && !host.empty()) || (scheme == "http" && is_loopback());
  }
};

std::string percent_decoded(std::string_view text);
/// A path as it stands in a URL.
std::string encoded_path(std::string_view path);
/// `reference`, such as a redirect's, as seen from `base`; empty if either is malformed.
std::string resolved_url(std::string_view base, std::string_view reference);

using Form = std::map<std::string, std::string, std::less<>>;

/// A query or a form's body. Nothing if it is malformed, or repeats a name.
std::optional<Form> parse_form(std::string_view text);

/// `url` with these added to its query, but for those that are empty.
std::string with_query(std::string url,
                       const std::vector<std::pair<std::string_view, std::string_view>>& members);

}  // namespace deskhand::net
