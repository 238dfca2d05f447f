#pragma once

#include <array>
#include <set>
#include <string>

namespace deskhand::text {

/// The Kelvin sign and the long s: all that lies outside ASCII and equals an ASCII letter but for case.
inline constexpr std::array<std::string_view, 2> fold_to_ascii = {"\u212A", "\u017F"};

/// `text`, and the same with its accents composed and decomposed, as files from macOS have them.
std::set<std::string> spellings_of(const std::string& text);

}  // namespace deskhand::text
