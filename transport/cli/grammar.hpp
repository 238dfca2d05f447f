#pragma once

#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {

struct Invocation {
  /// Null if `text` is all that was asked for: help, the version, the man page or a completion script.
  Command command = nullptr;
  Options options;
  std::string text;
};

Result<Invocation> parse_command_line(int argc, char** argv);

}  // namespace deskhand::transport::cli
