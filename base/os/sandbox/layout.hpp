#pragma once

#include "base/os/path_rules.hpp"

namespace deskhand::os {

/// The mounts that make the kernel enforce a set of path rules.
///
/// A mask laid over a writable folder can be moved away, or lost when the owner saves by rename. So a
/// folder that holds a protected name becomes a read-only skeleton with the permitted entries bound in.
struct Layout {
  /// For bubblewrap. They refer to `fds` as numbers from `first_fd` on.
  std::vector<std::string> arguments;
  std::vector<Fd> fds;
  /// Equal for layouts that show the same files in the same way.
  std::string signature;
  Witnesses witnesses;
};

/// One that `is_apart` shows USB devices, and the sockets that its rules name.
Result<Layout> lay_out(const PathRules& rules, int first_fd, bool is_apart);

}  // namespace deskhand::os
