#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools::browser {

/// Screenshots, PDFs and downloads.
std::vector<Tool> capture_tools();

}  // namespace deskhand::tools::browser
