#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

std::vector<Tool> workspace_reading_tools();
std::vector<Tool> workspace_writing_tools();
std::vector<Tool> workspace_command_tools();

}  // namespace deskhand::tools
