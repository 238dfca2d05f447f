#pragma once

#include "actors/job/job_handle.hpp"

/// Starting commands and waiting for them.
namespace deskhand::tools {

/// A command line as a job, with the vault secrets that it names in its environment.
JobOrder shell_order(const Call& call, const ShellCommand& command, const std::optional<ReadablePath>& folder,
                     const SecretNames& secrets = {});

/// Waits for the program until the call's deadline, passing its output on as progress. Cancelling the call
/// cancels the job.
Task<> see_through(Call& call, const JobHandle& job);

/// Waits for a regex in the output from `offset` on. Returns its line if it came. The echo of what was
/// `typed` into a terminal does not count.
Task<std::optional<std::string>> await_pattern(Call& call, const JobHandle& job, std::string pattern,
                                               uint64_t offset, Instant until, std::string typed);
Result<> check_pattern(const std::string& pattern);

/// Gives bytes to the job's input.
Task<> send_input(Call& call, const JobHandle& job, std::string bytes, bool then_end);

}  // namespace deskhand::tools
