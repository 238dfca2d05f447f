#include "actors/road/paging.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand {

std::string Paging::apply(const Call& call, std::string text, size_t most_bytes) const {
  // First, or a query could spell out a secret.
  text = call.redactor()->apply(std::move(text));
  if (!query.empty()) {
    const RE2 wanted("(?i)" + RE2::QuoteMeta(query));
    std::string kept;
    for (const std::string_view line : text::split(text, '\n')) {
      if (RE2::PartialMatch({line.data(), line.size()}, wanted)) kept.append(line).push_back('\n');
    }
    if (kept.empty()) return fmt::format("[No line has {}.]", json::quote(query));
    text = std::move(kept);
  }
  const size_t begin = text::character_start(text, std::min(static_cast<size_t>(offset), text.size()));
  std::string_view part = text::head(std::string_view(text).substr(begin),
                                     std::min<size_t>(most_bytes, call.settings().security.max_output_bytes));
  if (begin + part.size() == text.size()) return std::string(part);
  if (const size_t end = part.rfind('\n'); end != std::string_view::npos && end > part.size() / 2)
    part = part.substr(0, end + 1);
  const size_t next = begin + part.size();
  return fmt::format("{}{}[{} more bytes. Go on with offset {}, or give a query.]", part,
                     part.ends_with('\n') ? "" : "\n", text.size() - next, next);
}

}  // namespace deskhand
