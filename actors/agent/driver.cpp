#include "actors/agent/driver.hpp"

#include "actors/agent/chain.hpp"
#include "actors/agent/confinement.hpp"
#include "actors/agent/judging.hpp"
#include "actors/agent/prompts.hpp"
#include "actors/agent/transcript.hpp"
#include "actors/agent/worktree.hpp"
#include "actors/job/excerpt.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::agent {
namespace {

using storage::RunRecord;
using storage::RunStatus;
using storage::RunStep;

constexpr size_t max_said_bytes = 24'000;
constexpr size_t max_problem_bytes = 1200;
constexpr size_t max_progress_bytes = 200;
constexpr size_t validation_bytes = 6000;
constexpr size_t read_bytes = 1 << 20;
/// An agent that is under way gets a few tries of its own before the next one takes over.
constexpr size_t patience = 3;
constexpr int64_t time_to_leave_ms = 1000;

class Driver {
 public:
  Driver(Context& context, RunRecord run, std::stop_source cancel, std::shared_ptr<Workers> workers)
      : context_(context), run_(std::move(run)), cancel_(std::move(cancel)), workers_(std::move(workers)) {}

  Task<> drive() {
    const auto ended = co_await take_steps();
    if (is_closing()) co_return {};
    if (!ended && !cancel_.stop_requested())
      run_.problem = redacted(ended.error().message, max_problem_bytes);
    const RunStatus status =
        ended.value_or(cancel_.stop_requested() ? RunStatus::cancelled : RunStatus::failed);
    if (!run_.steps.empty() && run_.steps.back().verdict == Verdict::running) {
      run_.steps.back().verdict = Verdict::interrupted;
      std::ignore = co_await new_call()->ask(OrderJob{run_.steps.back().job, os::Order::cancel});
    }
    // After an error the worktree may hold what no commit does.
    if (run_.worktree && run_.changed_count == 0 && (ended || !run_.holds_work()))
      std::ignore = co_await remove_worktree(*new_call(), *run_.worktree, false);
    if (is_closing()) co_return {};
    run_.status = status;
    const Result<> saved = co_await save();
    if (!saved) announce();
    co_return saved;
  }

 private:
  bool is_closing() const { return context_.closing.stop_requested(); }
  RunStep& step() { return run_.steps.back(); }

  std::string redacted(std::string_view words, size_t most) const {
    return text::abridge(context_.policy->latest()->redactor->apply(text::repair_utf8(text::trim(words))),
                         most);
  }

  /// Under the present rules. Unless `stop` is given, only the gateway's end interrupts it.
  std::unique_ptr<Call> new_call(std::stop_source stop = {},
                                 const std::vector<std::string>& hosts = {}) const {
    std::string_view label = run_.conversation;
    const std::string credential(text::take_until(label, '/'));
    auto call = Call::in_background(context_, {"autopilot", credential, std::string(label)}, "autopilot",
                                    host_grants(hosts, run_.grants), workers_, std::move(stop));
    call->coverage.resume(storage::checkpoint_id(run_.checkpoint));
    if (run_.worktree) open_own_folder(*call, std::string(os::parent_of(run_.worktree->folder)));
    return call;
  }

  void announce() {
    ++run_.revision;
    context_.post.send(RunMoved{run_});
  }

  Task<> save(storage::Changes changes = {}, Sync sync = Sync::logged) {
    changes.push_back(run_.stored());
    const auto send = [&](Reply<> reply) {
      context_.post.send(Write{std::move(changes), sync, std::move(reply)});
    };
    CO_TRY(co_await Answer<void>(send, workers_.get()));
    announce();
    co_return {};
  }

  Task<RunStatus> take_steps() {
    if (run_.worktree && !run_.holds_work()) {
      CO_TRY(co_await make_worktree(*new_call(cancel_), *run_.worktree, run_.folder));
      CO_TRY(co_await save());
    }
    for (;;) {
      if (run_.steps.empty() || step().verdict != Verdict::running) {
        auto next = what_follows(run_, context_.policy->latest()->settings.autopilot);
        if (const auto* status = std::get_if<RunStatus>(&next)) co_return *status;
        if (cancel_.stop_requested()) co_return RunStatus::cancelled;
        run_.steps.push_back(std::get<RunStep>(std::move(next)));
        step().job = new_job_id();
        run_.progress.clear();
        CO_TRY(co_await save());
      }
      CO_TRY(step().agent.empty() ? co_await validate() : co_await attempt());
    }
  }

  Bounds bounds() const {
    if (run_.worktree)
      return {{run_.worktree->repository, run_.worktree->git_folder + "/../.."}, run_.worktree->folder};
    if (!run_.only_reads()) return {{}, run_.folder};
    return {{context_.history->project_of(run_.folder, context_.home.user).value_or(run_.folder)}};
  }

  Task<> end_step(Verdict verdict, std::string_view problem, storage::Changes changes = {}) {
    step().verdict = verdict;
    step().problem = redacted(problem, max_problem_bytes);
    const Sync sync = changes.empty() ? Sync::logged : Sync::readable;
    co_return co_await save(std::move(changes), sync);
  }

