#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

std::vector<Tool> agent_operations();

}  // namespace deskhand::tools
