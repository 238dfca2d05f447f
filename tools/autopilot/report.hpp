#pragma once

#include "actors/road/tool.hpp"
#include "storage/runs.hpp"

/// Telling a caller how a run stands.
namespace deskhand::tools {

struct RunFacts {
  struct Attempt {
    std::string agent;
    std::optional<std::string> job;
    storage::Verdict outcome = storage::Verdict::running;

    void describe(json::Fields& fields) {
      fields.required("agent", agent);
      fields.required("outcome", outcome);
      fields.optional("processId", job);
    }
  };

  std::string id;
  storage::RunMode mode = storage::RunMode::plan;
  storage::RunStatus status = storage::RunStatus::running;
  std::string folder;
  std::string task;
  std::optional<std::string> branch;
  std::optional<std::string> worktree;
  std::optional<std::string> checkpoint;
  std::vector<std::string> changed;
  std::vector<Attempt> attempts;
  std::optional<storage::Verdict> validation;
  std::optional<std::string> title;
  std::optional<std::string> body;

  static RunFacts of(const storage::RunRecord& run);

  void describe(json::Fields& fields) {
    fields.required("jobId", id);
    fields.required("status", status);
    fields.required("mode", mode);
    fields.required("cwd", folder);
    fields.required("task", task);
    fields.required("branch", branch);
    fields.optional("worktree", worktree);
    fields.optional("checkpointId", checkpoint);
    fields.required("changed", changed);
    fields.required("attempts", attempts);
    fields.optional("validation", validation);
    fields.optional("title", title);
    fields.optional("body", body);
  }
};

/// One line, for lists.
std::string headline_of(const storage::RunRecord& run);

/// Its progress; or, once it has ended, its summary, validation and diff. Then what can be done next.
Task<Text<RunFacts>> report_on(Call& call, storage::RunRecord run);

}  // namespace deskhand::tools
