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

}  // namespace deskhand
