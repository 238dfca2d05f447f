#include "tools/files/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <unordered_map>

#include "base/text/strings.hpp"

namespace deskhand::tools {
namespace {

std::string_view essence(std::string_view line, Tolerance tolerance) {
  switch (tolerance) {
    case Tolerance::none:
      return line;
    case Tolerance::line_ends:
      return line.substr(0, line.find_last_not_of("\r\n") + 1);
    case Tolerance::trailing_space:
      return line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
    case Tolerance::indentation:
      break;
  }
  return text::trim(line);
}

std::string_view indentation_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

std::optional<Shift> uniform_shift(std::span<const std::string_view> lines,
                                   std::span<const std::string_view> quoted) {
  std::optional<Shift> shift;
  for (size_t i = 0; i < quoted.size(); ++i) {
    if (text::trim(quoted[i]).empty()) continue;
    Shift here{indentation_of(quoted[i]), indentation_of(lines[i])};
    while (!here.quoted.empty() && here.real.ends_with(here.quoted.back())) {
      here.quoted.remove_suffix(1);
      here.real.remove_suffix(1);
    }
    if (shift && (shift->quoted != here.quoted || shift->real != here.real)) return std::nullopt;
    shift = here;
  }
  // Tabs for spaces is no shift: deeper lines would come out mixed.
  return shift && (shift->quoted.empty() || shift->real.empty()) ? shift : std::nullopt;
}

/// From 0 to 1: the share of letter pairs that two lines have in common.
class Likeness {
 public:
  explicit Likeness(std::string_view wanted) : size_(wanted.size()) {
    for (size_t i = 1; i < wanted.size(); ++i) pairs_.set(pair_at(wanted, i));
  }

  double of(std::string_view line) const {
    size_t shared = 0;
    for (size_t i = 1; i < line.size(); ++i) shared += pairs_[pair_at(line, i)] ? 1 : 0;
    return 2.0 * static_cast<double>(std::min(shared, size_)) / static_cast<double>(line.size() + size_ + 1);
  }

 private:
  static size_t pair_at(std::string_view text, size_t i) {
    return (static_cast<size_t>(static_cast<unsigned char>(text[i - 1])) << 8) |
           static_cast<unsigned char>(text[i]);
  }
  std::bitset<1 << 16> pairs_;
  size_t size_;
};

}  // namespace

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::optional<std::string> Shift::applied_to(std::string_view line) const {
  if (text::trim(line).empty()) return std::string(line);
  if (!line.starts_with(quoted)) return std::nullopt;
  return std::string(real).append(line.substr(quoted.size()));
}

std::vector<Place> places_of(std::span<const std::string_view> lines,
                             std::span<const std::string_view> quoted, Tolerance tolerance) {
  constexpr size_t most_shifted_places = 64;
  // Knuth, Morris and Pratt, over lines.
  Lines wanted(quoted.size());
  std::ranges::transform(quoted, wanted.begin(),
                         [&](std::string_view line) { return essence(line, tolerance); });
  std::vector<size_t> fallback(wanted.size());
  const auto extended = [&](size_t matched, std::string_view line) {
    while (matched > 0 && (matched == wanted.size() || wanted[matched] != line))
      matched = fallback[matched - 1];
    return wanted[matched] == line ? matched + 1 : 0;
  };
  for (size_t i = 1; i < wanted.size(); ++i) fallback[i] = extended(fallback[i - 1], wanted[i]);
  std::vector<Place> places;
  size_t shifted = 0;
  for (size_t i = 0, matched = 0; i < lines.size(); ++i) {
    matched = extended(matched, essence(lines[i], tolerance));
    if (matched < wanted.size()) continue;
    if (tolerance == Tolerance::indentation && ++shifted > most_shifted_places) return {};
    const size_t first = i + 1 - matched;
    const auto shift =
        tolerance == Tolerance::indentation ? uniform_shift(lines.subspan(first), quoted) : Shift{};
    if (shift) places.push_back({first, *shift});
  }
  return places;
}

/// Each line votes for the start that would put it where `wanted` has it.
std::string closest_passage(std::string_view text, std::string_view wanted) {
  constexpr size_t most_lines = 12;
  constexpr size_t most_line_bytes = 1000;
  const auto lines = text::split(text, '\n');
  const auto wanted_lines = text::split(wanted, '\n');
  const auto longest = std::ranges::max_element(
      wanted_lines, {}, [](std::string_view line) { return text::trim(line).size(); });
  const Likeness likeness(text::trim(*longest));
  std::unordered_map<std::string_view, size_t> places;
  for (size_t i = 0; i < wanted_lines.size(); ++i) places.emplace(text::trim(wanted_lines[i]), i);
  std::vector<double> votes(lines.size() + 1);
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = text::trim(lines[i]);
    if (const auto same = places.find(line); same != places.end() && line.size() > 2)
      votes[i - std::min(i, same->second)] += 1;
    votes[i - std::min(i, static_cast<size_t>(longest - wanted_lines.begin()))] += likeness.of(line);
  }
  const auto first = static_cast<size_t>(std::ranges::max_element(votes) - votes.begin());
  if (votes[first] < 0.4) return " Read the file again and copy the text exactly.";
  std::string shown = fmt::format(" The closest passage is at line {}:", first + 1);
  for (size_t i = first; i < std::min({lines.size(), first + wanted_lines.size(), first + most_lines}); ++i) {
    // A line is shown whole or not at all, so that no secret is cut past recognition.
    shown += fmt::format("\n{}\t{}", i + 1, lines[i].size() > most_line_bytes ? "(a long line)" : lines[i]);
  }
  return shown;
}

}  // namespace deskhand::tools
