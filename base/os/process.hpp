#pragma once

#include <functional>
#include <map>
#include <vector>

#include "base/os/fd.hpp"

/// This process, and the few that it starts outside the sandbox.
namespace deskhand::os {

using Environment = std::map<std::string, std::string>;

/// Ignores SIGPIPE, lets children go unwaited and raises the limit on descriptors. Call it first in main.
void prepare_process();

const Environment& own_environment();
/// Empty if unset.
std::string variable(const std::string& name);
std::string own_program();
std::string working_folder();
int64_t own_pid();
uint32_t own_uid();

/// From now on this thread gets only the processor time that others leave.
void yield_to_other_threads();

/// Loads a shared library for good. Null if it, or the symbol, is not there.
void* library_symbol(const char* library, const char* name);

/// Keeps other processes of the same user out of this one's memory and descriptors.
void forbid_inspection();

struct Command {
  /// The first is the program's path.
  std::vector<std::string> arguments;
  Environment environment;
  /// Become descriptors 0, 1, 2 and so on; -1 is /dev/null. The child gets no other.
  std::vector<int> fds = {-1, -1, -1};
  /// Namespaces to enter first, in order.
  std::vector<int> namespaces;
};

/// Starts a process in a session of its own, and does not wait for it.
Result<> spawn(const Command& command);

/// Runs a program to its end. A failure carries its own words. It changes how this whole process treats its
/// children, so it is for the command line only.
Result<> run(Command command);

/// Tells systemd, if that started this process, that it takes calls.
void announce_ready();

/// The null-terminated array that exec takes. It points into `strings`.
std::vector<char*> c_strings(const std::vector<std::string>& strings);
std::vector<std::string> assignments(const Environment& environment);

/// For a child that is about to exec: default handling of every signal, and none blocked.
void reset_signals();

/// Shows a desktop notification, where there is a desktop.
void notify_desktop(const std::string& title, const std::string& body);

}  // namespace deskhand::os
