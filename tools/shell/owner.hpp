#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

/// What the owner needs beyond the callers' tools, to follow a job and type into it.
std::vector<Tool> job_operations();

}  // namespace deskhand::tools
