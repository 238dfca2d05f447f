#include "base/text/utf8.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <cstring>

namespace deskhand::text {
namespace {

size_t ascii_prefix(std::string_view text) {
  size_t at = 0;
  for (std::array<uint64_t, 4> words{}; at + sizeof words <= text.size(); at += sizeof words) {
    std::memcpy(words.data(), text.data() + at, sizeof words);
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U) != 0) break;
  }
  while (at < text.size() && U8_IS_SINGLE(text[at])) ++at;
  return at;
}

/// Removes the first character of `text`; negative if it is malformed.
UChar32 take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  size_t size = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, size, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
  text.remove_prefix(size);
  return character;
}

/// Copies `text`, with `spell(character)` in place of each character that is not `acceptable`.
std::string rewrite(std::string_view text, auto acceptable, auto spell) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const char* begin = text.data();
    const UChar32 character = take_character(text);
    if (character < 0) {
      result += "\uFFFD";
    } else if (acceptable(character)) {
      result.append(begin, text.begin());
    } else {
      result += spell(character);
    }
  }
  return result;
}

std::string code_point(UChar32 character) {
  return fmt::format("<U+{:04X}>", character);
}

}  // namespace

bool is_ascii(std::string_view text) {
  return ascii_prefix(text) == text.size();
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (U8_IS_SINGLE(text[0])) {
      text.remove_prefix(ascii_prefix(text));
    } else if (take_character(text) < 0) {
      return false;
    }
  }
  return true;
}

std::string repair_utf8(std::string_view text) {
  return rewrite(text, [](UChar32) { return true; }, code_point);
}

size_t character_start(std::string_view text, size_t at) {
  if (at >= text.size()) return text.size();
  for (int steps = 0; steps < 3 && at > 0 && U8_IS_TRAIL(text[at]); ++steps) --at;
  return at;
}

std::string_view head(std::string_view text, size_t bytes) {
  return text.substr(0, character_start(text, bytes));
}

std::string_view tail(std::string_view text, size_t bytes) {
  text.remove_prefix(text.size() - std::min(bytes, text.size()));
  for (int steps = 0; steps < 3 && !text.empty() && U8_IS_TRAIL(text[0]); ++steps) text.remove_prefix(1);
  return text;
}

std::string_view whole_characters(std::string_view text) {
  if (text.empty()) return text;
  const size_t last = character_start(text, text.size() - 1);
  const size_t needed = 1 + U8_COUNT_TRAIL_BYTES(text[last]);
  return last + needed > text.size() ? text.substr(0, last) : text;
}

std::string abridge(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  const std::string_view kept = head(text, bytes);
  return fmt::format("{}[… {} more bytes cut]", kept, text.size() - kept.size());
}

std::string make_visible(std::string_view text) {
  constexpr uint32_t unseen = U_GC_CC_MASK | U_GC_CF_MASK | U_GC_Z_MASK;
  const auto plain = [](UChar32 character) {
    return character == '\n' || character == '\t' || character == ' ' ||
           ((U_GET_GC_MASK(character) & unseen) == 0 &&
            u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0);
  };
  return rewrite(text, plain, code_point);
}

std::string look_alike_key(std::string_view name) {
  UErrorCode status = U_ZERO_ERROR;
  std::string key;
  icu::Normalizer2::getNFKCInstance(status)
      ->normalize(icu::UnicodeString::fromUTF8(name), status)
      .toUTF8String(key);
  return key;
}

}  // namespace deskhand::text
