#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

std::vector<Tool> writing_tools();
std::vector<Tool> patch_tools();
std::vector<Tool> entry_tools();

}  // namespace deskhand::tools
