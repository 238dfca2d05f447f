#pragma once

#include <string>
#include <string_view>

namespace deskhand::text {

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);

/// Puts U+FFFD in place of each malformed sequence.
std::string repair_utf8(std::string_view text);

/// The nearest position at or before `at` that is not inside a character.
size_t character_start(std::string_view text, size_t at);

/// At most `bytes` from the start or the end, cut between characters.
std::string_view head(std::string_view text, size_t bytes);
std::string_view tail(std::string_view text, size_t bytes);

/// `text` less a last character whose remaining bytes have not arrived.
std::string_view whole_characters(std::string_view text);

/// The head of `text`, followed by a count of the bytes left out if there are any.
std::string abridge(std::string_view text, size_t bytes);

/// Spells out control, direction and invisible characters as <U+202E>, so that a person sees what a
/// program would get. Newlines and tabs stay.
std::string make_visible(std::string_view text);

/// Equal for names that look the same: NFKC, which also makes odd spaces plain.
std::string look_alike_key(std::string_view name);

}  // namespace deskhand::text
