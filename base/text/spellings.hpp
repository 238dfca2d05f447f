#pragma once

#include <set>
#include <string>

namespace deskhand::text {

/// `text`, and the same with its accents composed and decomposed, as files from macOS have them.
std::set<std::string> spellings_of(const std::string& text);

}  // namespace deskhand::text
