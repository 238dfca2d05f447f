#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools {

/// Oldest first. Without `all`, only those that are pending, or approved and not yet spent.
Task<std::vector<storage::ApprovalRecord>> approval_requests(Call& call, bool all);

}  // namespace deskhand::tools
