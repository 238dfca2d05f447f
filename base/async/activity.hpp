#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/time.hpp"

namespace deskhand {

/// Counts work in flight, so that what it uses can be kept until it has ended. Safe on any thread.
class Activity {
 public:
  /// The work lasts until the last copy goes.
  std::shared_ptr<void> hold() {
    const std::lock_guard lock(mutex_);
    ++count_;
    return {nullptr, [this](void*) {
              const std::lock_guard ending(mutex_);
              if (--count_ == 0) idle_.notify_all();
            }};
  }

  /// Returns whether all has ended.
  bool wait_for_end(Millis most) {
    std::unique_lock lock(mutex_);
    return idle_.wait_for(lock, most, [&] { return count_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable idle_;
  size_t count_ = 0;
};

}  // namespace deskhand
