#pragma once

#include <set>

#include "storage/checkpoints.hpp"

namespace deskhand {

/// What one call changed, as its caller is told.
struct ChangeReport {
  /// Real paths. A folder is left out if something in it is named.
  std::set<std::string> changed;
  /// Those that cannot be brought back, ignored ones that were removed too.
  std::set<std::string> lost;
  /// It grows with each change that is recorded.
  size_t steps = 0;
  bool can_be_undone = false;
  bool is_shared = false;
  /// Why the project is not covered, if it is not.
  std::string gap;

  void add(const storage::Checkpoint& checkpoint);
  void add(ChangeReport other);

 private:
  void name(const std::string& path);
};

/// The first few paths, seen from `folder` if they lie in it, and how many more there are.
std::string few_paths(const std::set<std::string>& paths, std::string_view folder, size_t most = 20);

}  // namespace deskhand
