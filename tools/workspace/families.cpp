#include "tools/families.hpp"

#include "tools/workspace/tools.hpp"

namespace deskhand::tools {

std::vector<Family> workspace_families(const Workspace& workspace) {
  Family files = files_family();
  files.tools = workspace_reading_tools();
  if (!workspace.read_only) std::ranges::copy(workspace_writing_tools(), std::back_inserter(files.tools));
  if (!workspace.read_only) files.tools.push_back(import_image_tool());
  Family tasks = tasks_family();
  std::erase_if(tasks.tools,
                [&](const Tool& tool) { return workspace.read_only && tool.info.risk != Risk::read; });
  Family shell = shell_family();
  shell.tools = workspace_command_tools(workspace);
  Family control = control_family();
  control.tools.clear();
  Family audit = audit_family();
  audit.tools.clear();
  return {files, tasks, shell, control, audit};
}

}  // namespace deskhand::tools