  /// The step's job, if an earlier gateway started it.
  Task<std::optional<JobHandle>> started_job(Call& call) {
    auto job = co_await JobHandle::find(call, step().job);
    if (job) {
      step().has_started = true;
      co_return std::move(*job);
    }
    if (job.error().code != codes::job_not_found || step().has_started)
      co_return std::unexpected(job.error());
    co_return std::nullopt;
  }

  Task<JobHandle> start_job(Call& call, JobOrder order, const std::string& folder) {
    order.id = step().job;
    order.program.folder = path_in_run(run_, folder);
    order.cover = run_.checkpoint.empty() ? Cover::none : Cover::required;
    // An empty or ignored folder is in no commit.
    if (run_.worktree) CO_TRY(os::make_folders(order.program.folder));
    auto job = co_await JobHandle::start(call, std::move(order));
    if (!job) {
      std::ignore = co_await call.coverage.finish(true);
      co_return job;
    }
    step().has_started = true;
    CO_TRY(co_await save());
    co_return job;
  }

  /// Waits for more output or the end. A cancelled run's job is gone when this returns.
  Task<> await_news(Call& call, const JobHandle& job, uint64_t past) {
    CO_TRY(co_await job.await_output(call, Instant::max(), past));
    if (is_closing()) co_return fail(codes::busy, "The gateway is shutting down.");
    if (call.is_cancelled()) CO_TRY(co_await job.cancel(call));
    co_return {};
  }

  Task<> validate() {
    const auto call = new_call(cancel_);
    std::optional<JobHandle> job = CO_TRY(co_await started_job(*call));
    if (!job) {
      confine(*call, bounds());
      JobOrder order{{.arguments = {"/bin/bash", "-c", run_.validation},
                      .environment = {{"CI", "true"}},
                      .time_limit_ms = call->settings().security.command_timeout_ms,
                      .may_linger = false},
                     run_.validation};
      job = CO_TRY(co_await start_job(*call, std::move(order), run_.validation_folder));
    }
    while (!job->state().has_ended()) CO_TRY(co_await await_news(*call, *job, UINT64_MAX));
    const os::SpoolHeader state = job->state();
    if (run_.worktree) CO_TRY(co_await drop_uncommitted(*new_call(), *run_.worktree));
    context_.policy->learn_dotenv({run_.validation_folder});
    step().said = CO_TRY(last_output(*call, job->output(), state, validation_bytes));
    co_return co_await end_step(
        verdict_of_keeper(state.status)
            .value_or(state.exit_code == 0 ? Verdict::succeeded : Verdict::non_zero_exit),
        "");
  }

  Result<JobOrder> order_for(Call& call, const Agent& agent, const Reader& reader) {
    JobOrder order = TRY(agent_order(call, agent, bounds()));
    auto& arguments = order.program.arguments;
    for (const auto* more :
         {&agent.arguments, run_.only_reads() ? &agent.reading_arguments : &agent.writing_arguments})
      arguments.insert(arguments.end(), more->begin(), more->end());
    if (!step().resumes.empty()) {
      arguments.insert(arguments.end(), agent.resuming_arguments.begin(), agent.resuming_arguments.end());
      arguments.push_back(step().resumes);
    }
    if (agent.format == AgentFormat::codex) arguments.emplace_back("-");
    order.title = fmt::format("{} for autopilot {}", agent.id, run_.id);
    order.errors_apart = agent.format != AgentFormat::opencode;
    order.program.input = reader.opening();
    if (reader.is_dialogue()) order.program.input_kind = os::Program::Input::pipe;
    order.program.time_limit_ms = run_.time_limit_ms.value_or(agent.time_limit_ms);
    return order;
  }

  /// Whether waiting for the agent's own retries is worse than asking the next one.
  bool should_pass_on(const Call& call, const Transcript& seen) const {
    if (seen.is_over || seen.setbacks.size() < (seen.progress.empty() ? 1 : patience)) return false;
    const Verdict verdict = verdict_on(seen.setbacks.back());
    if (verdict == Verdict::non_zero_exit || !falls_through(call.settings().autopilot, verdict)) return false;
    return std::ranges::any_of(agents_left(run_), [&](const std::string& id) {
      const auto next = agent_named(call.settings(), id);
      return next && !program_of(call, *next).empty() && resting_until(context_, id) == 0;
    });
  }

  void show_progress(const Transcript& seen) {
    std::vector<std::string> lines;
    lines.reserve(seen.progress.size());
    for (const std::string& line : seen.progress)
      lines.push_back(text::replace_all(text::head(redacted(line, SIZE_MAX), max_progress_bytes), "\n", " "));
    if (lines == run_.progress) return;
    run_.progress = std::move(lines);
    announce();
  }

