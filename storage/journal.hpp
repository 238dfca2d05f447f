#pragma once

#include <map>

#include "base/os/fd.hpp"
#include "storage/change.hpp"

namespace deskhand::storage {

/// Changes on their way to the database. An append survives the death of the process without the cost of a
/// sync. Two files take turns, so that one can be written while the other's content is committed.
/// Not thread-safe, except that `current_file` may be synced from any thread.
class Journal {
 public:
  static Result<Journal> open(const std::string& folder);

  /// What the files hold past frame `committed`, by frame number.
  Result<std::map<uint64_t, Changes>> recover(uint64_t committed) const;
  /// Empties the files. The next frame is `committed` + 1.
  Result<> restart(uint64_t committed);

  Result<> append(const Changes& changes);
  uint64_t last_frame() const { return last_frame_; }
  const os::Fd& current_file() const { return files_[current_]; }

  /// Goes on at the start of the other file, all of whose frames must be committed.
  void switch_files();

 private:
  std::array<os::Fd, 2> files_;
  size_t current_ = 0;
  uint64_t offset_ = 0;
  uint64_t last_frame_ = 0;
};

}  // namespace deskhand::storage
