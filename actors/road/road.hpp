#pragma once

#include "actors/road/call.hpp"

namespace deskhand {

/// The one road of every call: parse, decide, approve, record, run, redact and bound, record. A tool's
/// failure is a result; the task itself fails only for a tool that this caller does not have.
Task<mcp::ToolResult> travel(std::unique_ptr<Call> call);

}  // namespace deskhand
