#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "base/async/reply.hpp"

namespace deskhand {

/// A lock per key that is waited for without a thread. Safe on any thread; it must outlive its turns.
class Turns {
 public:
  /// The key is held until the last copy goes.
  using Turn = std::shared_ptr<void>;

  /// Answers in the order of asking.
  void take(const std::string& key, Reply<Turn> reply);

 private:
  Turn turn_for(const std::string& key);

  std::mutex mutex_;
  std::map<std::string, std::deque<Reply<Turn>>> waiting_;
};

}  // namespace deskhand
