#include "actors/road/guards.hpp"
#include "tools/families.hpp"
#include "tools/project/kinds.hpp"
#include "tools/search/line_finder.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/running.hpp"

namespace deskhand::tools {
namespace {

/// A passing run needs few words, and a failing one its failures more than its length.
constexpr size_t whole_log_bytes = 16'000;
constexpr size_t failure_bytes = 12'000;
constexpr size_t last_bytes = 4000;
constexpr size_t scanned_bytes = 64 << 20;

/// The first lines that look like a failure, each with some lines around it.
std::string failing_parts(std::string_view log) {
  constexpr size_t bytes_before = 200;
  constexpr size_t bytes_after = 700;
  static const LineFinder failures = *LineFinder::compile(
      R"(\b(FAIL|FAILED|ERROR|Traceback|panicked|\w*Error:|[Ee]rror(\[\w+\]| TS\d+)?:|Assertion\w*|fatal:)|^\s*not ok |^E  |✖|✗|●.*›|\*\*\*Failed|undefined reference)",
      true, false);
  std::string parts;
  size_t done = 0;
  failures.find(log, 0, [&](const LineFinder::Hit& hit) {
    const size_t context =
        std::min(hit.line_begin, log.find('\n', hit.line_begin - std::min(hit.line_begin, bytes_before)) + 1);
    const size_t begin =
        std::max({done, context, hit.match_begin - std::min(hit.match_begin, 2 * bytes_before)});
    const size_t limit = std::min(log.size(), hit.match_begin + bytes_after);
    const size_t end =
        limit > hit.line_end ? std::max(hit.line_end, log.substr(0, limit).rfind('\n') + 1) : limit;
    if (end > begin)
      parts.append(begin > done ? (parts.empty() || parts.ends_with('\n') ? "[...]\n" : "\n[...]\n") : "")
          .append(log.substr(begin, end - begin));
    done = std::max(done, end);
    return parts.size() < failure_bytes;
  });
  return parts;
}

Result<Text<JobFacts>> report(Call& call, const JobHandle& job) {
  const os::SpoolHeader state = job.state();
  if (state.written <= whole_log_bytes || state.exit_code == 0 || !state.has_ended())
    return output_overview(call, job, whole_log_bytes);
  const Excerpt last = TRY(excerpt(call, job.output(), state, state.written - last_bytes, last_bytes));
  std::string log;
  for (uint64_t at = 0; at < last.begin && log.size() < scanned_bytes;) {
    const Excerpt part =
        TRY(excerpt(call, job.output(), state, at, std::min(last.begin - at, scanned_bytes)));
    if (part.end <= at) break;
    log += part.text;
    at = part.end;
  }
  return with_status(call, job, state,
                     fmt::format("{}\n[Above are the parts of {} bytes that look like failures, and below is "
                                 "the end. For all of it: shell_get_output with processId {}.]\n{}",
                                 failing_parts(log), state.written, job.record().id, last.text),
                     last.end);
}

struct Action {
  std::string_view key;
  ToolInfo info;
};

constexpr auto actions = std::to_array<Action>({
    {"tests",
     {"project_run_tests", Risk::execute, Profile::coding,
      "Run the tests of an npm, pnpm, yarn, bun, Cargo, Go, Python, CMake or Make project, as a job. Of a "
      "long log you get the failures."}},
    {"lint", {"project_run_lint", Risk::execute, Profile::coding, "Run the project's linter."}},
    {"typecheck", {"project_run_typecheck", Risk::execute, Profile::coding, "Run the project's type check."}},
    {"build", {"project_run_build", Risk::execute, Profile::coding, "Build the project."}},
    {"format",
     {"project_run_format", Risk::execute, Profile::coding,
      "Run the project's formatter, which changes files."}},
    {"validation",
     {"project_run_validation", Risk::execute, Profile::coding,
      "Run the project's validate script, or else build and then test it."}},
    {"install",
     {"project_install_deps", Risk::execute, Profile::coding, "Install the project's dependencies."}},
});

template <size_t index>
struct Run {
  static constexpr ToolInfo info = actions[index].info;
  ReadablePath path;

  void describe(json::Fields& fields) { fields.required("path", path); }

  Result<std::pair<JobOrder, std::string>> plan(Call& call) const {
    const Project project = TRY(project_at(call, path.real));
    const auto command = project.commands.find(std::string(actions[index].key));
    if (command == project.commands.end()) {
      return fail(codes::not_found,
                  "The {} project in {} has no command for {}. See project_get_package_scripts, or use bash.",
                  project.kind, project.folder, actions[index].key);
    }
    TRY(check_command(call, command->second));
    std::string summary = fmt::format("Run in {}\n$ {}", project.folder, command->second);
    for (const auto& [name, script] : project.scripts) {
      if (command->second.contains(" run " + name))
        summary += fmt::format("\nThe script {} is: {}", name, script);
    }
    return std::pair(shell_order(call, {{command->second}}, ReadablePath{{{}, project.folder}}), summary);
  }

  Result<Review> review(Call& call) const { return Review{TRY(plan(call)).second}; }

  Task<Text<JobFacts>> run(Call& call) const {
    JobOrder order = CO_TRY(plan(call)).first;
    const std::string heading = fmt::format("$ {}\n", order.title);
    order.program.time_limit_ms = call.settings().security.command_timeout_ms;
    if (actions[index].key == "tests")
      order.program.environment["CI"] = "true";  // or test runners would watch
    const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(order)));
    CO_TRY(co_await see_through(call, job));
    auto reply = report(call, job);
    if (reply) reply->text.insert(0, heading);
    co_return reply;
  }
};

struct GetScripts {
  static constexpr ToolInfo info{
      "project_get_package_scripts", Risk::read, Profile::coding,
      "The project's kind, what each project tool would run, and the scripts of its package.json."};
  ReadablePath path;

  void describe(json::Fields& fields) { fields.required("path", path); }
  Result<Project> run(Call& call) const { return project_at(call, path.real); }
};

template <size_t... index>
std::vector<Tool> project_tools(std::index_sequence<index...>) {
  return {declare<GetScripts>(), declare<Run<index>>()...};
}

}  // namespace

Family project_family() {
  return {"project", 2, project_tools(std::make_index_sequence<actions.size()>()), {}, Reach::by_path_rules};
}

}  // namespace deskhand::tools
