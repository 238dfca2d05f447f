#pragma once

#include "actors/job/job_handle.hpp"

/// A program that a tool runs for its own ends, in the sandbox and within the call.
namespace deskhand {

/// Runs it to its end. A failure carries the program's own words.
Task<JobHandle> run_step(Call& call, JobOrder order, std::string_view failure_code);

/// The whole output of a step, which is not redacted.
Result<std::string> output_of(const JobHandle& step);

}  // namespace deskhand
