#include "tools/autopilot/report.hpp"

#include "actors/agent/prompts.hpp"
#include "actors/job/excerpt.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/git/git.hpp"
#include "tools/undo/listing.hpp"

namespace deskhand::tools {
namespace {

using storage::RunRecord;
using storage::RunStatus;
using storage::RunStep;
using storage::Verdict;

constexpr size_t task_bytes = 100;
constexpr size_t room_for_advice = 1024;

std::span<const RunStep> latest_steps(const RunRecord& run) {
  return std::span(run.steps).subspan(run.first_step);
}

std::string line_of(const RunRecord& run, const RunStep& step) {
  const std::string name = step.agent.empty() ? fmt::format("Validation `{}`", run.validation) : step.agent;
  return fmt::format("{}: {}{}{}\n", name, name_of(step.verdict),
                     step.has_started ? fmt::format(" (processId {})", step.job) : "",
                     step.problem.empty() ? "" : ". " + text::replace_all(step.problem, "\n", " "));
}

std::string outcome_of(const RunRecord& run) {
  std::string told;
  const auto steps = latest_steps(run);
  const auto spoke = std::find_if(steps.rbegin(), steps.rend(), [](const RunStep& step) {
    return !step.agent.empty() && !step.said.empty();
  });
  if (spoke != steps.rend()) told += fmt::format("\n{}\n", spoke->said);
  if (!steps.empty() && steps.back().agent.empty() && steps.back().verdict != Verdict::succeeded)
    told += fmt::format("\nThe validation's output ends:\n{}\n", text::trim(steps.back().said));
  if (run.mode == storage::RunMode::fix && run.validation.empty())
    told += "\nNothing was validated: the project has no known command for that.\n";
  return told;
}

Task<std::string> diff_of(Call& call, const RunRecord& run, size_t room) {
  if (!run.worktree) co_return co_await checkpoint_diff(call, run.checkpoint, room);
  const storage::Worktree& worktree = *run.worktree;
  const JobHandle step = CO_TRY(co_await run_git(
      call, git_order(worktree.repository, {"diff-tree", "-p", "--find-renames", "--end-of-options",
                                            worktree.base, worktree.tip})));
  Excerpt part = CO_TRY(excerpt(call, step.output(), step.state(), 0, room));
  if (part.end < step.state().written)
    part.text += fmt::format("\n[The rest is left out: git diff {} {}]\n", worktree.base, worktree.tip);
  co_return std::move(part.text);
}

std::string advice_on(const RunRecord& run) {
  if (run.is_running()) return "Follow it by autopilot_status with this jobId.";
  if (run.status == RunStatus::discarded && run.worktree && run.changed_count > 0)
    return fmt::format("Until git prunes it, its work is in the commit {}.", run.worktree->tip);
  if (run.status >= RunStatus::applied) return {};
  std::string advice = "autopilot_continue gives it a follow-up.";
  if (run.holds_work()) {
    advice += fmt::format(
        " The work is on the branch {}, in {}, and not yet in the owner's files. autopilot_finish applies or "
        "discards it.",
        run.worktree->branch, run.worktree->folder);
    if (run.mode == storage::RunMode::pr)
      advice += " Nothing is pushed: use git_push, then git_pull_request.";
    if (run.worktree->has_owners_work)
      advice += " The branch also has a commit of the owner's uncommitted work.";
  } else if (!run.worktree && run.changed_count > 0) {
    advice += fmt::format(" The files were changed in place; undo takes that back with checkpointId {}.",
                          run.checkpoint);
  }
  return advice;
}

}  // namespace

RunFacts RunFacts::of(const RunRecord& run) {
  RunFacts facts{run.id, run.mode, run.status, run.folder, text::abridge(run.instructions[0], task_bytes)};
  if (run.holds_work() || (run.worktree && run.is_running())) facts.worktree = run.worktree->folder;
  if (facts.worktree ||
      (run.worktree && run.mode == storage::RunMode::pr && run.status == RunStatus::applied))
    facts.branch = run.worktree->branch;
  if (!run.checkpoint.empty() && run.changed_count > 0) facts.checkpoint = run.checkpoint;
  facts.changed = run.changed;
  for (const RunStep& step : latest_steps(run)) {
    if (step.agent.empty()) {
      facts.validation = step.verdict;
    } else {
      facts.attempts.push_back(
          {step.agent, step.has_started ? std::optional(step.job) : std::nullopt, step.verdict});
    }
  }
  if (const RunStep* success = run.last_success(); success != nullptr && run.mode == storage::RunMode::pr) {
    const std::string message = agent::commit_message(run, success->said);
    std::string_view rest = message;
    facts.title = text::take_until(rest, '\n');
    facts.body = text::trim(rest);
  }
  return facts;
}

std::string headline_of(const RunRecord& run) {
  return fmt::format("{}  {}  {} in {}: {}\n", run.id, name_of(run.status), name_of(run.mode), run.folder,
                     json::quote(text::abridge(run.instructions[0], task_bytes)));
}

Task<Text<RunFacts>> report_on(Call& call, RunRecord run) {
  std::string told = headline_of(run);
  for (const RunStep& step : latest_steps(run)) told += line_of(run, step);
  if (!run.problem.empty()) told += run.problem + "\n";
  if (run.is_running()) {
    for (const std::string& line : run.progress) told += fmt::format("  {}\n", line);
  } else if (run.status < RunStatus::applied) {
    told += outcome_of(run);
  }
  const size_t bound =
      std::max(static_cast<size_t>(call.settings().security.max_output_bytes), 2 * room_for_advice) -
      room_for_advice;
  told = text::abridge(told, bound);
  if (!run.is_running() && run.status < RunStatus::applied && run.changed_count > 0 && told.size() < bound) {
    call.job_folder = run.folder;
    const auto diff = co_await diff_of(call, run, bound - told.size());
    told += fmt::format("\n{}", diff ? *diff : fmt::format("[No diff: {}]\n", diff.error().message));
  }
  if (std::string advice = advice_on(run); !advice.empty()) call.notes.push_back(std::move(advice));
  co_return Text<RunFacts>{std::move(told), RunFacts::of(run)};
}

}  // namespace deskhand::tools
