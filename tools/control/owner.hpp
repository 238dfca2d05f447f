#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

/// Status, settings, the token and approvals: what no caller may do.
std::vector<Tool> control_operations();

}  // namespace deskhand::tools
