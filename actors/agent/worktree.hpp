#pragma once

#include "actors/road/call.hpp"

/// A run's branch and worktree. git runs in the sandbox, without hooks. Each step can be repeated after a
/// crash.
namespace deskhand::agent {

/// Where worktrees are made: outside DESKHAND_HOME, so that callers can look at them.
inline constexpr std::string_view worktrees_folder = "~/.local/state/deskhand/worktrees";

/// Makes it from the owner's present files, with links to ignored dependencies and to submodules.
/// `folder` is the run's.
Task<> make_worktree(Call& call, storage::Worktree& worktree, std::string folder);

/// Makes the files in the worktree one commit on `parent`, which is set to the branch's tip if empty. Returns
/// the names that differ from the base.
Task<std::vector<std::string>> commit_work(Call& call, storage::Worktree& worktree, std::string message);

/// Such as what a validation leaves behind.
Task<> drop_uncommitted(Call& call, const storage::Worktree& worktree);

Task<> remove_worktree(Call& call, storage::Worktree& worktree, bool keeps_branch);

/// A path of the owner's checkout, as it is in the run's.
std::string path_in_run(const storage::RunRecord& run, const std::string& real);

}  // namespace deskhand::agent
