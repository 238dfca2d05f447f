#pragma once

#include "actors/job/excerpt.hpp"
#include "actors/job/job_handle.hpp"

/// Turning a job's spool into replies.
namespace deskhand::tools {

struct JobFacts {
  std::string id;
  os::JobStatus status = os::JobStatus::queued;
  std::optional<int64_t> exit_code;
  std::optional<std::string> signal;
  std::optional<int64_t> next_offset;

  static JobFacts of(const std::string& id, const os::SpoolHeader& state);

  void describe(json::Fields& fields) {
    fields.required("processId", id);
    fields.required("status", status);
    fields.required("exitCode", exit_code);
    fields.required("signal", signal);
    fields.optional("nextOffset", next_offset);
  }
};

/// The output from `offset` (negative: from the end) on, or a terminal's screen; then a line with the status.
Result<Text<JobFacts>> output_from(Call& call, const JobHandle& job, int64_t offset,
                                   std::optional<int64_t> most);

/// The start and the end of the output, with a count of what lies between; then a line with the status.
Result<Text<JobFacts>> output_overview(Call& call, const JobHandle& job, std::optional<int64_t> most);

/// `output`, then a line with the status and the call's notes. Reading goes on at `next`.
Text<JobFacts> with_status(Call& call, const JobHandle& job, const os::SpoolHeader& state, std::string output,
                           uint64_t next);

}  // namespace deskhand::tools
