#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

Tool checkpoint_list_tool();
Tool checkpoint_list_operation();

}  // namespace deskhand::tools
