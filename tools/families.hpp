#pragma once

#include "actors/road/tool.hpp"
#include "config/workspace.hpp"

namespace deskhand::tools {

Family files_family();
Family search_family();
Family undo_family();
Family shell_family();
Family git_family();
Family project_family();
Family lsp_family();
Family autopilot_family();
Family downstream_family();
Family browser_family();
Family adb_family();
Family computer_family();
Family skills_family();
Family assets_family();
Family video_family();
Family tasks_family();
Family control_family();
Family secrets_family();
Family audit_family();

inline std::vector<Family> gateway_families() {
  return {files_family(),   search_family(),   undo_family(),      shell_family(),      git_family(),
          project_family(), lsp_family(),      autopilot_family(), downstream_family(), browser_family(),
          adb_family(),     computer_family(), skills_family(),    assets_family(),     video_family(),
          tasks_family(),   control_family(),  secrets_family(),   audit_family()};
}

Tool import_image_tool();

/// GPT Web Agent's tools, as far as the workspace's flags allow them.
std::vector<Family> workspace_families(const Workspace& workspace);

}  // namespace deskhand::tools
