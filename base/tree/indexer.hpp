#pragma once

#include <stop_token>

#include "base/tree/folder.hpp"

namespace deskhand::tree {

/// Gives grams to the files of `now` that were not in `indexed`, while all grams together take under
/// `most_bytes`. Returns whether it got through them.
bool index_files(const Folder* indexed, const Folder& now, size_t most_bytes, const std::stop_token& stop);

}  // namespace deskhand::tree
