#pragma once

#include "base/os/path_rules.hpp"

namespace deskhand::os {

/// Hard links that the owner has made to protected files, each with the access of the file. Mounts go by
/// name, so these need covering too. It looks at files that a rule names and those directly in a protected
/// folder, and searches the home folder, nearest first, up to a bound. Safe on any thread.
std::vector<PathRule> other_names_of_protected_files(const PathRules& rules, Witnesses& witnesses);

}  // namespace deskhand::os
