#include "base/text/wrapping.hpp"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>

#include "base/text/strings.hpp"

namespace deskhand::text {
namespace {

using Factory = icu::BreakIterator* (*)(const icu::Locale&, UErrorCode&);

/// Both suit either language: Japanese breaks between phrases, and "Mr." ends no sentence.
constexpr const char* by_phrases = "ja@lb=strict;lw=phrase";
constexpr const char* past_abbreviations = "en@ss=standard";

std::vector<std::string> pieces_of(std::string_view text, Factory make, const char* locale) {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::BreakIterator> breaks(make(icu::Locale(locale), status));
  if (!breaks) return {std::string(text)};
  const auto wide = icu::UnicodeString::fromUTF8(text);
  breaks->setText(wide);
  std::vector<std::string> pieces;
  for (int32_t start = 0, end = 0; (end = breaks->next()) != icu::BreakIterator::DONE; start = end)
    wide.tempSubStringBetween(start, end).toUTF8String(pieces.emplace_back());
  return pieces;
}

std::vector<std::string> fill_lines(const std::vector<std::string>& pieces, size_t most_columns) {
  std::vector<std::string> lines;
  std::string line;
  const auto end_line = [&] {
    if (!trim(line).empty()) lines.emplace_back(trim(line));
    line.clear();
  };
  for (const std::string& piece : pieces) {
    if (columns_of(line) + columns_of(trim(piece)) > most_columns) end_line();
    line += piece;
    if (piece.ends_with('\n')) end_line();
  }
  end_line();
  return lines;
}

}  // namespace

size_t columns_of(std::string_view text) {
  const auto wide = icu::UnicodeString::fromUTF8(text);
  size_t columns = 0;
  for (int32_t at = 0; at < wide.length(); at = wide.moveIndex32(at, 1)) {
    const int32_t width = u_getIntPropertyValue(wide.char32At(at), UCHAR_EAST_ASIAN_WIDTH);
    columns += width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
  }
  return columns;
}

std::vector<std::string> wrap(std::string_view text, size_t most_columns) {
  std::vector<std::string> pieces;
  size_t widest = 1;
  for (const std::string& word : pieces_of(text, icu::BreakIterator::createLineInstance, by_phrases)) {
    const bool is_too_long = columns_of(trim(word)) > most_columns;
    for (const std::string& piece :
         is_too_long ? pieces_of(word, icu::BreakIterator::createCharacterInstance, by_phrases)
                     : std::vector{word})
      widest = std::max(widest, columns_of(trim(pieces.emplace_back(piece))));
  }
  // The narrowest that takes no more lines leaves no stray word on the last.
  const size_t count = fill_lines(pieces, most_columns).size();
  while (most_columns > widest && fill_lines(pieces, most_columns - 1).size() == count) --most_columns;
  return fill_lines(pieces, most_columns);
}

std::vector<std::string> sentences_of(std::string_view text) {
  std::vector<std::string> sentences;
  for (const std::string& piece :
       pieces_of(text, icu::BreakIterator::createSentenceInstance, past_abbreviations)) {
    if (!trim(piece).empty()) sentences.emplace_back(trim(piece));
  }
  return sentences;
}

}  // namespace deskhand::text
