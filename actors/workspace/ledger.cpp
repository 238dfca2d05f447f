#include "actors/workspace/ledger.hpp"

#include "actors/job/files.hpp"

namespace deskhand {
namespace {

using storage::Position;

constexpr std::chrono::minutes refusal_time{1};
constexpr size_t max_recent = 16;
constexpr size_t max_recent_steps = 2000;
constexpr size_t entries_per_write = 4096;

Result<> store(const Context& context, storage::Changes changes, Sync sync = Sync::logged) {
  return context.post.call(Write{std::move(changes), sync});
}

std::unexpected<Error> too_large(const Settings::Undo& limits) {
  return fail(codes::too_large, "it holds over {} files or {} MB that are not ignored",
              limits.max_project_files, limits.max_project_bytes >> 20);
}

}  // namespace

Result<ChangeReport> Ledger::sync(const SyncProject& order) {
  const std::shared_ptr<void> release(nullptr, [&](void*) {
    if (order.event == SyncProject::Event::files_changed) claims_.erase(order.id);
    if (order.event == SyncProject::Event::files_will_change) claims_[order.id] = order.claims;
  });
  TRY(load());
  const auto snapshot = context_.policy->latest();
  const Settings::Undo& limits = snapshot->settings.undo;
  Result<> recorded;
  if (Clock::now() < refused_until_ && limits == refused_under_) {
    recorded = too_large(limits);
  } else if (project_.is_complete || order.event == SyncProject::Event::job_will_start) {
    // Who has ended is settled before the look, so that none of their changes can come after it.
    storage::ProjectRecord next = project_;
    std::erase_if(next.running, [&](const storage::Origin& job) {
      return (order.event == SyncProject::Event::job_ended && job.job == order.job.job) ||
             (inherited_.contains(job.id) && has_ended(job));
    });
    if (order.event == SyncProject::Event::job_will_start) next.running.push_back(order.job);
    recorded = record_changes(order, *snapshot, std::move(next));
    if (!recorded && recorded.error().code == codes::too_large) {
      refused_until_ = Clock::now() + refusal_time;
      refused_under_ = limits;
      recorded = too_large(limits);
      TRY(forget());
    } else if (!recorded && order.event == SyncProject::Event::job_ended) {
      inherited_.insert(order.id);
    }
  }
  ChangeReport report = order.wants_report ? TRY(report_on(order.id)) : ChangeReport();
  if (!recorded) report.gap = fmt::format("{}, as {}", project_.root, recorded.error().message);
  return report;
}

Result<> Ledger::load() {
  if (is_loaded_) return {};
  // An earlier ledger's last words may be in the journal still.
  if (std::ranges::count(context_.history->projects_at(project_.root), project_.root) > 0)
    TRY(store(context_, {}, Sync::readable));
  TRY(context_.database().read([&](const storage::Transaction& view) {
    for (storage::ProjectRecord& stored : storage::projects_in(view)) {
      if (stored.root == project_.root) project_ = std::move(stored);
    }
    storage::scan_baseline(view, project_.root, [&](std::string_view path, storage::BaselineEntry entry) {
      // A copy that a power cut has lost is made again.
      if (entry.version.form == storage::Version::Form::file &&
          !context_.history->contents.has(entry.version.content)) {
        entry.stamp = 0;
      }
      baseline_.put(path, std::move(entry));
    });
  }));
  for (const storage::Origin& job : project_.running) inherited_.insert(job.id);
  remembered_from_ = project_.next;
  is_loaded_ = true;
  return {};
}

bool Ledger::has_ended(const storage::Origin& job) const {
  auto spool = os::open_file(JobPaths(context_.home, job.job).output);
  return !spool || os::Spool(std::move(spool->fd)).header().has_ended();
}

Result<> Ledger::record_changes(const SyncProject& order, const Snapshot& snapshot,
                                storage::ProjectRecord next) {
  const Settings::Undo& limits = snapshot.settings.undo;
  History& history = *context_.history;
  next.next = history.next_position();
  next.is_complete = true;
  const size_t most_entries =
      project_.is_complete ? tree::LiveList::max_entries : 2 * limits.max_project_files;
  const tree::SharedFolder now =
      TRY(list_.refresh(snapshot.paths, context_.closing.get_token(), most_entries));
  storage::Contents::Lease lease(history.contents);
  Baseline::Difference difference =
      TRY(baseline_.compare(now, {*snapshot.paths, lease, limits.max_file_bytes}, limits,
                            [&] { return context_.closing.stop_requested(); }));

  storage::Changes changes;
  storage::Checkpoint checkpoint;
  if (!project_.is_complete) {
    if (difference.is_too_large) return too_large(limits);
    TRY(store_first(difference.updates));
  } else {
    checkpoint = attribute(std::move(difference.steps), order);
    if (!checkpoint.steps.empty()) changes.push_back(checkpoint.stored_at(project_.next));
    for (const auto& [path, entry] : difference.updates)
      changes.push_back(storage::baseline_change(project_, path, entry));
  }
  size_t bytes = 0;
  for (const storage::Change& change : changes) bytes += change.value ? change.value->size() : 0;
  changes.push_back(next.stored());
  // With nothing else to keep, the store's order is enough: a job's own record follows this one.
  if (changes.size() == 1) {
    context_.post.send(Write{std::move(changes)});
  } else {
    TRY(store(context_, std::move(changes)));
  }
  baseline_.apply(std::move(difference.updates), now);
  const Position position = std::exchange(project_, std::move(next)).next;
  if (checkpoint.steps.size() > max_recent_steps) {
    remembered_from_ = position;
  } else if (!checkpoint.steps.empty()) {
    recent_.emplace_back(position, std::move(checkpoint));
  }
  for (; recent_.size() > max_recent; recent_.pop_front())
    remembered_from_ = std::max(remembered_from_, recent_.front().first);
  if (history.is_tidying_due(bytes, limits.keep_bytes)) context_.post.send(TidyHistory{});
  if (difference.is_too_large) return too_large(limits);
  return {};
}

/// The kernel does not say who made a change. It goes to the job that a call is waiting on, else to the
/// newest.
storage::Checkpoint Ledger::attribute(std::vector<storage::Step> steps, const SyncProject& order) const {
  const auto& running = project_.running;
  storage::Checkpoint checkpoint{{project_.next}, epoch_ms(), project_.root, running.size() > 1};
  if (!running.empty()) {
    const auto own = std::ranges::find(running, order.id, &storage::Origin::id);
    checkpoint.origin = own != running.end() && order.is_awaited ? *own : running.back();
  }
  std::erase_if(steps, [&](const storage::Step& step) {
    return is_claimed(step.path) || (running.empty() && step.before.form == storage::Version::Form::unknown);
  });
  checkpoint.steps = std::move(steps);
  return checkpoint;
}

bool Ledger::is_claimed(std::string_view path) const {
  for (const auto& [id, claims] : claims_) {
    for (std::string_view at = path; at != "/"; at = os::parent_of(at)) {
      const auto claim = claims.find(at);
      if (claim != claims.end() && (claim->second || at == path)) return true;
    }
  }
  return false;
}

/// In pieces, under a record that says the baseline is not whole yet.
Result<> Ledger::store_first(const Baseline::Updates& updates) {
  project_.next = context_.history->next_position();
  context_.history->set_has_baseline(project_.root, true);
  storage::Changes changes = {project_.stored()};
  for (const auto& [path, entry] : updates) {
    changes.push_back(storage::baseline_change(project_, path, entry));
    if (changes.size() == entries_per_write) TRY(store(context_, std::exchange(changes, {})));
  }
  return store(context_, std::move(changes));
}

Result<> Ledger::forget() {
  TRY(load());
  project_ = {project_.root};
  if (std::ranges::count(context_.history->projects_at(project_.root), project_.root) == 0) return {};
  TRY(store_first(baseline_.removal_of_all()));
  baseline_ = Baseline(project_.root);
  TRY(store(context_, {project_.removal()}, Sync::readable));
  context_.history->set_has_baseline(project_.root, false);
  return {};
}

Result<ChangeReport> Ledger::report_on(Position id) const {
  ChangeReport report;
  if (id > remembered_from_) {
    for (const auto& [position, checkpoint] : recent_) {
      if (checkpoint.origin.id == id) report.add(checkpoint);
    }
    return report;
  }
  TRY(store(context_, {}, Sync::readable));
  TRY(context_.database().read([&](const storage::Transaction& view) {
    storage::scan_checkpoints(view, id, [&](storage::StoredCheckpoint& stored) {
      if (stored.head.origin.id != id) return true;
      stored.head.steps = stored.steps();
      report.add(stored.head);
      return true;
    });
  }));
  return report;
}

}  // namespace deskhand
