#pragma once

#include "actors/job/job_handle.hpp"

namespace deskhand::tools {

/// The owner's `git` with these arguments, set up never to wait for a person or take a lock that it can do
/// without.
JobOrder git_order(const std::string& folder, const std::vector<std::string>& arguments,
                   std::string input = {});

/// Runs a step to its end, in the sandbox. A failure carries git's own words.
Task<JobHandle> run_git(Call& call, JobOrder order);

/// The whole output of a step, which is not redacted.
Result<std::string> output_of(const JobHandle& step);

/// Fails if a caller's revision could be taken for an option.
Result<> check_revision(const std::string& revision);

/// Pathspecs for exactly these names (all, if none), less what is hidden in the folder: the sandbox shows
/// that as deleted, and git must not record it so.
Result<std::vector<std::string>> pathspecs(const Call& call, const std::string& folder,
                                           const std::vector<std::string>& names);

}  // namespace deskhand::tools
