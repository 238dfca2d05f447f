#pragma once

#include "base/json/shape.hpp"
#include "config/grant.hpp"
#include "storage/change.hpp"

/// An autopilot run, stored as JSON. A later release may only add optional fields.
namespace deskhand::storage {

enum class RunMode : uint8_t { plan, review, execute, fix, pr };
DESKHAND_ENUM_NAMES(RunMode, "plan", "review", "execute", "fix", "pr");

enum class RunStatus : uint8_t { running, succeeded, failed, cancelled, interrupted, applied, discarded };
DESKHAND_ENUM_NAMES(RunStatus, "running", "succeeded", "failed", "cancelled", "interrupted", "applied",
                    "discarded");

/// How a step ended. From `timeout` on, these are the reasons of the fallback policy.
enum class Verdict : uint8_t {
  running,
  succeeded,
  cancelled,
  interrupted,
  timeout,
  non_zero_exit,
  empty_output,
  no_changes,
  rate_limit,
  command_not_found,
  auth_error,
  safety_block,
  approval_required
};
DESKHAND_ENUM_NAMES(Verdict, "running", "succeeded", "cancelled", "interrupted", "timeout", "non_zero_exit",
                    "empty_output", "no_changes", "rate_limit", "command_not_found", "auth_error",
                    "safety_block", "approval_required");

/// One agent's attempt, or one validation. Its texts are redacted.
struct RunStep {
  /// Empty for a validation.
  std::string agent;
  /// Chosen and stored before the job starts, so that a restart never runs it twice.
  std::string job;
  bool has_started = false;
  /// The session that it goes on with, and the one that the agent announced.
  std::string resumes;
  std::string session;
  /// The requests in the output before this offset have been answered.
  int64_t answered = 0;
  Verdict verdict = Verdict::running;
  /// The agent's last words, or the end of the validation's output.
  std::string said;
  std::string problem;

  void describe(json::Fields& fields) {
    fields.required("agent", agent);
    fields.required("job", job);
    fields.required("started", has_started);
    fields.required("resumes", resumes);
    fields.required("session", session);
    fields.required("answered", answered);
    fields.required("verdict", verdict);
    fields.required("said", said);
    fields.required("problem", problem);
  }
};

/// Where a run in a repository works. All paths are real.
struct Worktree {
  /// The top of the owner's checkout.
  std::string repository;
  std::string folder;
  std::string branch;
  /// What the owner's files are taken with: all but the hidden ones.
  std::vector<std::string> pathspecs;
  /// Empty until the worktree is ready.
  std::string git_folder;
  /// The commit of the owner's files as they were, and whether some of that was uncommitted.
  std::string base;
  bool has_owners_work = false;
  /// The commits before and after the latest instruction's work.
  std::string parent;
  std::string tip;
  /// The tip's.
  std::string tree;

  void describe(json::Fields& fields) {
    fields.required("repository", repository);
    fields.required("folder", folder);
    fields.required("branch", branch);
    fields.required("pathspecs", pathspecs);
    fields.required("gitFolder", git_folder);
    fields.required("base", base);
    fields.required("hasOwnersWork", has_owners_work);
    fields.required("parent", parent);
    fields.required("tip", tip);
    fields.required("tree", tree);
  }
};

struct RunRecord {
  std::string id;
  RunMode mode = RunMode::plan;
  RunStatus status = RunStatus::running;
  int64_t created_ms = 0;
  std::string conversation;
  std::vector<Grant> grants;
  /// The `cwd` that was given.
  std::string folder;
  /// The task, then each follow-up. Redacted.
  std::vector<std::string> instructions;
  /// Of each attempt; nothing leaves it to the agent's setting.
  std::optional<int64_t> time_limit_ms;
  std::vector<std::string> chain;
  /// A shell command, and where it would run in the owner's checkout.
  std::string validation;
  std::string validation_folder;
  /// Nothing for a run that only reads, or works in place under `checkpoint`.
  std::optional<Worktree> worktree;
  std::string checkpoint;
  int64_t checkpoint_steps = 0;
  std::vector<RunStep> steps;
  /// Where the steps of the latest instruction begin.
  int64_t first_step = 0;
  /// The first few hundred, from the top of the repository or from `folder`.
  std::vector<std::string> changed;
  int64_t changed_count = 0;
  /// What went wrong outside any step.
  std::string problem;

  // Not stored.
  std::vector<std::string> progress;
  int64_t revision = 0;

  bool only_reads() const { return mode < RunMode::execute; }
  bool is_running() const { return status == RunStatus::running; }
  bool holds_work() const { return worktree && !worktree->git_folder.empty(); }
  /// The newest attempt that succeeded.
  const RunStep* last_success() const {
    const auto found = std::find_if(steps.rbegin(), steps.rend(), [](const RunStep& step) {
      return !step.agent.empty() && step.verdict == Verdict::succeeded;
    });
    return found == steps.rend() ? nullptr : &*found;
  }
  void set_changed(std::vector<std::string> names) {
    changed_count = std::ssize(names);
    names.resize(std::min<size_t>(names.size(), 500));
    changed = std::move(names);
  }
  Change stored() const { return {Table::runs, id, json::to_text(*this)}; }

  void describe(json::Fields& fields) {
    fields.required("id", id);
    fields.required("mode", mode);
    fields.required("status", status);
    fields.required("createdMs", created_ms);
    fields.required("conversation", conversation);
    fields.required("grants", grants);
    fields.required("cwd", folder);
    fields.required("instructions", instructions);
    fields.optional("timeLimitMs", time_limit_ms);
    fields.required("chain", chain);
    fields.required("validation", validation);
    fields.required("validationFolder", validation_folder);
    fields.optional("worktree", worktree);
    fields.required("checkpoint", checkpoint);
    fields.required("checkpointSteps", checkpoint_steps);
    fields.required("steps", steps);
    fields.required("firstStep", first_step);
    fields.required("changed", changed);
    fields.required("changedCount", changed_count);
    fields.required("problem", problem);
  }
};

/// An agent that has hit its limit is skipped until then.
struct RestRecord {
  int64_t until_ms = 0;
  void describe(json::Fields& fields) { fields.required("untilMs", until_ms); }
};

}  // namespace deskhand::storage
