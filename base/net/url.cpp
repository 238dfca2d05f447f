#include "base/net/url.hpp"

#include <boost/url.hpp>
#include <boost/url/src.hpp>

#include "base/text/strings.hpp"

namespace deskhand::net {

namespace urls = boost::urls;

std::optional<Url> Url::parse(std::string_view text) {
  const auto parsed = urls::parse_uri(text);
  if (!parsed || parsed->has_userinfo() || parsed->has_fragment()) return std::nullopt;
  Url url{text::ascii_lower(parsed->scheme()), text::ascii_lower(std::string(parsed->encoded_host())),
          parsed->port(), std::string(parsed->encoded_path()), std::string(parsed->encoded_query())};
  if (url.port == (url.scheme == "https" ? "443" : "80")) url.port.clear();
  return url;
}

std::string percent_decoded(std::string_view text) {
  const auto checked = urls::make_pct_string_view(text);
  return checked ? checked->decode() : std::string(text);
}

std::string encoded_path(std::string_view path) {
  return urls::encode(path, urls::unreserved_chars + '/');
}

std::string resolved_url(std::string_view base, std::string_view reference) {
  const auto from = urls::parse_uri(base);
  const auto to = urls::parse_uri_reference(reference);
  urls::url found;
  return from && to && urls::resolve(*from, *to, found) ? std::string(found.remove_fragment().buffer()) : "";
}

std::optional<Form> parse_form(std::string_view text) {
  const auto members = urls::parse_query(text);
  if (!members) return std::nullopt;
  urls::encoding_opts options;
  options.space_as_plus = true;
  Form form;
  for (const auto& member : *members) {
    if (!member.key.empty() && !form.emplace(member.key.decode(options), member.value.decode(options)).second)
      return std::nullopt;
  }
  return form;
}

std::string with_query(std::string url,
                       const std::vector<std::pair<std::string_view, std::string_view>>& members) {
  for (const auto& [name, value] : members) {
    if (value.empty()) continue;
    url.append(url.contains('?') ? "&" : "?").append(name).append("=");
    url += urls::encode(value, urls::unreserved_chars);
  }
  return url;
}

}  // namespace deskhand::net
