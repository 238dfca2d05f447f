#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

/// At most `room` bytes, redacted.
Task<std::string> checkpoint_diff(Call& call, std::string name, size_t room);

Tool checkpoint_list_tool();
Tool checkpoint_list_operation();

}  // namespace deskhand::tools
