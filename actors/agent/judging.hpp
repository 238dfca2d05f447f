#pragma once

#include "actors/agent/transcript.hpp"
#include "base/os/job/spool.hpp"
#include "storage/runs.hpp"

/// How an attempt went. Exit 0 proves nothing, so the events and the files decide.
namespace deskhand::agent {

using storage::Verdict;

struct Evidence {
  AgentFormat format;
  const Transcript& seen;
  os::SpoolHeader ending;
  /// The end of its standard error.
  std::string complaint;
  bool has_changed_files = false;
};

struct Judgement {
  Verdict verdict;
  std::string problem;
};

/// `run` has the changes so far.
Judgement judge(const storage::RunRecord& run, Evidence evidence);

/// Unless the program ended by itself.
std::optional<Verdict> verdict_of_keeper(os::JobStatus status);

/// What an error's text tells: a limit, a login or a refusal; else `non_zero_exit`.
Verdict verdict_on(std::string_view problem);

/// When an agent that has hit a limit may be tried again.
int64_t rest_until(const Transcript& seen, std::string_view problem, int64_t now_ms);

}  // namespace deskhand::agent
