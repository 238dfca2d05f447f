#include "actors/road/guards.hpp"
#include "tools/autopilot/owner.hpp"
#include "tools/autopilot/report.hpp"
#include "tools/autopilot/runs.hpp"
#include "tools/families.hpp"

namespace deskhand::tools {
namespace {

using storage::RunRecord;

struct Autopilot : RunOrder {
  static constexpr ToolInfo info{
      "autopilot", Risk::execute, Profile::minimal,
      "Hand a task to a coding agent on this computer. Returns a jobId at once. In a git repository the "
      "changes go to a new branch and worktree."};

  Result<Review> review(Call&) const { return Review{summary()}; }

  Task<Text<RunFacts>> run(Call& call) const {
    co_return co_await report_on(call, CO_TRY(co_await start_run(call, *this)));
  }
};

struct Status {
  static constexpr ToolInfo info{
      "autopilot_status", Risk::read, Profile::minimal,
      "Wait for a run. Gives its progress, or its summary and diff. Without jobId, lists the runs."};
  std::optional<std::string> id;
  int64_t wait_ms = 30'000;

  struct Answer {
    std::optional<RunFacts> one;
    std::vector<RunFacts> all;

    void describe(json::Fields& fields) {
      if (one) return one->describe(fields);
      fields.required("runs", all);
    }
  };

  void describe(json::Fields& fields) {
    fields.optional("jobId", id);
    fields.optional("waitMs", wait_ms).within(0, 3'600'000);
  }

  static Task<Text<Answer>> list(Call& call) {
    constexpr size_t most_ended = 20;
    Text<Answer> reply;
    for (const RunRecord& run : CO_TRY(co_await call.ask(ListRuns{}))) {
      const bool is_open = run.is_running() || run.holds_work();
      if ((!is_open && reply.meta.all.size() >= most_ended) ||
          !check_access(call, run.folder, os::Access::read_only))
        continue;
      reply.text += headline_of(run);
      RunFacts& facts = reply.meta.all.emplace_back(RunFacts::of(run));
      facts.changed.resize(std::min<size_t>(facts.changed.size(), 10));
      facts.body.reset();
    }
    if (reply.text.empty()) reply.text = "No runs.";
    co_return reply;
  }

  Task<Text<Answer>> run(Call& call) const {
    // The diff needs a moment after the wait.
    constexpr Millis time_for_diff{1000};
    if (!id) co_return co_await list(call);
    const Instant until = std::min(call.after(wait_ms), call.deadline - time_for_diff);
    RunRecord run = CO_TRY(co_await find_run(call, *id));
    CO_TRY(check_access(call, run.folder, os::Access::read_only));
    for (std::string reported; run.is_running() && Clock::now() < until;) {
      if (call.request->progress && !run.progress.empty() && reported != run.progress.back())
        call.request->progress(reported = run.progress.back());
      run = CO_TRY(co_await call.wait(
          AwaitRun{.id = *id, .until = until, .or_past = call.request->progress ? run.revision : INT64_MAX}));
    }
    Text<RunFacts> reply = CO_TRY(co_await report_on(call, std::move(run)));
    co_return Text<Answer>{std::move(reply.text), {std::move(reply.meta)}};
  }
};

struct Continue {
  static constexpr ToolInfo info{"autopilot_continue", Risk::execute, Profile::minimal,
                                 "Give a run that has ended a follow-up."};
  std::string id;
  std::string task;

  void describe(json::Fields& fields) {
    fields.required("jobId", id);
    fields.required("task", task).within(1, 50'000);
  }

  Task<Review> review(Call& call) const {
    const RunRecord run = CO_TRY(co_await find_run(call, id));
    co_return Review{RunOrder{task, {{{}, run.folder}}, run.mode}.summary()};
  }

  Task<Text<RunFacts>> run(Call& call) const {
    co_return co_await report_on(call, CO_TRY(co_await continue_run(call, id, task)));
  }
};

struct Finish {
  static constexpr ToolInfo info{
      "autopilot_finish", Risk::change, Profile::minimal,
      "Apply a run's changes to the owner's files, discard them, or cancel it and keep them."};
  std::string id;
  Ending ending = Ending::cancel;

  void describe(json::Fields& fields) {
    fields.required("jobId", id);
    fields.required("action", ending);
  }

  Task<Review> review(Call& call) const {
    const RunRecord run = CO_TRY(co_await find_run(call, id));
    const std::string heading =
        fmt::format("Autopilot: {} the run {} in {}", name_of(ending), id, run.folder);
    if (ending != Ending::apply || run.is_running()) co_return Review{heading};
    const auto report = CO_TRY(co_await report_on(call, run));
    call.notes.clear();
    co_return Review{fmt::format("{}\n{}", heading, report.text)};
  }

  Task<Text<RunFacts>> run(Call& call) const {
    co_return co_await report_on(call, CO_TRY(co_await finish_run(call, id, ending)));
  }
};

}  // namespace

Family autopilot_family() {
  return {"autopilot",
          2,
          {declare<Autopilot>(), declare<Status>(), declare<Continue>(), declare<Finish>()},
          agent_operations()};
}

}  // namespace deskhand::tools
