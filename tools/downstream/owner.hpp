#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

std::vector<Tool> server_operations();

/// The same list for callers, without what only the owner should see.
Tool server_list_tool();

}  // namespace deskhand::tools
