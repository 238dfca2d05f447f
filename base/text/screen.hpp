#pragma once

#include <string>
#include <string_view>

namespace deskhand::text {

/// What a terminal of this size shows after `output`, preceded by the lines that scrolled off it since byte
/// `from`. Lines that the terminal wrapped stay wrapped; blank space at the ends is dropped.
std::string render_screen(std::string_view output, int rows, int columns, size_t from = 0);

}  // namespace deskhand::text
