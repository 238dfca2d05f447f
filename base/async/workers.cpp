#include "base/async/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

namespace deskhand {

/// One sleeper is woken at a time, and wakes the next only if work is left when it gets to run. A burst
/// of short work so costs few thread switches, while blocked workers still hold nothing up.
struct Workers::Queue : std::enable_shared_from_this<Queue> {
  std::mutex mutex;
  std::deque<Work> waiting;
  /// The last to fall asleep is the first woken, as its caches are warm.
  std::vector<std::condition_variable*> sleepers;
  std::deque<std::condition_variable> alarms;
  std::vector<std::thread> threads;
  size_t most_threads = 0;
  bool is_waking = false;
  bool is_closing = false;

  void unlock_and_wake(std::unique_lock<std::mutex>& lock) {
    std::condition_variable* sleeper = nullptr;
    if (!waiting.empty() && !is_waking && !sleepers.empty()) {
      sleeper = sleepers.back();
      sleepers.pop_back();
      is_waking = true;
    } else if (!waiting.empty() && !is_waking && !is_closing && threads.size() < most_threads) {
      threads.emplace_back(
          [self = shared_from_this(), alarm = &alarms.emplace_back()] { self->serve(*alarm); });
      is_waking = true;
    }
    lock.unlock();
    if (sleeper != nullptr) sleeper->notify_one();
  }

  void serve(std::condition_variable& alarm) {
    std::unique_lock lock(mutex);
    for (;;) {
      is_waking = false;
      while (!waiting.empty()) {
        Work work = std::move(waiting.front());
        waiting.pop_front();
        unlock_and_wake(lock);
        std::exchange(work, nullptr)();
        lock.lock();
      }
      if (is_closing) return;
      sleepers.push_back(&alarm);
      alarm.wait(lock, [&] { return std::ranges::count(sleepers, &alarm) == 0; });
    }
  }
};

Workers::Workers(size_t most_threads) : queue_(std::make_shared<Queue>()) {
  queue_->most_threads = most_threads;
}

Workers::~Workers() {
  std::unique_lock lock(queue_->mutex);
  queue_->is_closing = true;
  for (auto* sleeper : std::exchange(queue_->sleepers, {})) sleeper->notify_one();
  lock.unlock();
  for (auto& thread : queue_->threads) {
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
  std::unique_lock lock(queue->mutex);
  queue->waiting.push_back(std::move(work));
  queue->unlock_and_wake(lock);
}

size_t core_count() {
  static const size_t count = std::max(1U, std::thread::hardware_concurrency());
  return count;
}

void on_all_cores(const std::function<void()>& work) {
  std::vector<std::future<void>> helpers(core_count() - 1);
  for (auto& helper : helpers) helper = std::async(std::launch::async, work);
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace deskhand
