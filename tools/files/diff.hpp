#pragma once

#include <string>
#include <string_view>

namespace deskhand::tools {

/// The hunks of a unified diff, with three lines of context; empty for equal texts. Where a great many lines
/// differ it is still right, but may not be the shortest.
std::string unified_diff(std::string_view before, std::string_view after);

}  // namespace deskhand::tools
