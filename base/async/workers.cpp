#include "base/async/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace deskhand {

struct Workers::Queue {
  std::mutex mutex;
  std::condition_variable wake;
  std::deque<Work> waiting;
  size_t idle = 0;
  bool closing = false;

  void serve() {
    std::unique_lock lock(mutex);
    for (;;) {
      ++idle;
      wake.wait(lock, [&] { return closing || !waiting.empty(); });
      --idle;
      if (waiting.empty()) return;
      Work work = std::move(waiting.front());
      waiting.pop_front();
      lock.unlock();
      work();
      work = nullptr;
      lock.lock();
    }
  }
};

Workers::Workers(size_t most_threads) : queue_(std::make_shared<Queue>()), most_threads_(most_threads) {}

Workers::~Workers() {
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->closing = true;
  }
  queue_->wake.notify_all();
  for (auto& thread : threads_) {
    if (thread.get_id() == std::this_thread::get_id()) {
      thread.detach();
    } else {
      thread.join();
    }
  }
}

void Workers::post(Work work) {
  // The work may end this object's life before post returns.
  const auto queue = queue_;
  {
    const std::lock_guard lock(queue->mutex);
    queue->waiting.push_back(std::move(work));
    if (!queue->closing && queue->waiting.size() > queue->idle && threads_.size() < most_threads_) {
      threads_.emplace_back([queue] { queue->serve(); });
    }
  }
  queue->wake.notify_one();
}

size_t core_count() {
  static const size_t count = std::max(1U, std::thread::hardware_concurrency());
  return count;
}

}  // namespace deskhand
