#include "tools/git/git.hpp"

#include "tools/search/ignores.hpp"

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
  return fail(codes::invalid, "{} is not a revision.", json::quote(revision));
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
  const std::string top = repository_of(folder).value_or(folder);
  for (const os::PathRule* rule : call.paths().below(top)) {
    if (call.paths().rule_for(rule->path).access != os::Access::hidden || !os::inspect(rule->path)) continue;
    if (specs.empty()) specs.emplace_back(":/");
    specs.push_back(fmt::format(":(top,literal,exclude){}", os::relative_to(rule->path, top)));
  }
  return specs;
}

}  // namespace deskhand::tools
