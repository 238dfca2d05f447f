#pragma once

#include "actors/road/tool.hpp"

/// The control family's parts, a file each.
namespace deskhand::tools {

std::vector<Tool> gateway_operations();
std::vector<Tool> settings_operations();
std::vector<Tool> approval_operations();
std::vector<Tool> client_operations();
std::vector<Tool> tunnel_operations();
std::vector<Tool> panel_tools();
Tool doctor_tool();
Tool metrics_operation();
Tool localant_operation();

}  // namespace deskhand::tools
