#include "tools/autopilot/runs.hpp"

#include "actors/agent/confinement.hpp"
#include "actors/agent/worktree.hpp"
#include "actors/road/guards.hpp"
#include "base/text/utf8.hpp"
#include "base/tree/project.hpp"
#include "tools/git/git.hpp"
#include "tools/project/kinds.hpp"

namespace deskhand::tools {
namespace {

using storage::RunMode;
using storage::RunRecord;
using storage::RunStatus;

constexpr int64_t max_task_bytes = 200'000;
constexpr size_t max_instructions = 50;

/// The rules are those of whoever acts on the run now.
Result<> check_rules(Call& call, const RunRecord& run) {
  const std::string& folder = run.worktree ? run.worktree->repository : run.folder;
  return check_access(call, folder, run.only_reads() ? os::Access::read_only : os::Access::writable);
}

Result<> make_ready(Call& call, RunRecord& run, std::vector<std::string> chain) {
  TRY(check_rules(call, run));
  TRY(agent::check_can_confine(call, run));
  run.chain = chain.empty() ? agent_chain(call.settings()) : std::move(chain);
  if (run.chain.empty())
    return fail(codes::not_found,
                "No coding agent is enabled. The owner can see why with `deskhand agents list`.");
  if (run.worktree && !run.holds_work())
    run.worktree->pathspecs = TRY(pathspecs(call, run.worktree->repository, {}));
  run.conversation = call.request->caller.conversation();
  run.grants = call.grants;
  run.status = RunStatus::running;
  run.first_step = std::ssize(run.steps);
  run.problem.clear();
  run.progress.clear();
  return {};
}

Result<> choose_place(const Call& call, RunRecord& run) {
  const std::string& home = call.context.home.user;
  const auto repository = tree::repository_of(run.folder);
  if (repository && tree::can_be_project(*repository, home)) {
    const std::string holder = os::join(TRY(agent::make_own_folder(call, agent::worktrees_folder)), run.id);
    run.worktree = {*repository, os::join(holder, "work"), "deskhand/" + run.id};
  } else if (tree::can_be_project(run.folder, home)) {
    run.checkpoint = storage::checkpoint_name(call.context.history->next_position());
  } else {
    return fail(codes::invalid, "{} is no project, so changes in it could not be undone. Set cwd to one.",
                run.folder);
  }
  return {};
}

Result<> choose_validation(Call& call, RunRecord& run) {
  const auto project = project_at(call, run.folder);
  if (!project && project.error().code != codes::not_found) return std::unexpected(project.error());
  if (!project || !project->commands.contains("validation")) return {};
  run.validation = project->commands.at("validation");
  run.validation_folder = project->folder;
  return check_command(call, run.validation);
}

Task<RunRecord> put(Call& call, RunRecord run) {
  CO_TRY(co_await call.ask(PutRun{run}));
  co_return run;
}

Result<> check_open(const RunRecord& run) {
  if (run.is_running())
    return fail(codes::conflict,
                "The run is still going on. Wait for it with autopilot_status, or cancel it.");
  if (run.status < RunStatus::applied) return {};
  return fail(codes::conflict, "The run has been {}. Start a new one.", name_of(run.status));
}

/// git writes LF where a file had CRLF that its attributes normalise.
constexpr const char* apply_script = R"sh(set -eo pipefail
ending() { xargs -0r git --literal-pathspecs ls-files -z --eol -- | sed -zn "s|^i/lf *w/$1 [^\t]*\t||p"; }
mapfile -d '' crlf < <(git diff-tree -r -z --name-only --diff-filter=M --end-of-options "$1" "$2" | ending crlf)
git diff-tree -p --binary --end-of-options "$1" "$2" | git apply --whitespace=nowarn
((${#crlf[@]} == 0)) || printf '%s\0' "${crlf[@]}" | ending lf | xargs -0r sed -zi 's/\n/\r\n/g' --
)sh";

/// As a job, so that it gets a checkpoint.
Task<> apply_work(Call& call, const storage::Worktree& worktree, const std::vector<std::string>& names) {
  for (const std::string& name : names)
    CO_TRY(check_access(call, os::join(worktree.repository, name), os::Access::writable));
  JobOrder order{{.arguments = {"/bin/bash", "-c", apply_script, "apply", worktree.base, worktree.tip},
                  .folder = worktree.repository}};
  const auto applied = co_await run_as_job(call, std::move(order), "apply " + worktree.branch);
  if (applied && applied->meta.status == os::JobStatus::succeeded) co_return {};
  if (applied)
    co_return fail(codes::deadline, "It is still being applied: {} Then discard the run.", applied->text);
  if (applied.error().code != codes::git) co_return std::unexpected(applied.error());
  CO_TRY(co_await call.coverage.finish(true));
  // git checks the whole patch first, but can fail while it writes.
  if (!call.coverage.changed().empty())
    co_return fail(codes::io, "It was applied only in part; undo takes that back. {}",
                   applied.error().message);
  co_return fail(codes::conflict,
                 "Nothing was applied, as the files have changed since the run began. Merge the branch {} "
                 "with git, then discard the run. {}",
                 worktree.branch, applied.error().message);
}

}  // namespace

void RunOrder::describe(json::Fields& fields) {
  fields.required("task", task).within(1, max_task_bytes);
  fields.required("cwd", folder);
  fields.optional("mode", mode, "plan and review only read. fix also validates. pr drafts a title and body.");
  fields.optional("constraints", constraints).within(0, max_task_bytes);
  fields.optional("timeoutMs", time_limit_ms, "Of each attempt.").within(1, 86'400'000);
}

std::string RunOrder::summary() const {
  return fmt::format("Give a coding agent this task, in {} mode, in {}\n{}\n{}", name_of(mode), folder.real,
                     task, constraints);
}

Task<RunRecord> start_run(Call& call, const RunOrder& order, std::vector<std::string> chain) {
  RunRecord run{
      .id = new_job_id(), .mode = order.mode, .created_ms = epoch_ms(), .folder = order.folder.real};
  if (os::inspect(run.folder).value_or(os::FileInfo{}).kind != os::Kind::directory)
    co_return fail(codes::invalid, "{} is not a directory.", run.folder);
  if (!text::is_utf8(run.folder))
    co_return fail(codes::invalid, "The real path of cwd is not UTF-8, which the agents need.");
  run.time_limit_ms = order.time_limit_ms;
  run.instructions = {call.redactor()->apply(
      order.task + (order.constraints.empty() ? "" : "\n\nConstraints: ") + order.constraints)};
  if (!run.only_reads()) CO_TRY(choose_place(call, run));
  if (run.mode == RunMode::fix) CO_TRY(choose_validation(call, run));
  CO_TRY(make_ready(call, run, std::move(chain)));
  co_return co_await put(call, std::move(run));
}

Task<RunRecord> find_run(Call& call, std::string id) {
  co_return co_await call.ask(AwaitRun{std::move(id)});
}

Task<RunRecord> continue_run(Call& call, std::string id, std::string follow_up) {
  const auto turn = CO_TRY(co_await call.take_turn("run " + id));
  RunRecord run = CO_TRY(co_await find_run(call, id));
  CO_TRY(check_open(run));
  if (run.instructions.size() == max_instructions)
    co_return fail(codes::conflict, "A run takes at most {} instructions. Start a new one.",
                   max_instructions);
  run.instructions.push_back(call.redactor()->apply(std::move(follow_up)));
  if (run.worktree) run.worktree->parent.clear();
  CO_TRY(make_ready(call, run, {}));
  co_return co_await put(call, std::move(run));
}

Task<RunRecord> finish_run(Call& call, std::string id, Ending ending) {
  const auto turn = CO_TRY(co_await call.take_turn("run " + id));
  RunRecord run = CO_TRY(co_await call.ask(
      AwaitRun{id, ending == Ending::apply ? Instant() : call.deadline, ending != Ending::apply}));
  if (ending == Ending::cancel) co_return run;
  CO_TRY(check_open(run));
  if (!call.request->caller.is_owner || ending == Ending::apply) CO_TRY(check_rules(call, run));
  if (!run.worktree && run.changed_count > 0) {
    co_return fail(codes::conflict,
                   "The run changed the files in place. To take that back: undo with checkpointId {}.",
                   run.checkpoint);
  }
  if (ending == Ending::apply && !run.holds_work())
    co_return fail(codes::conflict, "The run has no changes to apply.");
  if (run.holds_work()) {
    // Someone may have worked in the worktree since.
    const std::string shown = run.worktree->tip;
    run.worktree->parent.clear();
    const auto names =
        os::inspect(run.worktree->folder)
            ? co_await agent::commit_work(call, *run.worktree, "Keep later changes in the worktree\n")
            : run.changed;
    if (ending == Ending::apply) {
      run.set_changed(CO_TRY(names));
      if (run.worktree->tip != shown && !call.approved_summary.empty()) {
        CO_TRY(co_await put(call, std::move(run)));
        co_return fail(codes::conflict,
                       "The worktree has changed since the owner saw the diff. Nothing was applied; repeat "
                       "the call to ask again.");
      }
      if (names->empty()) co_return fail(codes::conflict, "The run has no changes to apply.");
      call.coverage.lists_changes = false;
      CO_TRY(co_await apply_work(call, *run.worktree, *names));
    }
  }
  if (run.holds_work()) {
    const auto removed = co_await agent::remove_worktree(call, *run.worktree,
                                                         ending == Ending::apply && run.mode == RunMode::pr);
    if (!removed) call.notes.push_back("Its worktree could not be removed. " + removed.error().message);
    run.worktree->git_folder.clear();
  }
  run.status = ending == Ending::apply ? RunStatus::applied : RunStatus::discarded;
  co_return co_await put(call, std::move(run));
}

}  // namespace deskhand::tools
