#pragma once

#include "base/os/path_rules.hpp"
#include "config/settings.hpp"

namespace deskhand {

/// Single-workspace mode: its flags decide everything, and nobody is asked.
struct Workspace {
  /// A real path.
  std::string root;
  bool read_only = false;
  bool allow_host_exec = false;
  bool allow_codex = false;
  std::string codex_program = "codex";
  int64_t max_seconds = 600;
  int64_t max_concurrent = 2;
  int64_t max_output_bytes = 131'072;
  int64_t max_file_bytes = 1'048'576;

  /// The owner's protected paths and sandbox switch still hold.
  Settings settings(const Settings& owners) const;
};

/// Whether file tools refuse this name in any part of a workspace path.
bool is_private_in_workspace(std::string_view name);

/// The real path of a workspace's file, which is relative and has no link in it.
Result<std::string> resolve_in_workspace(std::string_view path, const std::string& root);

}  // namespace deskhand
