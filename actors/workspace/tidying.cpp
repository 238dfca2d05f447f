#include "actors/workspace/tidying.hpp"

namespace deskhand {
namespace {

using Sizes = std::unordered_map<std::string, uint64_t>;

/// Spends a budget of bytes on what is newest. The newest stays whatever its size.
class Budget {
 public:
  Budget(const Settings::Undo& limits, int64_t now_ms)
      : left_(limits.keep_bytes), oldest_ms_(now_ms - (limits.keep_days * 86'400'000)) {}

  bool admits(int64_t time_ms, uint64_t bytes) {
    left_ -= static_cast<int64_t>(bytes);
    return time_ms >= oldest_ms_ && (std::exchange(is_first_, false) || left_ >= 0);
  }

 private:
  int64_t left_;
  int64_t oldest_ms_;
  bool is_first_ = true;
};

class Tidier {
 public:
  Tidier(Context& context, int64_t now_ms)
      : context_(context), budget_(context.policy->latest()->settings.undo, now_ms) {}

  Result<> run() {
    unused_ = sweep_.sizes();
    TRY(context_.post.call(Write{{}, Sync::readable}));
    std::vector<std::string> stale_projects;
    storage::Changes removals;
    TRY(context_.database().read([&](const storage::Transaction& view) {
      stale_projects = weigh_projects(view);
      removals = weigh_checkpoints(view);
    }));
    if (!removals.empty()) TRY(context_.post.call(Write{std::move(removals), Sync::readable}));
    for (const auto& [hash, bytes] : unused_) {
      if (context_.closing.stop_requested()) return {};
      sweep_.remove(hash);
    }
    // One may be in use again by now, so its copies go only in the next round.
    for (const std::string& root : stale_projects) TRY(context_.post.call(ForgetProject{{root}}));
    if (!stale_projects.empty()) context_.post.send(TidyHistory{});
    return {};
  }

 private:
  /// Returns the bytes that this adds.
  uint64_t keep(const storage::Version& version, std::vector<Sizes::node_type>* kept = nullptr) {
    if (version.form != storage::Version::Form::file) return 0;
    auto copy = unused_.extract(version.content);
    const uint64_t bytes = copy ? copy.mapped() : 0;
    if (copy && kept != nullptr) kept->push_back(std::move(copy));
    return bytes;
  }

  std::vector<std::string> weigh_projects(const storage::Transaction& view) {
    auto projects = storage::projects_in(view);
    std::ranges::sort(projects, std::greater(), &storage::ProjectRecord::next);
    Budget budget = budget_;
    std::vector<std::string> stale;
    for (const storage::ProjectRecord& project : projects) {
      uint64_t bytes = 0;
      storage::scan_baseline(view, project.root, [&](std::string_view, const storage::BaselineEntry& entry) {
        bytes += keep(entry.version);
      });
      if (!budget.admits(static_cast<int64_t>(project.next / 1000), bytes) && project.running.empty())
        stale.push_back(project.root);
    }
    return stale;
  }

  storage::Changes weigh_checkpoints(const storage::Transaction& view) {
    Budget budget = budget_;
    storage::Changes removals;
    storage::scan_checkpoints(view, std::nullopt, [&](const storage::StoredCheckpoint& stored) {
      if (removals.empty()) {
        std::vector<Sizes::node_type> kept;
        uint64_t bytes = stored.packed_steps.size();
        for (const storage::Step& step : stored.steps())
          bytes += keep(step.before, &kept) + keep(step.after, &kept);
        if (budget.admits(stored.head.time_ms, bytes)) return true;
        for (auto& copy : kept) unused_.insert(std::move(copy));
        removals.push_back(storage::horizon_at(std::max(stored.position, storage::horizon_of(view))));
      }
      removals.push_back(storage::checkpoint_removal(stored.position));
      return true;
    });
    return removals;
  }

  Context& context_;
  const Budget budget_;
  storage::Contents::Sweep sweep_{context_.history->contents};
  Sizes unused_;
};

}  // namespace

Result<> tidy_history(Context& context, int64_t now_ms) {
  return Tidier(context, now_ms).run();
}

}  // namespace deskhand
