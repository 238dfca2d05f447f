#pragma once

#include <functional>

#include "base/os/fd.hpp"

namespace deskhand::os {

/// Hears of changes in folders. The kernel queues an event before the call that caused it returns, so once
/// the queue is drained every finished change is known. Nothing is woken meanwhile.
class Watcher {
 public:
  struct Event {
    int watch;
    /// Empty for the folder itself.
    std::string_view name;
    /// The name came or went.
    bool changes_names;
  };

  static Result<Watcher> open();

  /// Fails if the watches are used up, or the file system can change without this kernel knowing. A folder
  /// that is watched already gives the same number.
  Result<int> add(const Fd& folder) const;
  void remove(int watch) const;

  /// Until there is something to drain.
  void wait() const;

  /// Returns false if changes may have been missed: the queue was full, or something was mounted.
  bool drain(const std::function<void(const Event&)>& hear) const;

 private:
  Fd events_;
  Fd mounts_;
};

}  // namespace deskhand::os
