#pragma once

#include "actors/road/tool.hpp"
#include "config/workspace.hpp"

namespace deskhand::tools {

std::vector<Tool> workspace_reading_tools();
std::vector<Tool> workspace_writing_tools();
std::vector<Tool> workspace_command_tools(const Workspace& workspace);

}  // namespace deskhand::tools
