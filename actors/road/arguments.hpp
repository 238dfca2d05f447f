#pragma once

#include "base/json/shape.hpp"

/// Argument types that the road checks before a tool runs, so that no handler can forget a guard.
namespace deskhand {

struct Path : json::Word {
  /// Without links, and allowed by the path rules.
  std::string real;
};

/// If nothing has exactly this name, the one name that looks the same is taken.
struct ReadablePath : Path {};

/// Calls on the same file take turns. It may be new.
struct WritablePath : Path {};

/// A WritablePath that must exist, found as a ReadablePath is.
struct EditablePath : Path {};

/// A name to move, remove or make a link at. A link in its last place is not followed, and no path rule may
/// lie at or below it.
struct EntryPath : Path {};

/// Screened for blocked programs.
struct ShellCommand : json::Word {
  /// The kernel's limit on one argument.
  static constexpr int64_t max_bytes = 131'000;
};

/// Must be in the vault, and released to the call's ShellCommand.
struct SecretName : json::Word {};
using SecretNames = std::vector<SecretName>;

}  // namespace deskhand
