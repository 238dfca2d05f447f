#include "actors/road/coverage.hpp"

#include "actors/road/call.hpp"
#include "actors/workspace/capture.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "base/tree/project.hpp"

namespace deskhand {
namespace {

using storage::Step;
using Event = SyncProject::Event;
using Form = storage::Version::Form;

constexpr size_t max_projects_per_job = 4;
constexpr size_t max_listed = 500;
constexpr size_t max_title_bytes = 200;

/// The folders on the way to each target may come or go with it.
Coverage::Targets with_parents(Coverage::Targets targets, std::string_view home) {
  for (const auto& [path, is_tree] : Coverage::Targets(targets)) {
    for (std::string_view at = os::parent_of(path);
         tree::can_be_project(at, home) && targets.try_emplace(std::string(at), false).second;) {
      at = os::parent_of(at);
    }
  }
  return targets;
}

std::string common_folder(const Coverage::Targets& targets) {
  std::string_view folder = os::parent_of(targets.begin()->first);
  for (const auto& [path, is_tree] : targets) {
    while (!os::is_within(os::parent_of(path), folder)) folder = os::parent_of(folder);
  }
  return std::string(folder);
}

}  // namespace

storage::Origin Coverage::origin(std::string_view title, std::string job) {
  if (id_ == 0) id_ = call_.context.history->next_position();
  return {id_, call_.request->tool, text::abridge(title, max_title_bytes),
          call_.request->caller.conversation(), std::move(job)};
}

Task<> Coverage::sync(std::set<std::string> roots, SyncProject order) {
  for (const std::string& root : roots) {
    order.root = root;
    auto report = co_await call_.ask(order);
    if (report) {
      report_.add(std::move(*report));
    } else {
      report_.gap = fmt::format("{}: {}", root, report.error().message);
    }
  }
  co_return {};
}

/// Sorted.
Result<std::vector<std::string>> Coverage::paths_in(const Targets& targets) {
  const Settings::Undo& limits = call_.settings().undo;
  std::vector<std::string> reals;
  for (const auto& [path, is_tree] : targets) {
    const size_t first = reals.size();
    reals.push_back(path);
    uint64_t bytes = 0;
    for (size_t i = first; is_tree && i < reals.size(); ++i) {
      const os::FileInfo info = os::inspect(reals[i]).value_or(os::FileInfo{});
      if (std::cmp_less_equal(info.size, limits.max_file_bytes)) bytes += info.size;
      if (info.kind == os::Kind::directory) {
        for (const os::Entry& entry : os::list_folder(reals[i]))
          reals.push_back(os::join(reals[i], entry.name));
      }
      if (i > first && (std::cmp_greater(reals.size() - first, limits.max_project_files) ||
                        std::cmp_greater(bytes, limits.max_project_bytes))) {
        return fail(codes::too_large, "{}, as it holds over {} files or {} MB", path,
                    limits.max_project_files, limits.max_project_bytes >> 20);
      }
    }
  }
  std::ranges::sort(reals);
  reals.erase(std::ranges::unique(reals).begin(), reals.end());
  return reals;
}

Result<std::vector<storage::BaselineEntry>> Coverage::capture(const std::vector<std::string>& reals,
                                                              bool may_stop) {
  return Capturer{call_.paths(), *lease_, call_.settings().undo.max_file_bytes}.capture_all(
      reals, [&] { return may_stop && call_.should_stop(); });
}

Task<> Coverage::cover_files(Targets targets, std::string title) {
  if (targets.empty() || call_.context.workspace) co_return {};
  files_ = {origin(title), epoch_ms(), common_folder(targets)};
  for (const auto& [path, is_tree] : targets) {
    for (std::string& root : call_.context.history->projects_at(path)) {
      if (is_tree || os::is_within(path, root)) file_projects_.insert(std::move(root));
    }
  }
  targets_ = with_parents(std::move(targets), call_.context.home.user);
  lease_.emplace(call_.context.history->contents);
  CO_TRY(co_await sync(file_projects_, {.event = Event::files_will_change, .id = id_, .claims = targets_}));
  const auto reals = paths_in(targets_);
  if (!reals) {
    report_.gap = reals.error().message;
    co_return {};
  }
  auto found = capture(*reals, true);
  if (!found) co_return fail(found.error().code, "Nothing was changed: for undo, {}.", found.error().message);
  for (size_t i = 0; i < reals->size(); ++i) {
    storage::Version& version = (*found)[i].version;
    // If the gateway dies now, the files are what undo must bring back.
    storage::Version after = version.form == Form::folder ? version : storage::Version{Form::unknown};
    files_.steps.push_back({(*reals)[i], std::move(version), std::move(after)});
  }
  files_position_ = call_.context.history->next_position();
  co_return co_await call_.ask(Write{{files_.stored_at(files_position_)}});
}

storage::Version Coverage::before(const std::string& real) const {
  const auto step = std::ranges::lower_bound(files_.steps, real, {}, &Step::path);
  return step != files_.steps.end() && step->path == real ? step->before : storage::Version{Form::unknown};
}

Task<> Coverage::seal_files() {
  if (!lease_) co_return {};
  if (files_position_ != 0) {
    std::vector<std::string> reals = paths_in(targets_).value_or(std::vector<std::string>());
    for (const Step& step : files_.steps) reals.push_back(step.path);
    std::ranges::sort(reals);
    reals.erase(std::ranges::unique(reals).begin(), reals.end());
    auto found = CO_TRY(capture(reals, false));
    std::vector<Step> steps;
    for (size_t i = 0; i < reals.size(); ++i) {
      const auto known = std::ranges::lower_bound(files_.steps, reals[i], {}, &Step::path);
      Step step{reals[i],
                known != files_.steps.end() && known->path == reals[i] ? known->before : storage::Version(),
                std::move(found[i].version)};
      if (step.before != step.after) steps.push_back(std::move(step));
    }
    files_.steps = std::move(steps);
    report_.add(files_);
    const storage::Position position = std::exchange(files_position_, 0);
    storage::Change record =
        files_.steps.empty() ? storage::checkpoint_removal(position) : files_.stored_at(position);
    const size_t bytes = record.value ? record.value->size() : 0;
    // The store takes it before the call's own record, which is waited for.
    call_.context.post.send(Write{{std::move(record)}});
    if (call_.context.history->is_tidying_due(bytes, call_.settings().undo.keep_bytes))
      call_.context.post.send(TidyHistory{});
  }
  lease_.reset();
  co_return co_await sync(std::exchange(file_projects_, {}),
                          {.event = Event::files_changed, .id = id_, .claims = std::move(targets_)});
}

/// Where it runs and where it goes; failing those, the projects that it names.
std::set<std::string> Coverage::projects_of_job(const std::string& folder) {
  const std::string& home = call_.context.home.user;
  std::set<std::string> roots;
  const auto add = [&](std::optional<std::string> root) {
    if (!root || roots.contains(*root)) return;
    if (roots.size() == max_projects_per_job) {
      report_.gap = fmt::format("{}, as a command has at most {} projects", *root, max_projects_per_job);
    } else {
      roots.insert(std::move(*root));
    }
  };
  add(call_.context.history->project_of(folder, home));
  for (const std::string& entered : entered_folders) add(call_.context.history->project_of(entered, home));
  if (roots.empty()) {
    for (const std::string& path : named_paths) add(tree::marked_project_of(path, home));
  }
  if (roots.empty()) report_.gap = fmt::format("{}, which is no project. Set cwd to one", folder);
  std::erase_if(roots, [&](const std::string& root) {
    if (call_.paths().rule_for(root).access < os::Access::writable) return true;
    if (call_.snapshot().paths->rule_for(root).access >= os::Access::read_only) return false;
    report_.gap = fmt::format("{}, which only a grant opens", root);
    return true;
  });
  return roots;
}

Task<> Coverage::cover_job(storage::JobRecord& job) {
  if (call_.context.workspace) co_return {};
  const std::set<std::string> roots = projects_of_job(job.folder);
  SyncProject order{.event = Event::job_will_start, .job = origin(job.command, job.id)};
  order.id = id_;
  job.checkpoint = storage::checkpoint_name(id_);
  job.set_project_roots(roots);
  started_job_ = true;
  follow(job, nullptr);
  CO_TRY(co_await sync(roots, std::move(order)));
  if (!call_.should_stop()) co_return {};
  co_return fail(codes::not_ready,
                 "Nothing ran: copying the project for undo took too long. It is done now; repeat the call.");
}

void Coverage::follow(const storage::JobRecord& job, std::shared_ptr<const os::Spool> spool) {
  if (job.checkpoint.empty() || (call_.request->caller.is_owner && !started_job_)) return;
  job_ = job;
  spool_ = std::move(spool);
  id_ = storage::checkpoint_id(job.checkpoint);
}

Task<> Coverage::finish(bool changes_things) {
  if (const auto sealed = co_await seal_files(); !sealed) report_.gap = sealed.error().message;
  if (!job_) co_return {};
  is_job_running_ = spool_ && !spool_->header().has_ended();
  if (is_job_running_ && !changes_things) {
    job_.reset();
    co_return {};
  }
  co_return co_await sync(job_->project_roots(), {.event = is_job_running_ ? Event::look : Event::job_ended,
                                                  .id = id_,
                                                  .job = {.job = job_->id},
                                                  .is_awaited = changes_things,
                                                  .wants_report = true});
}

std::string Coverage::summary() const {
  std::string said;
  if (job_ && !report_.changed.empty()) {
    said = fmt::format("Changed{}: {}. ", is_job_running_ ? " so far" : "",
                       few_paths(report_.changed, job_->folder));
    if (report_.is_shared) said += "Another job ran in the project, and may have made some of these. ";
  }
  if (report_.can_be_undone) said += fmt::format("checkpointId {}", storage::checkpoint_name(id_));
  return std::string(text::trim(said));
}

std::string Coverage::warning() const {
  std::vector<std::string> gaps;
  if (!report_.lost.empty())
    gaps.push_back(few_paths(report_.lost, job_ ? job_->folder : "", 5) +
                   " (ignored, unreadable or too large)");
  if (!report_.gap.empty()) gaps.push_back(report_.gap);
  return gaps.empty() ? "" : fmt::format("Undo does not cover {}.", fmt::join(gaps, ", nor "));
}

std::string Coverage::fields(json::Writer::Filter filter) const {
  const bool may_change_more = is_job_running_ && job_ && !job_->projects.empty() && report_.gap.empty();
  json::Writer out(std::move(filter));
  out.begin_object();
  if (report_.can_be_undone || may_change_more) out.key("checkpointId").string(storage::checkpoint_name(id_));
  if (job_ && lists_changes && !report_.changed.empty()) {
    out.key("changed").begin_array();
    std::for_each_n(report_.changed.begin(), std::min(report_.changed.size(), max_listed),
                    [&](const std::string& path) { out.string(path); });
    out.end_array();
  }
  return out.end_object().take();
}

}  // namespace deskhand
