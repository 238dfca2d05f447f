#include "tools/shell/owner.hpp"

#include "base/crypto.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/running.hpp"

namespace deskhand::tools {
namespace {

struct Follow {
  static constexpr ToolInfo info{"jobs.follow", Risk::read, Profile::minimal,
                                 "Waits for a job's output past an offset, and gives it as base64."};
  std::string id;
  int64_t offset = 0;

  struct Part {
    JobFacts facts;
    std::string output;
    bool is_last = false;
    std::optional<int64_t> skipped_bytes;
    void describe(json::Fields& fields) {
      facts.describe(fields);
      fields.required("output", output);
      fields.required("last", is_last);
      fields.optional("skippedBytes", skipped_bytes);
    }
  };

  void describe(json::Fields& fields) {
    fields.required("processId", id);
    fields.optional("offset", offset).within(0, INT64_MAX);
  }

  Task<Part> run(Call& call) const {
    constexpr size_t most = 1 << 20;
    const JobHandle job = CO_TRY(co_await JobHandle::find(call, id));
    const auto from = static_cast<uint64_t>(offset);
    for (uint64_t seen = from;;) {
      CO_TRY(co_await job.await_output(call, call.deadline, seen));
      const os::SpoolHeader state = job.state();
      const Excerpt part = CO_TRY(excerpt(call, job.output(), state, from, most));
      seen = state.written;
      if (part.end == from && !state.has_ended() && !call.should_stop()) continue;  // half a character
      Part reply{JobFacts::of(id, state), crypto::base64(part.text),
                 state.has_ended() && part.end == state.written};
      reply.facts.next_offset = static_cast<int64_t>(part.end);
      if (part.begin > from) reply.skipped_bytes = static_cast<int64_t>(part.begin - from);
      co_return reply;
    }
  }
};

struct Type {
  // Risk 0 keeps it out of the audit: what the owner types may be a password.
  static constexpr ToolInfo info{"jobs.type", Risk::read, Profile::minimal,
                                 "Gives base64 bytes to a job's input."};
  std::string id;
  std::string input;

  void describe(json::Fields& fields) {
    fields.required("processId", id);
    fields.required("input", input).within(0, 1 << 17);
  }

  Task<storage::JobRecord> run(Call& call) const {
    const JobHandle job = CO_TRY(co_await JobHandle::find(call, id));
    CO_TRY(co_await send_input(call, job, crypto::from_base64(input).value_or(""), false));
    co_return job.record();
  }
};

struct StopAll {
  static constexpr ToolInfo info{"jobs.stop_all", Risk::read, Profile::minimal,
                                 "Cancels every job, and waits until they are gone."};

  void describe(json::Fields&) {}

  static Task<json::Nothing> run(Call& call) {
    std::vector<storage::RunRecord> runs = CO_TRY(co_await call.ask(ListRuns{}));
    std::erase_if(
        runs, [&](const auto& run) { return !run.is_running() || call.context.closing.stop_requested(); });
    for (const auto& run : runs) CO_TRY(co_await call.ask(AwaitRun{.id = run.id, .cancels = true}));
    for (const auto& run : runs) CO_TRY(co_await call.ask(AwaitRun{run.id, call.deadline}));
    // Newest first, so that no queued job starts in the room that an older one leaves.
    const auto jobs = CO_TRY(co_await call.ask(ListJobs{}));
    for (const auto& job : jobs) CO_TRY(co_await call.ask(OrderJob{job.id, os::Order::cancel}));
    for (const auto& job : jobs) CO_TRY(co_await call.ask(AwaitJob{job.id, call.deadline}));
    co_return {};
  }
};

}  // namespace

std::vector<Tool> job_operations() {
  return {declare<Follow>(), declare<Type>(), declare<StopAll>()};
}

}  // namespace deskhand::tools
