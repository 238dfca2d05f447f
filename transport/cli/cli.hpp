#pragma once

#include "actors/road/tool.hpp"
#include "config/workspace.hpp"

namespace deskhand::transport {

struct Toolbox {
  std::vector<Family> (*gateway)();
  std::vector<Family> (*workspace)(const Workspace&);
};

/// Returns the exit status.
int run_cli(int argc, char** argv, const Toolbox& toolbox);

}  // namespace deskhand::transport
