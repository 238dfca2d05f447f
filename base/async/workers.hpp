#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace deskhand {

/// A bounded set of threads for blocking work, started on demand and asleep when idle. Work must not
/// throw. Destruction finishes what is queued, and may happen on one of the workers.
class Workers {
 public:
  using Work = std::move_only_function<void()>;

  explicit Workers(size_t most_threads);
  ~Workers();

  void post(Work work);

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

size_t core_count();

/// Runs `work` on this thread and on one more for each other core, and waits for all. An exception is thrown
/// here.
void on_all_cores(const std::function<void()>& work);

}  // namespace deskhand
