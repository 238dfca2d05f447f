#include "actors/news.hpp"

namespace deskhand {

std::shared_ptr<void> News::subscribe(Topics topics, std::function<void(Topic)> hear) {
  const std::lock_guard lock(mutex_);
  wanted_ |= topics;
  const auto place = listeners_.insert(listeners_.end(), {topics, std::move(hear)});
  return {nullptr, [this, alive = shared_from_this(), place](void*) {
            const std::lock_guard leaving(mutex_);
            listeners_.erase(place);
            Topics left = 0;
            for (const Listener& listener : listeners_) left |= listener.topics;
            wanted_ = left;
          }};
}

void News::tell(Topic topic) {
  if ((wanted_ & bit(topic)) == 0) return;
  const std::lock_guard lock(mutex_);
  for (const Listener& listener : listeners_) {
    if ((listener.topics & bit(topic)) != 0) listener.hear(topic);
  }
}

}  // namespace deskhand
