#pragma once

#include "actors/job/job_handle.hpp"
#include "config/agents.hpp"

/// What an agent, and the programs of its run, can see and change.
namespace deskhand::agent {

/// Real folders.
struct Bounds {
  /// Kept read-only even if they lie in a temporary folder.
  std::vector<std::string> read_only;
  /// Empty for a run that only reads.
  std::string writable;
};

Result<> check_can_confine(const Call& call, const storage::RunRecord& run);

/// The path of the agent's program; empty if it is not installed.
std::string program_of(const Call& call, const Agent& agent);

/// Until when it is skipped, having hit its limit; 0 if it is not.
int64_t resting_until(const Context& context, const std::string& id);

/// Makes one of Deskhand's own folders in the home folder, and returns its real path. Fails where a link
/// leads it under a protected path.
Result<std::string> make_own_folder(const Call& call, std::string_view path);

/// From now on the call's programs can use this folder, although strict mode would hide it.
void open_own_folder(Call& call, const std::string& real);

/// From now on they can change only `bounds.writable`, /tmp, the package caches unless they only read, and
/// whatever is in `besides`.
void confine(Call& call, const Bounds& bounds, const std::vector<std::string>& besides = {});

/// Confines the call, shows it the agent's login, and gives the agent's program with its variables.
Result<JobOrder> agent_order(Call& call, const Agent& agent, const Bounds& bounds);

}  // namespace deskhand::agent
