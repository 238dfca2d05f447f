#include "tools/files/replace.hpp"

#include <algorithm>

#include "base/text/secrets.hpp"
#include "base/text/strings.hpp"
#include "tools/files/lines.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t npos = std::string_view::npos;

std::string with_lf(std::string_view text) {
  return text::replace_all(text, "\r\n", "\n");
}

size_t line_at(std::string_view text, size_t offset) {
  return text::count_newlines(text.substr(0, offset)) + 1;
}

/// Copies a text while its view, in which CRLF may be LF, is being walked.
class Rewriter {
 public:
  Rewriter(std::string_view text, bool joins_crlf) : text_(text), joins_crlf_(joins_crlf) {
    result.reserve(text.size());
  }

  void keep(size_t view_bytes) { result += take(view_bytes); }

  void swap(size_t view_bytes, std::string_view fresh) {
    std::string_view old = take(view_bytes);
    while (!fresh.empty()) {
      const bool ends_line = fresh.contains('\n');
      const std::string_view line = text::take_until(fresh, '\n');
      result += line;
      if (!ends_line) break;
      const bool old_ends_line = old.contains('\n');
      const std::string_view old_line = text::take_until(old, '\n');
      const bool is_crlf = old_ends_line ? old_line.ends_with('\r') : is_crlf_here();
      result += joins_crlf_ && is_crlf ? "\r\n" : "\n";
    }
  }

  std::string result;

 private:
  std::string_view take(size_t view_bytes) {
    const size_t begin = at_;
    if (!joins_crlf_) at_ += view_bytes;
    for (; joins_crlf_ && view_bytes > 0; --view_bytes) at_ += text_.substr(at_).starts_with("\r\n") ? 2 : 1;
    return text_.substr(begin, at_ - begin);
  }

  /// The ending of the line that the cursor is in, or of the last line that has one.
  bool is_crlf_here() {
    if (line_end_ <= at_) line_end_ = text_.find('\n', at_);
    if (line_end_ == npos && last_end_ == 0) last_end_ = text_.rfind('\n');
    const size_t end = line_end_ == npos ? last_end_ : line_end_;
    return end != npos && end > 0 && text_[end - 1] == '\r';
  }

  std::string_view text_;
  bool joins_crlf_;
  size_t at_ = 0;
  size_t line_end_ = 0;
  size_t last_end_ = 0;
};

/// The replacement as it would have been written had the caller got the white space right.
std::optional<Replacement> with_real_space(std::string_view text, std::string_view old,
                                           std::string_view fresh) {
  const Lines lines = lines_of(text);
  const Lines quoted = lines_of(old);
  if (text::trim(old).empty()) return std::nullopt;
  auto places = places_of(lines, quoted, Tolerance::trailing_space);
  if (places.empty()) places = places_of(lines, quoted, Tolerance::indentation);
  if (places.size() != 1) return std::nullopt;
  const auto real = std::span(lines).subspan(places[0].line, quoted.size());
  Replacement corrected{{real.front().begin(), real.back().end()}};
  const Lines wanted = lines_of(fresh);
  // Lines that the caller meant to keep stay as they are.
  const auto same_start = static_cast<size_t>(std::ranges::mismatch(quoted, wanted).in1 - quoted.begin());
  const auto room = static_cast<long>(std::min(quoted.size(), wanted.size()) - same_start);
  const auto same_end = static_cast<size_t>(
      std::mismatch(quoted.rbegin(), quoted.rbegin() + room, wanted.rbegin()).first - quoted.rbegin());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const bool is_kept = i < same_start || i + same_end >= wanted.size();
    std::string_view kept = is_kept ? real[i < same_start ? i : i + quoted.size() - wanted.size()] : "";
    if (kept.ends_with('\n') && !wanted[i].ends_with('\n')) kept.remove_suffix(1);
    const auto line = is_kept ? std::string(kept) : places[0].shift.applied_to(wanted[i]);
    if (!line) return std::nullopt;
    corrected.new_text += *line;
  }
  if (!old.ends_with('\n') && corrected.old_text.ends_with('\n')) corrected.old_text.pop_back();
  return corrected;
}

Result<std::vector<size_t>> offsets_of(std::string_view text, std::string_view old, bool all) {
  std::vector<size_t> places;
  for (size_t at = 0; (at = text::find(text, old, at)) != npos && (all || places.size() < 2);
       at += all ? old.size() : 1) {
    places.push_back(at);
  }
  if (places.empty() && old.contains(text::mark_start)) {
    return fail(
        codes::secret_denied,
        "oldString holds a redaction mark, which is not in the file. Edit the text around the secret.");
  }
  if (places.empty()) return fail(codes::no_match, "oldString was not found.{}", closest_passage(text, old));
  if (!all && places.size() > 1) {
    return fail(
        codes::no_match,
        "oldString occurs more than once, at lines {} and {}. Add the lines around it, or pass replaceAll.",
        line_at(text, places[0]), line_at(text, places[1]));
  }
  return places;
}

}  // namespace

Result<Replaced> replace(std::string& text, const Replacement& replacement, size_t most_bytes) {
  if (replacement.old_text == replacement.new_text)
    return fail(codes::invalid, "oldString and newString are the same.");
  // A caller who spells out carriage returns that are really there means those bytes.
  const bool names_returns = replacement.old_text.contains('\r');
  const bool is_exact = names_returns && text::find(text, replacement.old_text) != npos;
  const bool joins_crlf = !is_exact && text::find(text, "\r\n") != npos;
  const std::string joined = joins_crlf ? with_lf(text) : "";
  const std::string_view view = joins_crlf ? joined : text;
  const std::string old = is_exact ? replacement.old_text : with_lf(replacement.old_text);
  const std::string fresh =
      joins_crlf || (names_returns && !is_exact) ? with_lf(replacement.new_text) : replacement.new_text;
  if (text::find(view, old) == npos) {
    if (const auto corrected = with_real_space(view, old, fresh))
      return Replaced{TRY(replace(text, *corrected, most_bytes)).places, true};
  }
  const std::vector<size_t> places = TRY(offsets_of(view, old, replacement.replace_all));
  if (places.size() * fresh.size() > most_bytes)
    return fail(codes::too_large, "The result would be over security.maxFileSizeBytes, {}.", most_bytes);

  const auto same_start = static_cast<size_t>(std::ranges::mismatch(old, fresh).in1 - old.begin());
  const auto room = static_cast<long>(std::min(old.size(), fresh.size()) - same_start);
  const auto same_end = static_cast<size_t>(
      std::mismatch(old.rbegin(), old.rbegin() + room, fresh.rbegin()).first - old.rbegin());
  Rewriter rewriter(text, joins_crlf);
  size_t done = 0;
  for (const size_t place : places) {
    rewriter.keep(place + same_start - done);
    rewriter.swap(old.size() - same_start - same_end,
                  std::string_view(fresh).substr(same_start, fresh.size() - same_start - same_end));
    done = place + old.size() - same_end;
  }
  rewriter.keep(view.size() - done);
  text = std::move(rewriter.result);
  return Replaced{std::ssize(places)};
}

std::string with_line_ends_of(std::string_view model, std::string content) {
  const size_t lines = text::count_newlines(model);
  const bool is_all_crlf = lines > 0 && model.contains('\r') && model.size() - with_lf(model).size() == lines;
  return is_all_crlf && !content.contains('\r') ? text::replace_all(content, "\n", "\r\n")
                                                : std::move(content);
}

}  // namespace deskhand::tools
