#pragma once

#include "actors/road/guards.hpp"
#include "storage/audit_log.hpp"

namespace deskhand {

/// Gets the owner's approval where the rules want it, and notes the decision in `entry`. Returns what to
/// tell the caller while the owner has not decided, and nothing if the call may run.
Task<std::optional<Output>> seek_consent(Call& call, const ToolInfo& tool, Invocation& invocation,
                                         const Clearance& clearance, storage::AuditEntry& entry);

/// The same for calls whose arguments mean the same, however they were spelt.
std::string canonical_arguments(Invocation& invocation);

}  // namespace deskhand
