#include "tools/shell/running.hpp"

#include <re2/re2.h>

#include "base/text/screen.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/shell/output.hpp"

namespace deskhand::tools {
namespace {

constexpr int64_t progress_gap_ms = 250;
constexpr size_t progress_bytes = 200;
constexpr size_t scan_bytes = 1 << 20;
constexpr size_t scan_overlap = 4096;
constexpr size_t max_unread_input = 1 << 20;

std::string multiline(const std::string& pattern) {
  return "(?m)" + pattern;
}

}  // namespace

JobOrder shell_order(const Call& call, const ShellCommand& command, const std::optional<ReadablePath>& folder,
                     const SecretNames& secrets) {
  JobOrder order{{.arguments = {"/bin/bash", "-c", command.text},
                  .folder = folder ? folder->real : call.default_folder()},
                 command.text};
  for (const SecretName& name : secrets) {
    const std::string& value = call.snapshot().vault.at(name.text).value;
    order.program.environment[name.text] = value;
    order.program.secrets.push_back({name.text, value});
  }
  return order;
}

Task<> see_through(Call& call, const JobHandle& job) {
  uint64_t reported = call.request->progress ? 0 : UINT64_MAX;
  for (;;) {
    CO_TRY(co_await job.await_program_exit(call, call.deadline, reported));
    const os::SpoolHeader state = job.state();
    if (state.program_exited() || call.should_stop()) break;
    if (state.written <= reported) continue;
    reported = state.written;
    const Excerpt last = CO_TRY(
        excerpt(call, job.output(), state, reported - std::min(reported, progress_bytes), progress_bytes));
    call.request->progress(std::string(text::trim(last.text)));
    CO_TRY(co_await job.await_program_exit(call, call.after(progress_gap_ms)));
  }
  if (call.is_cancelled()) co_return co_await job.cancel(call);
  co_return {};
}

Result<> check_pattern(const std::string& pattern) {
  const RE2 compiled(multiline(pattern), RE2::Quiet);
  if (compiled.ok()) return {};
  return fail(codes::invalid, "\"pattern\" is not a valid RE2 regex: {}.", compiled.error());
}

Task<std::optional<std::string>> await_pattern(Call& call, const JobHandle& job, std::string pattern,
                                               uint64_t offset, Instant until, std::string typed) {
  const RE2 wanted(multiline(pattern), RE2::Quiet);
  const auto matching_line = [&](std::string output) -> std::optional<std::string> {
    for (const std::string_view line : text::split(typed, '\r')) {
      if (const size_t echo = text::find(output, line); echo != std::string::npos)
        output.erase(echo, line.size());
    }
    re2::StringPiece match;
    if (!wanted.Match(output, 0, output.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
    const auto at = static_cast<size_t>(match.data() - output.data());
    const size_t begin =
        std::max(std::string_view(output).substr(0, at).rfind('\n') + 1, at - std::min(at, progress_bytes));
    return std::string(
        text::head(text::trim(std::string_view(output).substr(begin, output.find('\n', at) - begin)),
                   2 * progress_bytes));
  };
  for (uint64_t from = offset;;) {
    const os::SpoolHeader state = job.state();
    const Excerpt part = CO_TRY(excerpt(call, job.output(), state, from, scan_bytes));
    if (auto line = matching_line(part.text)) co_return line;
    if (job.record().has_terminal) {
      if (auto line = matching_line(text::render_screen(part.text, os::terminal_rows, os::terminal_columns)))
        co_return line;
    }
    const bool is_caught_up = part.end + 4 > state.written;
    if (call.should_stop() || (is_caught_up && (state.has_ended() || Clock::now() >= until)))
      co_return std::nullopt;
    const bool at_gap = !is_caught_up && part.end - part.begin + 4 < scan_bytes;
    from = at_gap ? state.tail_start() : std::max(part.begin, part.end - std::min(part.end, scan_overlap));
    if (is_caught_up) CO_TRY(co_await job.await_output(call, until, state.written));
  }
}

Task<> send_input(Call& call, const JobHandle& job, std::string bytes, bool then_end) {
  const os::SpoolHeader state = job.state();
  if (!state.takes_input) {
    co_return fail(codes::conflict, "Job {} takes no input: {}.", job.record().id,
                   state.has_ended()
                       ? "it has ended"
                       : "its input is closed. Start it with shell_run_background to type into it");
  }
  if (state.unread_input > max_unread_input)
    co_return fail(codes::busy, "Job {} has not read its earlier input yet.", job.record().id);
  CO_TRY(co_await job.give_input(call, std::move(bytes)));
  if (then_end) co_return co_await job.tell(call, os::Order::end_input);
  co_return {};
}

}  // namespace deskhand::tools
