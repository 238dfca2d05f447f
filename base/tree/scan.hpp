#pragma once

#include "base/tree/folder.hpp"

namespace deskhand::tree {

struct Scan {
  /// Null if it cannot be read.
  SharedFolder top;
  /// Some folders were not reached, as the tree is too large or the time ran out.
  bool is_partial = false;
};

/// Lists a tree once, on all cores. Links are never followed.
Scan scan(const std::string& root, const Sieve& sieve, const Folder::Wanted& wanted,
          const std::function<bool()>& should_stop);

}  // namespace deskhand::tree
