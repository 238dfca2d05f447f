#include "tools/git/git.hpp"

#include "base/tree/project.hpp"
#include "tools/shell/running.hpp"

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

Result<> check_revision(const std::string& revision) {
  if (!revision.starts_with('-') && !revision.contains('\0')) return {};
  return fail(codes::invalid, "{} is not a revision or a name.", json::quote(revision));
}

Result<std::vector<std::string>> pathspecs(const Call& call, const std::string& folder,
                                           const std::vector<std::string>& names) {
  std::vector<std::string> specs;
  for (const std::string& name : names) {
    if (name.empty() || name.contains('\0'))
      return fail(codes::invalid, "A path must not be empty or hold a NUL character.");
    const bool is_pattern =
        name.contains('*') && !os::inspect(os::absolute(name, folder, call.context.home.user));
    specs.push_back((is_pattern ? ":()" : ":(literal)") + name);
  }
  const std::string top = tree::repository_of(folder).value_or(folder);
  for (const os::PathRule* rule : call.paths().below(top)) {
    if (call.paths().rule_for(rule->path).access != os::Access::hidden || !os::inspect(rule->path)) continue;
    if (specs.empty()) specs.emplace_back(":/");
    specs.push_back(fmt::format(":(top,literal,exclude){}", os::relative_to(rule->path, top)));
  }
  return specs;
}

Task<std::string> git_says(Call& call, std::string folder, std::vector<std::string> arguments,
                           std::string input) {
  std::string output =
      CO_TRY(output_of(CO_TRY(co_await run_git(call, git_order(folder, arguments, std::move(input))))));
  if (output.ends_with('\n')) output.pop_back();
  co_return output;
}

Result<Text<Page>> page_of(const Call& call, const JobHandle& step, int64_t offset,
                           std::string_view if_empty) {
  const os::SpoolHeader state = step.state();
  if (state.written == 0) return Text<Page>{std::string(if_empty)};
  const auto room = static_cast<size_t>(call.settings().security.max_output_bytes) - 256;
  Excerpt part = TRY(excerpt(call, step.output(), state, offset, room));
  if (part.end == state.written) return Text<Page>{std::move(part.text)};
  return Text<Page>{fmt::format("{}\n[{} more bytes. Continue with offset {}.]", part.text,
                                state.written - part.end, part.end),
                    {part.end}};
}

Task<Text<JobFacts>> run_as_job(Call& call, JobOrder order, std::string title) {
  order.title = std::move(title);
  order.program.time_limit_ms = call.settings().security.command_timeout_ms;
  const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(order)));
  CO_TRY(co_await see_through(call, job));
  constexpr int64_t most_bytes = 6000;
  auto reply = CO_TRY(output_overview(call, job, most_bytes));
  if (reply.meta.status > os::JobStatus::succeeded) co_return fail(codes::git, "git failed: {}", reply.text);
  co_return reply;
}

}  // namespace deskhand::tools
