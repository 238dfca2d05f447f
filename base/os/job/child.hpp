#pragma once

#include <array>

#include "base/os/job/program.hpp"

/// The keeper's handling of its processes.
namespace deskhand::os {

/// The keeper's ends of a started program's streams, all non-blocking.
struct Child {
  int pid = 0;
  Fd input;
  Fd output;
  Fd errors;
};

/// Fails only when no process could be made. A program that cannot run says why in its output, and exits
/// with 126 or 127 as under a shell.
Result<Child> start_child(const Program& program, bool errors_apart, std::array<Fd, 2> own_streams,
                          const std::function<bool(const Program&)>& confine);

/// Signals every descendant of this process, wherever its session or group.
void signal_descendants(int number);

}  // namespace deskhand::os
