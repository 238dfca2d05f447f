#include "actors/agent/judging.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "base/time.hpp"

namespace deskhand::agent {
namespace {

constexpr size_t last_words_bytes = 300;

bool matches(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

Judgement judge_failure(Evidence& evidence) {
  static const RE2 colour("\x1B\\[[0-9;]*[A-Za-z]");
  const std::string& reported = evidence.seen.problem;
  if (const Verdict verdict = verdict_on(reported); verdict != Verdict::non_zero_exit)
    return {verdict, reported};
  RE2::GlobalReplace(&evidence.complaint, colour, "");
  const os::SpoolHeader& ending = evidence.ending;
  const bool has_crashed = ending.signal != 0 || ending.exit_code > 128;
  std::string problem = fmt::format("{}\n{}", reported, text::trim(evidence.complaint));
  Verdict verdict = has_crashed ? Verdict::non_zero_exit : verdict_on(text::trim(problem));
  if (verdict == Verdict::non_zero_exit && !has_crashed && evidence.format == AgentFormat::text)
    verdict = verdict_on(text::tail(evidence.seen.said, last_words_bytes));
  if (reported.empty())
    problem += ending.signal != 0 ? fmt::format(" (killed by {})", os::signal_name(ending.signal))
                                  : fmt::format(" (exit {})", ending.exit_code);
  return {ending.exit_code == 127 ? Verdict::command_not_found : verdict, std::move(problem)};
}

}  // namespace

std::optional<Verdict> verdict_of_keeper(os::JobStatus status) {
  if (status == os::JobStatus::cancelled) return Verdict::cancelled;
  if (status == os::JobStatus::interrupted) return Verdict::interrupted;
  if (status == os::JobStatus::timed_out) return Verdict::timeout;
  return std::nullopt;
}

Judgement judge(const storage::RunRecord& run, Evidence evidence) {
  static const RE2 refusal(
      R"((?i)^\s*((I['’]m )?sorry, (but )?)?I (can['’]?t|cannot|won['’]t|will not) (help|assist))");
  const Transcript& seen = evidence.seen;
  // An ACP agent is stopped once it has answered.
  const bool has_answered = evidence.format == AgentFormat::acp && seen.is_over;
  if (seen.has_refused) return {Verdict::safety_block, seen.problem};
  if (const auto ended = verdict_of_keeper(evidence.ending.status); ended && !has_answered)
    return {*ended, seen.setbacks.empty() ? seen.problem : seen.setbacks.back()};
  if (!seen.problem.empty() || (evidence.ending.exit_code != 0 && !has_answered))
    return judge_failure(evidence);
  const bool is_mute = text::trim(seen.said).empty();
  if (seen.was_denied && (is_mute || (!run.only_reads() && !evidence.has_changed_files)))
    return {Verdict::approval_required};
  if (!evidence.has_changed_files && is_mute) return {Verdict::empty_output};
  if (!evidence.has_changed_files && matches(seen.said, refusal)) return {Verdict::safety_block};
  // It may rightly have found that an earlier attempt's work is complete.
  const bool has_work = run.worktree ? run.worktree->tip != run.worktree->parent : run.changed_count > 0;
  return {has_work || run.only_reads() ? Verdict::succeeded : Verdict::no_changes};
}

Verdict verdict_on(std::string_view problem) {
  static const RE2 refusal(
      R"((?i)usage polic|content.?(filter|polic)\w*(\s|$)|safety (system|reason|polic)|flagged (for|as|by)|cyber.?(polic|security risk))");
  static const RE2 limit(
      R"((?i)(^|status:? |HTTP |error:? )(429|503|529)\b|(^|[^/])(rate|usage).?limit|credit balance|overloaded|)"
      R"(quota.(exceeded|exhausted|reached|used)|(insufficient|exceeded your.*).quota|at capacity|high demand|too many requests|resource.exhausted)");
  static const RE2 login(
      R"((?i)(^|status:? |HTTP |error:? )401\b|unauthori[sz]ed|not (logged|signed) in|no.credential|AuthError|)"
      R"((invalid|missing|incorrect|no) (x-)?api.?key|api.?key (is )?(missing|invalid|not)|authentication.?(error|failed|required)|)"
      R"((not |un)authenticated|(please|must|to) (log|sign) ?in\b|\blogin (required|failed)|run .?[\w ]*/?login\b)");
  if (problem.starts_with("timeout")) return Verdict::timeout;
  if (matches(problem, refusal)) return Verdict::safety_block;
  if (matches(problem, limit)) return Verdict::rate_limit;
  return matches(problem, login) ? Verdict::auth_error : Verdict::non_zero_exit;
}

int64_t rest_until(const Transcript& seen, std::string_view problem, int64_t now_ms) {
  constexpr int64_t minute_ms = 60'000;
  if (seen.resets_ms > now_ms) return seen.resets_ms;
  // Codex names the time in prose, to the minute, and leaves out today's date.
  static const RE2 prose(R"((?i)try again at (?:(\w+ \d+)\w\w, (\d+) )?(\d+:\d+ [AP]M))");
  std::string day, year, time;
  if (RE2::PartialMatch({problem.data(), problem.size()}, prose, &day, &year, &time)) {
    const auto named =
        day.empty() ? local_time_ms(time, "%I:%M %p", now_ms)
                    : local_time_ms(fmt::format("{} {} {}", day, year, time), "%b %d %Y %I:%M %p", now_ms);
    if (named && *named + minute_ms > now_ms) return *named + minute_ms;
  }
  static const RE2 lasting("(?i)usage.?limit|quota|credit");
  return now_ms + ((matches(problem, lasting) ? 30 : 1) * minute_ms);
}

}  // namespace deskhand::agent
