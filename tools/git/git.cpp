#include "tools/git/git.hpp"

#include "base/text/strings.hpp"
#include "tools/search/ignores.hpp"
#include "tools/shell/output.hpp"

namespace deskhand::tools {

JobOrder git_order(const std::string& folder, const std::vector<std::string>& arguments, std::string input) {
  JobOrder order{{.arguments = {"git", "-c", "core.quotePath=false", "-c", "color.ui=never", "-c",
                                "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false"},
                  .environment = {{"GIT_OPTIONAL_LOCKS", "0"}},
                  .folder = folder,
                  .input = std::move(input)}};
  order.program.arguments.insert(order.program.arguments.end(), arguments.begin(), arguments.end());
  return order;
}

Task<JobHandle> run_git(Call& call, JobOrder order) {
  constexpr size_t most_complaint_bytes = 4096;
  order.errors_apart = true;
  JobHandle step = CO_TRY(co_await JobHandle::start(call, std::move(order)));
  CO_TRY(co_await step.await_end(call, call.deadline));
  const os::SpoolHeader state = step.state();
  if (!state.has_ended()) {
    CO_TRY(co_await step.tell(call, os::Order::cancel));
    co_return fail(
        codes::deadline,
        "git did not finish in time and was stopped. Run it with bash, where it goes on as a job.");
  }
  if (state.status == os::JobStatus::succeeded) co_return step;
  const Excerpt complaint =
      CO_TRY(excerpt(call, step.errors(), step.errors().header(), 0, most_complaint_bytes));
  const std::string hint = sandbox_hint(call, complaint.text);
  co_return fail(codes::git, "git failed: {}{}{}", text::trim(complaint.text), hint.empty() ? "" : "\n",
                 hint);
}

Result<std::string> output_of(const JobHandle& step) {
  const os::SpoolHeader state = step.state();
  if (state.written > state.kept_bytes())
    return fail(codes::too_large, "git printed {} bytes, which is too much. Ask for less.", state.written);
  return TRY(step.output().read(0, state.written)).bytes;
}

Result<> check_revision(const std::string& revision) {
  if (!revision.starts_with('-') && !revision.contains('\0')) return {};
  return fail(codes::invalid, "{} is not a revision.", json::quote(revision));
}

Result<std::vector<std::string>> pathspecs(const Call& call, const std::string& folder,
                                           const std::vector<std::string>& names) {
  std::vector<std::string> specs;
  for (const std::string& name : names) {
    if (name.empty() || name.contains('\0'))
      return fail(codes::invalid, "A path must not be empty or hold a NUL character.");
    specs.push_back(":(literal)" + name);
  }
  const std::string top = repository_of(folder).value_or(folder);
  for (const os::PathRule* rule : call.paths().below(top)) {
    if (call.paths().rule_for(rule->path).access != os::Access::hidden || !os::inspect(rule->path)) continue;
    if (specs.empty()) specs.emplace_back(":/");
    specs.push_back(fmt::format(":(top,literal,exclude){}", os::relative_to(rule->path, top)));
  }
  return specs;
}

}  // namespace deskhand::tools