  /// Reads the output until the job ends. Returns whether it was stopped for the next agent.
  Task<bool> follow(Call& call, const JobHandle& job, Reader& reader) {
    bool is_leaving = false;
    for (uint64_t at = 0;;) {
      const os::SpoolHeader state = job.state();
      while (at < state.written) {
        const auto answered = static_cast<uint64_t>(step().answered);
        const auto slice =
            CO_TRY(job.output().read(at, at < answered ? std::min(read_bytes, answered - at) : read_bytes));
        if (slice.bytes.empty()) break;
        const std::string answers = reader.take(slice.bytes);
        at = slice.offset + slice.bytes.size();
        if (answers.empty() || at <= answered) continue;
        CO_TRY(co_await job.give_input(call, answers));
        step().answered = static_cast<int64_t>(at);
        CO_TRY(co_await save());
      }
      show_progress(reader.seen);
      if (!call.is_cancelled() && should_pass_on(call, reader.seen)) {
        CO_TRY(co_await job.cancel(call));
        co_return true;
      }
      if (state.has_ended()) co_return false;
      if (reader.is_dialogue() && reader.seen.is_over && !std::exchange(is_leaving, true)) {
        CO_TRY(co_await job.tell(call, os::Order::end_input));
        CO_TRY(co_await job.tell(call, os::Order::limit, std::to_string(time_to_leave_ms)));
      }
      CO_TRY(co_await await_news(call, job, at));
    }
  }

  /// Returns whether the files differ from when it last looked.
  Task<bool> note_changes(Call& call) {
    const auto before = std::pair(run_.worktree ? run_.worktree->tree : "", run_.checkpoint_steps);
    std::vector<std::string> names;
    if (run_.worktree) {
      names = CO_TRY(co_await commit_work(*new_call(), *run_.worktree, commit_message(run_, step().said)));
    } else if (!run_.only_reads()) {
      CO_TRY(co_await call.coverage.finish(true));
      run_.checkpoint_steps = static_cast<int64_t>(call.coverage.steps());
      for (const std::string& path : call.coverage.changed())
        names.emplace_back(os::is_within(path, run_.folder) ? os::relative_to(path, run_.folder) : path);
    }
    for (std::string& name : names) name = call.redactor()->apply(std::move(name));
    run_.set_changed(std::move(names));
    co_return before != std::pair(run_.worktree ? run_.worktree->tree : "", run_.checkpoint_steps);
  }

  Task<> attempt() {
    const auto agent = agent_named(context_.policy->latest()->settings, step().agent);
    const auto call = new_call(cancel_, agent ? agent->hosts : std::vector<std::string>());
    std::optional<JobHandle> job = CO_TRY(co_await started_job(*call));
    if (!agent && job) co_return std::unexpected(agent.error());
    if (!agent) co_return co_await end_step(Verdict::command_not_found, agent.error().message);
    Reader reader(agent->format, prompt_for(run_), path_in_run(run_, run_.folder));
    if (!job) {
      if (const int64_t until = resting_until(context_, agent->id); until > 0)
        co_return co_await end_step(Verdict::rate_limit, fmt::format("Skipped until {}.", iso_time(until)));
      CO_TRY(check_can_confine(*call, run_));
      if (run_.worktree && run_.worktree->parent.empty()) CO_TRY(co_await note_changes(*call));
      auto order = order_for(*call, *agent, reader);
      if (!order && order.error().code != codes::not_found && order.error().code != codes::secret_denied)
        co_return std::unexpected(order.error());
      if (!order) {
        co_return co_await end_step(
            order.error().code == codes::not_found ? Verdict::command_not_found : Verdict::auth_error,
            order.error().message);
      }
      job = CO_TRY(co_await start_job(*call, std::move(*order), run_.folder));
    }
    context_.policy->learn_dotenv({run_.folder});
    const bool was_passed_on = CO_TRY(co_await follow(*call, *job, reader));
    reader.finish();
    const Transcript& seen = reader.seen;
    step().said = redacted(agent->format == AgentFormat::text
                               ? text::tail(call->redactor()->apply(seen.said), max_said_bytes)
                               : seen.said,
                           max_said_bytes);
    if (!agent->resuming_arguments.empty()) step().session = seen.session;
    const bool has_changed = CO_TRY(co_await note_changes(*call));
    const std::string complaint =
        CO_TRY(last_output(*call, job->errors(), job->errors().header(), max_problem_bytes / 2));
    auto [verdict, problem] = was_passed_on
                                  ? Judgement{verdict_on(seen.setbacks.back()), seen.setbacks.back()}
                                  : judge(run_, {agent->format, seen, job->state(), complaint, has_changed});
    if (cancel_.stop_requested()) verdict = Verdict::cancelled;
    storage::Changes rest;
    if (verdict == Verdict::rate_limit) {
      rest.push_back({storage::Table::rests, agent->id,
                      json::to_text(storage::RestRecord{rest_until(seen, problem, epoch_ms())})});
    }
    co_return co_await end_step(verdict, problem, std::move(rest));
  }

  Context& context_;
  RunRecord run_;
  std::stop_source cancel_;
  std::shared_ptr<Workers> workers_;
};

}  // namespace

Task<> drive(Context& context, RunRecord run, std::stop_source cancel, std::shared_ptr<Workers> workers) {
  Driver driver(context, std::move(run), std::move(cancel), std::move(workers));
  co_return co_await driver.drive();
}

}  // namespace deskhand::agent
