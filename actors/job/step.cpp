#include "actors/job/step.hpp"

#include "actors/job/excerpt.hpp"
#include "base/text/strings.hpp"

namespace deskhand {

Task<JobHandle> run_step(Call& call, JobOrder order, std::string_view failure_code) {
  constexpr size_t most_complaint_bytes = 4096;
  const std::string program = failure_code == codes::git ? "git" : "The program";
  order.errors_apart = true;
  JobHandle step = CO_TRY(co_await JobHandle::start(call, std::move(order)));
  CO_TRY(co_await step.await_end(call, call.deadline));
  const os::SpoolHeader state = step.state();
  if (!state.has_ended()) {
    CO_TRY(co_await step.tell(call, os::Order::cancel));
    co_return fail(codes::deadline,
                   "{} did not finish in time and was stopped. Run it with bash, where it goes on as a job.",
                   program);
  }
  if (state.status == os::JobStatus::succeeded) co_return step;
  const Excerpt complaint =
      CO_TRY(excerpt(call, step.errors(), step.errors().header(), 0, most_complaint_bytes));
  const std::string hint = sandbox_hint(call, complaint.text);
  co_return fail(failure_code, "{} failed: {}{}{}", program, text::trim(complaint.text),
                 hint.empty() ? "" : "\n", hint);
}

Result<std::string> output_of(const JobHandle& step) {
  const os::SpoolHeader state = step.state();
  if (state.written > state.kept_bytes())
    return fail(codes::too_large, "The program printed {} bytes, which is too much. Ask for less.",
                state.written);
  return TRY(step.output().read(0, state.written)).bytes;
}

}  // namespace deskhand
