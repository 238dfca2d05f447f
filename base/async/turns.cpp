#include "base/async/turns.hpp"

namespace deskhand {

void Turns::take(const std::string& key, Reply<Turn> reply) {
  {
    const std::lock_guard lock(mutex_);
    if (auto [queue, is_free] = waiting_.try_emplace(key); !is_free) {
      queue->second.push_back(std::move(reply));
      return;
    }
  }
  reply(turn_for(key));
}

Turns::Turn Turns::turn_for(const std::string& key) {
  return {nullptr, [this, key](void*) {
            std::unique_lock lock(mutex_);
            auto& queue = waiting_.at(key);
            if (queue.empty()) {
              waiting_.erase(key);
              return;
            }
            const Reply<Turn> next = std::move(queue.front());
            queue.pop_front();
            lock.unlock();
            next(turn_for(key));
          }};
}

}  // namespace deskhand
