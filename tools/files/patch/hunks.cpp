#include "base/text/strings.hpp"
#include "tools/files/lines.hpp"
#include "tools/files/patch/patch.hpp"

namespace deskhand::tools {
namespace {

Lines old_lines_of(const Hunk& hunk) {
  Lines old;
  for (const Hunk::Line& line : hunk.lines) {
    if (line.sign != '+') old.push_back(line.text);
  }
  return old;
}

class Patcher {
 public:
  Patcher(std::string_view text, const std::vector<Hunk>& hunks)
      : text_(text), lines_(lines_of(text)), hunks_(hunks) {}

  Result<std::string> run(std::vector<std::string>& notes) {
    for (size_t i = 0; i < hunks_.size(); ++i) {
      const auto found = locate(i);
      if (!found) return fail(found.error().code, "hunk {}: {}", i + 1, found.error().message);
      found_.push_back(*found);
      if (found->tolerance >= Tolerance::trailing_space && notes.empty()) {
        notes.emplace_back(
            "Some context matched only after allowing for trailing whitespace or indentation.");
      }
      cursor_ = found->place.line + found->size;
      if (hunks_[i].line) drift_ = static_cast<long>(found->place.line) - static_cast<long>(*hunks_[i].line);
    }
    std::ranges::sort(found_, {}, [](const Found& found) {
      return std::tuple(found.place.line, found.size > 0, found.hunk);
    });
    size_t done = 0;
    for (const Found& found : found_) {
      if (found.place.line < done)
        return fail(codes::no_match, "hunk {} overlaps another. Join them into one.", found.hunk + 1);
      for (; done < found.place.line; ++done) add(lines_[done]);
      TRY(splice(found));
      done += found.size;
    }
    for (; done < lines_.size(); ++done) add(lines_[done]);
    return std::move(result_);
  }

 private:
  struct Found {
    size_t hunk;
    Place place;
    size_t size;
    Tolerance tolerance;
  };

  Result<size_t> after_anchors(const Hunk& hunk) const {
    size_t from = cursor_;
    for (const std::string& anchor : hunk.anchors) {
      const auto holds = [&](std::string_view line) { return line.contains(anchor); };
      const auto equals = [&](std::string_view line) { return text::trim(line) == anchor; };
      const auto rest = std::span(lines_).subspan(from);
      auto found = std::ranges::find_if(rest, equals);
      if (found == rest.end()) found = std::ranges::find_if(rest, holds);
      if (found != rest.end()) {
        from += static_cast<size_t>(found - rest.begin());
      } else if (std::ranges::none_of(lines_, holds)) {
        return fail(codes::no_match, "the line after its @@, \"{}\", was not found.", anchor);
      }
    }
    return from;
  }

  Result<Found> locate(size_t index) const {
    const Hunk& hunk = hunks_[index];
    const Lines old = old_lines_of(hunk);
    const size_t from = TRY(after_anchors(hunk));
    const auto hint = static_cast<size_t>(
        std::clamp<long>(static_cast<long>(hunk.line.value_or(0)) + drift_, 0, std::ssize(lines_)));
    if (old.empty()) {
      const size_t line =
          hunk.line
              ? hint
              : (hunk.anchors.empty() || hunk.is_at_end ? lines_.size() : std::min(from + 1, lines_.size()));
      return Found{index, {line}, 0, hunk.is_from_git ? Tolerance::none : Tolerance::line_ends};
    }
    const auto at_hint = std::span(lines_).subspan(hint, std::min(old.size(), lines_.size() - hint));
    for (const Tolerance tolerance : {Tolerance::none, Tolerance::line_ends}) {
      if (hunk.line && !places_of(at_hint, old, tolerance).empty())
        return Found{index, {hint}, old.size(), tolerance};
    }
    for (const Tolerance tolerance :
         {Tolerance::line_ends, Tolerance::trailing_space, Tolerance::indentation}) {
      std::vector<Place> places = places_of(lines_, old, tolerance);
      // Hunks come in order, unless that leaves nothing.
      const auto is_behind = [&](const Place& place) { return place.line < from; };
      if (!hunk.anchors.empty() || !std::ranges::all_of(places, is_behind)) std::erase_if(places, is_behind);
      if (places.empty()) continue;
      const Place place = TRY(choose(index, places, old, hint));
      const bool is_exact = std::ranges::equal(std::span(lines_).subspan(place.line, old.size()), old);
      return Found{index, place, old.size(), is_exact ? Tolerance::none : tolerance};
    }
    return fail(codes::no_match, "its old lines were not found.{}",
                closest_passage(text_, fmt::to_string(fmt::join(old, "")) + "\n"));
  }

  Result<Place> choose(size_t index, const std::vector<Place>& places, const Lines& old, size_t hint) const {
    const Hunk& hunk = hunks_[index];
    if (hunk.is_at_end) return places.back();
    if (hunk.line)
      return std::ranges::min(places, {}, [&](const Place& place) {
        return std::max(place.line, hint) - std::min(place.line, hint);
      });
    const auto is_twin = [&](const Hunk& other) { return old_lines_of(other) == old; };
    if (places.size() == 1 || !hunk.anchors.empty() ||
        std::ranges::count_if(std::span(hunks_).subspan(index), is_twin) == std::ssize(places))
      return places[0];
    return fail(codes::no_match,
                "its old lines occur more than once, at lines {} and {}. Add context, or name a line above "
                "it after @@.",
                places[0].line + 1, places[1].line + 1);
  }

  std::string_view ending_near(size_t line) const {
    const size_t ended = lines_.size() - (text_.empty() || text_.ends_with('\n') ? 0 : 1);
    return ended > 0 && lines_[std::min(line, ended - 1)].ends_with("\r\n") ? "\r\n" : "\n";
  }

  void add(std::string_view line) {
    if (!result_.empty() && !result_.ends_with('\n')) result_ += ending_near(lines_.size());
    result_ += line;
  }

  Result<> splice(const Found& found) {
    size_t at = found.place.line;
    bool states_end = false;
    for (const Hunk::Line& line : hunks_[found.hunk].lines) {
      states_end = states_end || !line.text.ends_with('\n');
      if (line.sign == ' ') add(lines_[at]);
      if (line.sign != '+') {
        ++at;
        continue;
      }
      auto text = found.place.shift.applied_to(line.text);
      if (!text)
        return fail(codes::no_match, "hunk {}: its indentation differs from the file's.", found.hunk + 1);
      if (found.tolerance != Tolerance::none && !text_.empty() && text->ends_with('\n')) {
        text->resize(text->size() - (text->ends_with("\r\n") ? 2 : 1));
        *text += ending_near(at > found.place.line ? at - 1 : at);
      }
      add(*text);
    }
    // A file without a final newline stays so, unless the patch says otherwise.
    if (at == lines_.size() && !states_end && !text_.empty() && !text_.ends_with('\n') &&
        result_.ends_with('\n')) {
      result_.resize(result_.size() - (result_.ends_with("\r\n") ? 2 : 1));
    }
    return {};
  }

  std::string_view text_;
  Lines lines_;
  const std::vector<Hunk>& hunks_;
  std::vector<Found> found_;
  size_t cursor_ = 0;
  long drift_ = 0;
  std::string result_;
};

}  // namespace

Result<std::string> apply_hunks(std::string_view text, const std::vector<Hunk>& hunks,
                                std::vector<std::string>& notes) {
  return Patcher(text, hunks).run(notes);
}

}  // namespace deskhand::tools
