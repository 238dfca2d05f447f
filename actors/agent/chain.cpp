#include "actors/agent/chain.hpp"

namespace deskhand::agent {

using storage::RunRecord;
using storage::RunStatus;
using storage::RunStep;
using storage::Verdict;

bool falls_through(const Settings::Autopilot& settings, Verdict verdict) {
  return verdict >= Verdict::timeout &&
         settings.fallback_policy.on.at(std::to_underlying(verdict) - std::to_underlying(Verdict::timeout));
}

std::vector<std::string> agents_left(const RunRecord& run) {
  std::vector<std::string> left = run.chain;
  for (const RunStep& step : std::span(run.steps).subspan(run.first_step)) std::erase(left, step.agent);
  return left;
}

std::variant<RunStep, RunStatus> what_follows(const RunRecord& run, const Settings::Autopilot& settings) {
  const auto steps = std::span(run.steps).subspan(run.first_step);
  const RunStep* success = run.last_success();
  const auto left = agents_left(run);
  if (steps.empty()) {
    if (success != nullptr && std::ranges::count(left, success->agent) > 0)
      return RunStep{.agent = success->agent, .resumes = success->session};
  } else {
    const RunStep& last = steps.back();
    if (last.verdict == Verdict::cancelled) return RunStatus::cancelled;
    if (last.verdict == Verdict::interrupted) return RunStatus::interrupted;
    if (last.verdict == Verdict::succeeded) {
      if (last.agent.empty() || run.validation.empty()) return RunStatus::succeeded;
      return RunStep{};
    }
    if (last.agent.empty()) {
      if (!last.has_started || std::ranges::count(steps, "", &RunStep::agent) > settings.max_fix_rounds)
        return RunStatus::failed;
      return RunStep{.agent = success->agent, .resumes = success->session};
    }
    // The agent may no longer have that session.
    if (last.verdict == Verdict::non_zero_exit && !last.resumes.empty()) return RunStep{.agent = last.agent};
    if (!falls_through(settings, last.verdict)) return RunStatus::failed;
  }
  if (left.empty()) return RunStatus::failed;
  return RunStep{.agent = left[0]};
}

}  // namespace deskhand::agent
