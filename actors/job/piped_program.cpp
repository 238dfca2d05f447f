#include "actors/job/piped_program.hpp"

#include "actors/job/excerpt.hpp"
#include "base/mcp/messages.hpp"
#include "base/os/sockets.hpp"
#include "base/text/strings.hpp"

namespace deskhand {
namespace {

constexpr size_t complaint_bytes = 2000;
constexpr uint64_t kept_error_bytes = 1 << 16;
constexpr size_t max_queued_bytes = 2 * mcp::max_message_bytes;

/// Runs the program until it ends or the call is cancelled.
Task<std::string> keep(Call& call, const PipedProgram::Plan& plan, std::array<os::Fd, 2> streams,
                       const os::Fd& input) {
  JobOrder order = CO_TRY(co_await plan.order(call));
  order.streams = std::move(streams);
  order.most_output_bytes = kept_error_bytes;
  const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(order)));
  CO_TRY(co_await job.await_end(call, Instant::max()));
  if (!job.state().has_ended()) {
    os::finish_sending(input);
    CO_TRY(co_await call.ask(AwaitJob{job.record().id, call.after(plan.time_to_leave.count())}));
    CO_TRY(co_await job.tell(call, os::Order::cancel));
    co_return "was stopped";
  }
  const os::SpoolHeader state = job.state();
  const std::string complaint = CO_TRY(last_output(call, job.output(), state, complaint_bytes));
  const std::string hint = sandbox_hint(call, complaint);
  co_return fmt::format("{}{}{}{}{}",
                        state.signal != 0 ? "was killed by " + os::signal_name(state.signal)
                                          : fmt::format("exited with {}", state.exit_code),
                        complaint.empty() ? "" : ": ", text::trim(complaint), hint.empty() ? "" : "\n", hint);
}

}  // namespace

Result<std::unique_ptr<PipedProgram>> PipedProgram::start(Context& context, Plan plan) {
  auto program = std::make_unique<PipedProgram>();
  auto [input, their_input] = TRY(os::stream_pair());
  auto [output, their_output] = TRY(os::stream_pair());
  program->streams_->input = std::move(input);
  program->streams_->output = std::move(output);
  const auto workers = std::make_shared<Workers>(1);
  workers->post([&context, shared = std::make_shared<Plan>(std::move(plan)), workers, stop = program->stop_,
                 ours = program->streams_,
                 theirs = std::array{std::move(their_input), std::move(their_output)},
                 hold = context.activity.hold()]() mutable {
    const std::shared_ptr<Call> call =
        Call::in_background(context, shared->caller, shared->tool, shared->grants, workers, stop);
    std::thread reader([shared, ours] {
      while (auto message = shared->messages.read(ours->output.get())) shared->hear(std::move(*message));
    });
    deskhand::start(keep(*call, *shared, std::move(theirs), ours->input),
                    Reply<std::string>([call, shared, ours, hold,
                                        reader = std::move(reader)](Result<std::string> ending) mutable {
                      // What it said last comes first.
                      os::finish_receiving(ours->output);
                      os::finish_sending(ours->input);
                      reader.join();
                      shared->ended(std::move(ending));
                    }));
  });
  return program;
}

bool PipedProgram::send(std::string bytes) {
  if (streams_->queued_bytes == 0) bytes.erase(0, os::send_at_once(streams_->input, bytes));
  if (bytes.empty()) return true;
  if (streams_->queued_bytes > max_queued_bytes) return false;
  streams_->queued_bytes += bytes.size();
  writer_.post([streams = streams_, bytes = std::move(bytes)] {
    std::ignore = os::write_all(streams->input.get(), bytes);
    streams->queued_bytes -= bytes.size();
  });
  return true;
}

}  // namespace deskhand
