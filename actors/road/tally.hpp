#pragma once

#include <mutex>

#include "base/time.hpp"
#include "storage/audit_log.hpp"

namespace deskhand {

/// Counts the callers' calls since the start. Safe on any thread.
class Tally {
 public:
  static constexpr auto bounds_us = std::to_array<int64_t>({1'000, 10'000, 100'000, 1'000'000, 10'000'000});

  struct Counts {
    std::map<storage::Outcome, int64_t> outcomes;
    /// The calls that took no longer than each bound.
    std::array<int64_t, bounds_us.size()> within{};
    int64_t total_us = 0;
  };
  using ByTool = std::map<std::string_view, Counts>;

  /// `tool` must last as long as this object.
  void add(std::string_view tool, storage::Outcome outcome, Clock::duration time) {
    const int64_t micros = std::chrono::duration_cast<std::chrono::microseconds>(time).count();
    const std::lock_guard lock(mutex_);
    Counts& counts = counts_[tool];
    ++counts.outcomes[outcome];
    counts.total_us += micros;
    for (size_t i = 0; i < bounds_us.size(); ++i) counts.within[i] += micros <= bounds_us[i] ? 1 : 0;
  }

  ByTool read() {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

 private:
  std::mutex mutex_;
  ByTool counts_;
};

}  // namespace deskhand
