#include "tools/shell/output.hpp"

#include "base/text/screen.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::tools {
namespace {

using os::JobStatus;

constexpr size_t replayed_terminal_bytes = 1 << 18;
constexpr size_t room_for_status = 512;

size_t room_of(const Call& call, std::optional<int64_t> most) {
  return most ? static_cast<size_t>(*most)
              : static_cast<size_t>(call.settings().security.max_output_bytes) - room_for_status;
}

std::string ending_of(const os::SpoolHeader& state) {
  return state.signal != 0 ? "killed by " + os::signal_name(state.signal)
                           : fmt::format("exit {}", state.exit_code);
}

std::string status_of(const std::string& id, const os::SpoolHeader& state, uint64_t next) {
  const std::string more = fmt::format("shell_get_output with processId {} and offset {}", id, next);
  const std::string rest =
      next < state.written ? fmt::format(". {} more bytes: {}", state.written - next, more) : "";
  switch (state.status) {
    case JobStatus::queued:
      return fmt::format("queued behind other jobs. Follow it by {}", more);
    case JobStatus::running:
      if (!state.program_exited()) return fmt::format("still running. Follow it by {}", more);
      return fmt::format(
          "{}, and its children are still running. Follow them by {}; end them with shell_stop",
          ending_of(state), more);
    case JobStatus::succeeded:
    case JobStatus::failed:
      return ending_of(state) + rest;
    case JobStatus::cancelled:
      return "cancelled" + rest;
    case JobStatus::timed_out:
      return "timed out, and was stopped" + rest;
    case JobStatus::interrupted:
      break;
  }
  return "interrupted, as by a reboot; it was not run again" + rest;
}

Result<Text<JobFacts>> screen_of(Call& call, const JobHandle& job, const os::SpoolHeader& state, size_t room,
                                 uint64_t from) {
  const uint64_t replayed = std::min({state.written, replayed_terminal_bytes,
                                      state.written > state.kept_bytes() ? state.tail_bytes : state.written});
  const Excerpt raw = TRY(excerpt(call, job.output(), state, state.written - replayed, replayed + 4));
  const std::string screen = call.redactor()->apply(text::render_screen(
      raw.text, os::terminal_rows, os::terminal_columns, from - std::min(from, raw.begin)));
  const bool is_cut = screen.size() > room || raw.begin > from;
  return with_status(
      call, job, state,
      fmt::format("{}{}", is_cut ? "[Earlier lines are left out.]\n" : "", text::tail(screen, room)),
      state.written);
}

}  // namespace

Text<JobFacts> with_status(Call& call, const JobHandle& job, const os::SpoolHeader& state, std::string output,
                           uint64_t next) {
  std::string status = status_of(job.record().id, state, next);
  if (state.write_error != 0) {
    status += fmt::format(". Output after byte {} is lost. {}", state.written,
                          os::fail_errno("store", "it", state.write_error).error().message);
  }
  if (state.exit_code == 127) {
    status += fmt::format(". PATH was {}; the owner can change it with `deskhand config set shell.path`",
                          text::abridge(call.snapshot().program_environment.at("PATH"), 2000));
  }
  if (const std::string hint = sandbox_hint(call, output, state.exit_code > 0); !hint.empty())
    status += ". " + hint;
  for (const std::string& note : std::exchange(call.notes, {})) status += ". " + note;
  Text<JobFacts> reply{std::move(output), JobFacts::of(job.record().id, state)};
  reply.text += fmt::format("{}[{}]", reply.text.empty() || reply.text.ends_with('\n') ? "" : "\n", status);
  reply.meta.next_offset = static_cast<int64_t>(next);
  return reply;
}

JobFacts JobFacts::of(const std::string& id, const os::SpoolHeader& state) {
  JobFacts facts{id, state.status};
  if (state.exit_code >= 0) facts.exit_code = state.exit_code;
  if (state.signal != 0) facts.signal = os::signal_name(state.signal);
  return facts;
}

Result<Text<JobFacts>> output_from(Call& call, const JobHandle& job, int64_t offset,
                                   std::optional<int64_t> most) {
  const os::SpoolHeader state = job.state();
  const uint64_t from =
      offset < 0 ? state.written - std::min(state.written, static_cast<uint64_t>(-offset)) : offset;
  if (job.record().has_terminal) return screen_of(call, job, state, room_of(call, most), from);
  Excerpt part = TRY(excerpt(call, job.output(), state, from, room_of(call, most)));
  if (from >= state.head_bytes && from < state.tail_start()) {
    part.text.insert(
        0, fmt::format("[{} bytes were dropped here: a job keeps the start and the end of its output.]\n",
                       part.begin - from));
  }
  return with_status(call, job, state, std::move(part.text), part.end);
}

Result<Text<JobFacts>> output_overview(Call& call, const JobHandle& job, std::optional<int64_t> most) {
  const os::SpoolHeader state = job.state();
  const size_t room = room_of(call, most);
  if (job.record().has_terminal) return screen_of(call, job, state, room, 0);
  const bool fits = state.written <= std::min(room, state.kept_bytes());
  Excerpt start = TRY(excerpt(call, job.output(), state, 0, fits ? room : room / 4));
  if (fits) return with_status(call, job, state, std::move(start.text), start.end);
  const size_t tail =
      std::min(room - start.end, state.written > state.kept_bytes() ? state.tail_bytes : room);
  const Excerpt end = TRY(excerpt(call, job.output(), state, state.written - tail, tail));
  return with_status(
      call, job, state,
      fmt::format(
          "{}\n[{} bytes left out. Read them by shell_get_output with processId {} and offset {}.]\n{}",
          start.text, end.begin - start.end, job.record().id, start.end, end.text),
      end.end);
}

}  // namespace deskhand::tools
