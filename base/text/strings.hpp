#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace deskhand::text {

/// The pieces between separators. A separator at the very end starts no further piece.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Removes and returns the first piece of `text`; the separator goes with it but is not returned.
std::string_view take_until(std::string_view& text, char separator);

std::string_view trim(std::string_view text);
std::string ascii_lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// Quoted for a POSIX shell, where it needs to be.
std::string shell_word(std::string_view word);

size_t count_newlines(std::string_view text);

/// Like string_view::find, but linear in the worst case.
size_t find(std::string_view text, std::string_view needle, size_t from = 0);

/// The candidate that `word` most likely misspells, or nothing.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

/// ` Did you mean "x"?`, or nothing.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace deskhand::text
