#include "base/tree/scan.hpp"

#include <condition_variable>
#include <mutex>

#include "base/async/task.hpp"
#include "base/os/paths.hpp"

namespace deskhand::tree {
namespace {

constexpr size_t max_entries = 2'000'000;
/// A smaller tree is done before a thread has started.
constexpr size_t folders_done_alone = 24;

class Scanner {
 public:
  Scanner(const Folder::Wanted& wanted, const std::function<bool()>& should_stop)
      : wanted_(wanted), should_stop_(should_stop) {}

  Scan run(const std::string& root, const Sieve& sieve) {
    waiting_.push_back({{root, sieve}, &scan_.top});
    work(folders_done_alone);
    if (!waiting_.empty() && !scan_.is_partial) on_all_cores([&] { work(SIZE_MAX); });
    return std::move(scan_);
  }

 private:
  struct Visit {
    Folder folder;
    SharedFolder* place;
  };

  void work(size_t most_folders) {
    std::unique_lock lock(mutex_);
    for (; most_folders > 0; --most_folders) {
      more_.wait(lock, [&] { return !waiting_.empty() || active_ == 0 || scan_.is_partial; });
      if (waiting_.empty() || scan_.is_partial) break;
      Visit next = std::move(waiting_.back());
      waiting_.pop_back();
      ++active_;
      lock.unlock();
      auto below = caught([&] { return visit(next); });  // or the other threads would wait for ever
      lock.lock();
      --active_;
      if (below) {
        entries_ += (*next.place)->entries.size();
        std::ranges::move(*below, std::back_inserter(waiting_));
      }
      if (!waiting_.empty() && (entries_ > max_entries || should_stop_())) scan_.is_partial = true;
      more_.notify_all();
    }
  }

  Result<std::vector<Visit>> visit(Visit& next) const {
    const auto folder = std::make_shared<Folder>(std::move(next.folder));
    auto found = TRY(os::list_folder(TRY(os::open_folder(folder->real))));
    folder->sieve.enter(folder->real, found);
    folder->sift(std::move(found), wanted_);
    std::vector<Visit> below;
    for (Entry& entry : folder->entries) {
      if (entry.kind != os::Kind::directory || !entry.is_listed()) continue;
      below.push_back({{os::join(folder->real, entry.name), folder->sieve.below(entry.verdict.matches_rule)},
                       &entry.folder});
    }
    *next.place = folder;
    return below;
  }

  const Folder::Wanted& wanted_;
  const std::function<bool()>& should_stop_;
  std::mutex mutex_;
  std::condition_variable more_;
  std::vector<Visit> waiting_;
  size_t active_ = 0;
  size_t entries_ = 0;
  Scan scan_;
};

}  // namespace

Scan scan(const std::string& root, const Sieve& sieve, const Folder::Wanted& wanted,
          const std::function<bool()>& should_stop) {
  return Scanner(wanted, should_stop).run(root, sieve);
}

}  // namespace deskhand::tree
