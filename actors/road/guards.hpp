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
  /// Those files themselves.
  Coverage::Targets targets;
  /// The folders that its command changes to.
  std::vector<std::string> entered_folders;
};

/// Resolves and checks every argument of a guarded type. A refusal names its rule and what would lift it.
Result<Clearance> pass_guards(Call& call, const ToolInfo& tool, const json::Fields& arguments);

/// Checks a path that a tool comes upon by itself, as if it were an argument of this type. `turns` gets the
/// keys that must be held to change it.
template <std::derived_from<Path> Kind>
Result<std::string> guarded(Call& call, std::string text, std::set<std::string>* turns = nullptr) {
  Kind path{{{std::move(text)}}};
  json::Fields as_argument;
  as_argument.required("path", path);
  Clearance clearance = TRY(pass_guards(call, {}, as_argument));
  call.context.policy->learn_dotenv({path.real}, call.request->arrived);
  if (turns != nullptr) turns->merge(clearance.turns);
  return std::move(path.real);
}

/// Screens a command that a tool comes upon by itself.
Result<> check_command(const Call& call, const std::string& command);

/// Whether the rules give `needed` access to a real path.
Result<> check_access(const Call& call, const std::string& real, os::Access needed);

}  // namespace deskhand
