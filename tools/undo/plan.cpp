#include "tools/undo/plan.hpp"

#include "base/text/utf8.hpp"

namespace deskhand::tools {
namespace {

using storage::Position;

/// Whatever changes while a job runs is counted as its own. Past this, that is too likely to be wrong.
constexpr int64_t trusted_job_ms = 300'000;

bool is_unsure(const storage::Checkpoint& checkpoint) {
  return !checkpoint.origin.job.empty() &&
         checkpoint.time_ms - static_cast<int64_t>(checkpoint.origin.id / 1000) > trusted_job_ms;
}

class Planner {
 public:
  Planner(const Call& call, Position id, bool since, bool force)
      : call_(call), id_(id), since_(since), force_(force) {}

  void take(const storage::StoredCheckpoint& stored) {
    const storage::Checkpoint& head = stored.head;
    const storage::Origin& origin = head.origin;
    const bool is_named = origin.id == id_;
    if (is_named && plan.subject.empty()) {
      conversation_ = origin.conversation;
      plan.subject = fmt::format("{}{} ({})", since_ ? "all since " : "", storage::checkpoint_name(id_),
                                 origin.tool.empty() ? "from outside" : origin.tool);
    }
    const bool is_later_call = origin.id > id_ && !origin.tool.empty();
    if (is_named || (since_ && is_later_call && origin.conversation == conversation_)) {
      widen_to(head.folder);
    } else if (!since_) {
      return;
    }
    const bool is_own = is_named || (is_later_call && !is_unsure(head));
    const bool is_whole = is_named || (is_later_call && origin.conversation == conversation_);
    const auto steps = stored.steps();
    // A call is taken back whole or not at all.
    const bool touches_scope = is_whole || std::ranges::any_of(steps, [&](const storage::Step& step) {
                                 return is_in_scope(step.path);
                               });
    if (!touches_scope) return;
    plan.is_unsure = plan.is_unsure || (is_named && is_unsure(head));
    for (const storage::Step& step : steps) {
      if (is_own || (force_ && is_in_scope(step.path))) {
        aim_at(step, is_unsure(head));
      } else if (is_in_scope(step.path)) {
        plan.others.insert(step.path);
      }
    }
  }

  void finish() {
    for (const auto& [path, aim] : plan.aims) plan.others.erase(path);
    std::erase_if(plan.aims, [&](const auto& entry) {
      if (entry.second.target.can_be_restored()) return false;
      if (entry.second.expected.form == storage::Version::Form::absent) plan.vanished.insert(entry.first);
      return plan.lost.insert(entry.first).second;
    });
  }

  UndoPlan plan;
  /// The projects that the calls worked in.
  std::set<std::string> scope;

 private:
  void widen_to(const std::string& folder) {
    if (!seen_folders_.insert(folder).second) return;
    if (auto root = call_.context.history->project_of(folder, call_.context.home.user))
      scope.insert(std::move(*root));
  }

  bool is_in_scope(const std::string& path) const {
    return plan.aims.contains(path) ||
           std::ranges::any_of(scope, [&](const std::string& root) { return os::is_within(path, root); });
  }

  void aim_at(const storage::Step& step, bool is_doubtful) {
    if (step.before == step.after) return;
    UndoPlan::Aim& aim = plan.aims.try_emplace(step.path, step.before, step.before).first->second;
    // Projects that overlap may both have seen the same change.
    const bool has_gap = step.before != aim.expected && step.after != aim.expected;
    aim.is_disputed = aim.is_disputed || has_gap || is_doubtful;
    aim.expected = step.after;
  }

  const Call& call_;
  Position id_;
  bool since_;
  bool force_;
  std::string conversation_;
  std::set<std::string> seen_folders_;
};

Result<Planner> planned(const Call& call, const std::string& name, bool since, bool force) {
  Result<Position> id;
  std::optional<Planner> planner;
  TRY(call.context.database().read([&](const storage::Transaction& view) {
    id = kept_checkpoint(view, name);
    if (!id) return;
    planner.emplace(call, *id, since, force);
    storage::scan_checkpoints(view, *id, [&](const storage::StoredCheckpoint& stored) {
      planner->take(stored);
      return true;
    });
  }));
  TRY(id);
  planner->finish();
  return std::move(*planner);
}

}  // namespace

Result<Position> kept_checkpoint(const storage::Transaction& view, const std::string& name) {
  const Position id = storage::checkpoint_id(name);
  const Position horizon = storage::horizon_of(view);
  if (id != 0 && id <= horizon && storage::checkpoint_name(horizon).size() == name.size()) {
    return fail(codes::not_found, "Checkpoint {} has been dropped as old (undo.keepDays, undo.keepBytes).",
                name);
  }
  bool is_found = false;
  storage::scan_checkpoints(view, id, [&](const storage::StoredCheckpoint& stored) {
    is_found = stored.head.origin.id == id;
    return !is_found && id > horizon;
  });
  if (is_found) return id;
  return fail(codes::not_found,
              "No changes are recorded under the checkpoint {}. List the checkpoints to see those kept.",
              json::quote(text::abridge(name, 40)));
}

Task<> catch_up(Call& call, std::set<std::string> roots) {
  for (const std::string& root : roots) CO_TRY(co_await call.ask(SyncProject{{root}}));
  co_return co_await call.ask(Write{{}, Sync::readable});
}

Task<UndoPlan> plan_undo(Call& call, std::string name, bool since, bool force) {
  CO_TRY(co_await catch_up(call, {}));
  // A job that still runs may have changed more.
  std::set<std::string> roots;
  CO_TRY(call.context.database().read([&](const storage::Transaction& view) {
    for (const storage::ProjectRecord& project : storage::projects_in(view)) {
      if (std::ranges::count(project.running, storage::checkpoint_id(name), &storage::Origin::id) > 0)
        roots.insert(project.root);
    }
  }));
  if (const auto first = since ? planned(call, name, since, force) : fail(codes::not_found, "")) {
    for (const std::string& folder : first->scope) {
      for (std::string& root : call.context.history->projects_at(folder)) roots.insert(std::move(root));
    }
  }
  if (!roots.empty()) CO_TRY(co_await catch_up(call, std::move(roots)));
  co_return CO_TRY(planned(call, name, since, force)).plan;
}

}  // namespace deskhand::tools
