#pragma once

#include <string>
#include <vector>

namespace deskhand::tree {

/// The paths in a git index of version 2 to 4, sorted. A damaged index gives those before the damage.
std::vector<std::string> paths_in_index(std::string_view index, size_t hash_bytes);

}  // namespace deskhand::tree
