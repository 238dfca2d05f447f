#include "tools/search/line_finder.hpp"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>

#include "base/text/spellings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr int least_required_bytes = 3;

LineFinder::Hit line_around(std::string_view text, size_t at) {
  const void* before = memrchr(text.data(), '\n', at);
  const size_t begin = before == nullptr ? 0 : static_cast<const char*>(before) - text.data() + 1;
  const size_t end = std::min(text.find('\n', at), text.size());
  return {begin, end > begin && text[end - 1] == '\r' ? end - 1 : end, at};
}

/// Lower-case strings of which every match holds one; none if there are no such.
std::vector<std::string> required_strings(const std::string& pattern, const RE2::Options& options) {
  re2::FilteredRE2 filter(least_required_bytes);
  int id = 0;
  filter.Add(pattern, options, &id);
  std::vector<std::string> atoms;
  filter.Compile(&atoms);
  std::vector<int> unfiltered;
  filter.AllPotentials({}, &unfiltered);
  // The scanner folds the case of ASCII only.
  const bool is_usable = unfiltered.empty() && std::ranges::all_of(atoms, [](const std::string& atom) {
                           return text::is_ascii(atom);
                         });
  return is_usable ? atoms : std::vector<std::string>();
}

}  // namespace

Result<LineFinder> LineFinder::compile(const std::string& query, bool is_regex, bool ignore_case) {
  if (query.contains('\n'))
    return fail(codes::invalid, "The query holds a line break, but lines are searched one by one.");
  LineFinder finder;
  const std::set<std::string> spellings = text::spellings_of(query);
  if (!is_regex && !ignore_case && spellings.size() == 1) {
    finder.required_.emplace(std::vector{query}, text::Literals::Case::exact);
    finder.literal_size_ = query.size();
    return finder;
  }
  RE2::Options options;
  options.set_log_errors(false);
  options.set_case_sensitive(!ignore_case);
  options.set_never_nl(true);
  options.set_never_capture(true);
  std::vector<std::string> literals(spellings.size());
  std::ranges::transform(spellings, literals.begin(),
                         [](const std::string& text) { return RE2::QuoteMeta(text); });
  const std::string pattern = is_regex ? "(?m)" + query : fmt::to_string(fmt::join(literals, "|"));
  finder.pattern_ = std::make_shared<RE2>(pattern, options);
  if (!finder.pattern_->ok()) {
    return fail(
        codes::invalid,
        "The query is not a valid regex: {}. The syntax is RE2's, without lookaround or backreferences.",
        finder.pattern_->error());
  }
  if (const auto atoms = required_strings(pattern, options); !atoms.empty())
    finder.required_.emplace(atoms, text::Literals::Case::ignore_ascii);
  return finder;
}

std::optional<size_t> LineFinder::match_in(std::string_view text) const {
  re2::StringPiece match;
  if (!pattern_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, &match, 1))
    return std::nullopt;
  return match.data() - text.data();
}

void LineFinder::find(std::string_view text, size_t from, const Found& found) const {
  size_t next_line = from;
  const auto consider = [&](size_t at) {
    Hit hit = line_around(text, at);
    next_line = std::min(text.find('\n', hit.line_end), text.size()) + 1;
    if (literal_size_ > 0) return found(hit);
    const auto match = match_in(text.substr(hit.line_begin, hit.line_end - hit.line_begin));
    hit.match_begin = hit.line_begin + match.value_or(0);
    return !match || found(hit);
  };
  if (required_) {
    required_->scan(text.substr(from), [&](size_t, size_t end) {
      const size_t at = from + end - std::max<size_t>(literal_size_, 1);
      return at < next_line || consider(at);
    });
    return;
  }
  // RE2's $ does not match before CRLF, so such text goes line by line.
  const bool has_returns = text.contains('\r');
  while (next_line < text.size()) {
    const size_t skipped = has_returns ? 0 : match_in(text.substr(next_line)).value_or(npos);
    if (skipped == npos || (next_line + skipped == text.size() && text.ends_with('\n')) ||
        !consider(next_line + skipped))
      return;
  }
}

}  // namespace deskhand::tools
