#pragma once

#include "actors/job/step.hpp"
#include "tools/shell/output.hpp"

namespace deskhand::tools {

/// The owner's `git` with these arguments, set up never to wait for a person or take a lock that it can do
/// without.
JobOrder git_order(const std::string& folder, const std::vector<std::string>& arguments,
                   std::string input = {});

inline Task<JobHandle> run_git(Call& call, JobOrder order) {
  return run_step(call, std::move(order), codes::git);
}

/// Fails if a caller's revision could be taken for an option.
Result<> check_revision(const std::string& revision);

/// Pathspecs for exactly these names (all, if none; one with a star that names no file is a pattern), less
/// what is hidden in the folder: the sandbox shows that as deleted, and git must not record it so.
Result<std::vector<std::string>> pathspecs(const Call& call, const std::string& folder,
                                           const std::vector<std::string>& names);

/// The output of a step, without its last newline.
Task<std::string> git_says(Call& call, std::string folder, std::vector<std::string> arguments,
                           std::string input = {});

struct Page {
  std::optional<int64_t> next_offset;
  void describe(json::Fields& fields) { fields.optional("nextOffset", next_offset); }
};

Result<Text<Page>> page_of(const Call& call, const JobHandle& step, int64_t offset,
                           std::string_view if_empty);

/// For commands whose hooks may run for long: a listed job, which goes on past the deadline.
Task<Text<JobFacts>> run_as_job(Call& call, JobOrder order, std::string title);

std::vector<Tool> history_tools();
std::vector<Tool> checkout_tools();
std::vector<Tool> remote_tools();

}  // namespace deskhand::tools
