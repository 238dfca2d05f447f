#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools {

/// Takes each path from its step's `before` to its `after`, which must be restorable.
/// A folder that still holds something stays. If a step fails, those done are taken back.
Result<> restore(const Call& call, std::vector<storage::Step> steps);

}  // namespace deskhand::tools
