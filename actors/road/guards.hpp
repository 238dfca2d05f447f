#pragma once

#include "actors/road/call.hpp"

namespace deskhand {

/// What the guards found out about a call that they let through.
struct Clearance {
  Risk risk = Risk::read;
  Circumstances circumstances;
  /// The real paths that the call names.
  std::vector<std::string> paths;
  /// Keys of the files that it changes, sorted.
  std::set<std::string> turns;
};

/// Resolves and checks every argument of a guarded type. A refusal names its rule and what would lift it.
Result<Clearance> pass_guards(Call& call, const ToolInfo& tool, const json::Fields& arguments);

/// Whether the rules give `needed` access to a real path.
Result<> check_access(const Call& call, const std::string& real, os::Access needed);

}  // namespace deskhand
