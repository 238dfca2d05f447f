#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

std::vector<Tool> writing_tools();

}  // namespace deskhand::tools
