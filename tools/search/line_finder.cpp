#include "tools/search/line_finder.hpp"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/text/spellings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr int least_required_bytes = 3;
constexpr size_t most_weighed_strings = 64;

LineFinder::Hit line_around(std::string_view text, size_t at) {
  const void* before = memrchr(text.data(), '\n', at);
  const size_t begin = before == nullptr ? 0 : static_cast<const char*>(before) - text.data() + 1;
  const size_t end = std::min(text.find('\n', at), text.size());
  return {begin, end > begin && text[end - 1] == '\r' ? end - 1 : end, at};
}

/// Lower-case strings of which every match holds one; none if there are no such.
std::vector<std::string> strings_required_by(const std::string& pattern, const RE2::Options& options) {
  re2::FilteredRE2 filter(least_required_bytes);
  int id = 0;
  filter.Add(pattern, options, &id);
  std::vector<std::string> atoms;
  filter.Compile(&atoms);
  // Those that are not needed go, the least telling first. The scanner folds the case of ASCII only.
  const auto worth = [&](int atom) { return text::is_ascii(atoms[atom]) ? atoms[atom].size() : 0; };
  const auto can_match_with = [&](const std::vector<int>& present) {
    std::vector<int> matches;
    filter.AllPotentials(present, &matches);
    return !matches.empty();
  };
  if (can_match_with({})) return {};
  std::vector<int> order(atoms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, worth);
  std::vector<int> dropped;
  std::vector<std::string> required;
  for (const int atom : order) {
    dropped.push_back(atom);
    if (atoms.size() <= most_weighed_strings && !can_match_with(dropped)) continue;
    dropped.pop_back();
    if (worth(atom) == 0) return {};
    required.push_back(atoms[atom]);
  }
  return required;
}

}  // namespace

Result<LineFinder> LineFinder::compile(const std::string& query, bool is_regex, bool ignore_case) {
  if (query.contains('\n'))
    return fail(codes::invalid, "The query holds a line break, but lines are searched one by one.");
  LineFinder finder;
  const std::set<std::string> spellings = text::spellings_of(query);
  if (!is_regex && !ignore_case && spellings.size() == 1) {
    finder.strings_ = {query};
    finder.required_.emplace(finder.strings_, text::Literals::Case::exact);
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
  finder.strings_ = strings_required_by(pattern, options);
  if (finder.strings_.empty()) return finder;
  std::vector<std::string> signs = finder.strings_;
  signs.insert(signs.end(), text::fold_to_ascii.begin(), text::fold_to_ascii.end());
  finder.required_.emplace(signs, text::Literals::Case::ignore_ascii);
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
