#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

/// Replaces config.json, if this is valid, and puts it in force. Hold the turn "config" from reading it on.
Task<> save_config(Call& call, json::Document config);

/// Status, settings, the token and approvals: what no caller may do.
std::vector<Tool> control_operations();

}  // namespace deskhand::tools
