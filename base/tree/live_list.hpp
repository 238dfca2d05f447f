#pragma once

#include <mutex>
#include <set>
#include <stop_token>
#include <unordered_map>

#include "base/os/watcher.hpp"
#include "base/time.hpp"
#include "base/tree/folder.hpp"

namespace deskhand::tree {

/// A project's files, kept current from the kernel's events at a cost that follows what changed. Where events
/// are lost or cannot be had, it looks at every file again. Safe on any thread.
class LiveList {
 public:
  static constexpr size_t max_entries = 1'000'000;

  explicit LiveList(std::string root) : root_(std::move(root)) {}

  /// The tree as it is now; null if the root cannot be read. It gives up on a first listing of over
  /// `most_entries`.
  Result<SharedFolder> refresh(std::shared_ptr<const os::PathRules> paths, const std::stop_token& stop,
                               size_t most_entries = max_entries);

  /// As of the last refresh.
  SharedFolder latest();

  /// Whether a refresh is cheaper than a scan.
  bool is_warm() const { return is_warm_; }
  /// Whether a refresh would make it so.
  bool can_warm() const { return Clock::now() >= watch_again_at_.load(); }

 private:
  /// What must be worked out again for a folder and those below it; each includes those before.
  enum class Redo : uint8_t { events, tracked_files, rules, everything };

  struct News {
    std::set<std::string, std::less<>> names;
    bool changes_names = false;
    bool is_about_itself = false;
  };

  bool gather_news();
  Result<SharedFolder> visit(const std::string& real, const SharedFolder& old, Sieve sieve, Redo redo);
  Result<> read(Folder& folder, const os::Fd& opened, Redo redo);
  std::shared_ptr<const State> state_of(const std::string& real, const Entry* before, bool is_named);
  void drop_stray_watches();
  void stop_watching();

  const std::string root_;
  std::atomic<bool> is_warm_ = false;
  std::atomic<Instant> watch_again_at_;

  std::mutex mutex_;
  std::shared_ptr<const os::PathRules> paths_;
  SharedFolder top_;
  os::FileId root_id_;
  std::optional<os::Watcher> watcher_;
  std::unordered_map<int, std::string> watched_;

  // Of one refresh.
  std::unordered_map<std::string, News> news_;
  std::stop_token stop_;
  size_t entries_left_ = 0;
  bool has_moved_watch_ = false;
  bool has_new_hard_link_ = false;
};

}  // namespace deskhand::tree
