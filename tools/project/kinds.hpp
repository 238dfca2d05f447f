#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools {

struct Project {
  std::string kind;
  std::string folder;
  /// By action: tests, lint, typecheck, build, format, install or validation.
  std::map<std::string, std::string> commands;
  /// Those of package.json.
  std::map<std::string, std::string> scripts;

  void describe(json::Fields& fields) {
    fields.required("kind", kind);
    fields.required("path", folder);
    fields.required("commands", commands);
    fields.required("scripts", scripts);
  }
};

/// The nearest project at or above a real path, within its repository. Where a folder is of several kinds,
/// the first that has a command for an action gives it.
Result<Project> project_at(Call& call, const std::string& real);

}  // namespace deskhand::tools
