#include "actors/agent/prompts.hpp"

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::agent {
namespace {

using storage::RunMode;
using storage::RunRecord;
using storage::RunStep;
using storage::Verdict;

constexpr size_t max_told_bytes = 4000;
constexpr size_t max_title_bytes = 100;

constexpr auto briefs = std::to_array<std::string_view>({
    "Plan how to do the task below. The files are read-only. End with the plan: its steps, files and risks.",
    "Review as the task below asks. The files are read-only. End with your findings, the worst first.",
    "Do the task below by changing the files here. End with a short summary of what you changed.",
    "Fix what the task below describes by changing the files here. End with the cause and what you changed.",
    "Do the task below by changing the files here. Your last message must be only a pull request's text: its "
    "title on one line, an empty line, then its description.",
});

std::string account_of(const RunRecord& run, const RunStep& step) {
  if (step.agent.empty()) {
    if (step.verdict == Verdict::succeeded) return {};
    return fmt::format("The validation `{}` failed. Fix the cause. Its output ends:\n{}\n\n", run.validation,
                       step.said);
  }
  if (!step.has_started) return {};
  const std::string words =
      step.said.empty() ? "" : fmt::format(" It said:\n{}", text::tail(step.said, max_told_bytes));
  if (step.verdict == Verdict::succeeded) return fmt::format("An earlier attempt finished.{}\n\n", words);
  return fmt::format("An earlier attempt stopped ({}). {}{}\n\n", name_of(step.verdict), step.problem, words);
}

}  // namespace

std::string prompt_for(const RunRecord& run) {
  const auto earlier = std::span(run.steps).first(run.steps.size() - 1);
  const bool is_resumed = !run.steps.back().resumes.empty();
  if (is_resumed && std::ssize(earlier) > run.first_step && earlier.back().agent.empty())
    return account_of(run, earlier.back());
  std::string prompt =
      fmt::format("{} Nobody can answer questions.", briefs.at(std::to_underlying(run.mode)));
  if (is_resumed) return fmt::format("{}\n\n# Task\n\n{}\n", prompt, run.instructions.back());
  prompt += " Follow the project's AGENTS.md or CLAUDE.md, if it has one.";
  if (run.worktree) prompt += " Do not commit or switch branches: your changes are committed for you.";
  prompt += fmt::format("\n\n# Task\n\n{}\n\n", fmt::join(run.instructions, "\n\n# Follow-up\n\n"));
  constexpr size_t most_steps = 6;
  std::string history;
  for (const RunStep& step : earlier.last(std::min(earlier.size(), most_steps)))
    history += account_of(run, step);
  if (run.changed_count > 0) {
    history += fmt::format("The work so far is in the files; go on from it. Changed: {}\n",
                           text::abridge(fmt::to_string(fmt::join(run.changed, ", ")), max_told_bytes));
  }
  return history.empty() ? prompt : fmt::format("{}# What has happened\n\n{}", prompt, history);
}

std::string commit_message(const RunRecord& run, std::string_view said) {
  const bool is_draft = run.mode == RunMode::pr && !text::trim(said).empty();
  std::string_view rest = text::trim(is_draft ? said : run.instructions.back());
  std::string_view title = text::take_until(rest, '\n');
  title.remove_prefix(std::min(title.find_first_not_of("#* "), title.size()));
  title = text::trim(title.substr(0, title.find_last_not_of("* \r") + 1));
  return text::replace_all(
      fmt::format("{}\n\n{}\n", text::head(title, max_title_bytes), text::trim(is_draft ? rest : said)),
      std::string_view("\0", 1), "");
}

}  // namespace deskhand::agent
