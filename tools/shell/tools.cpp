#include <re2/re2.h>

#include "actors/road/guards.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/families.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/owner.hpp"
#include "tools/shell/running.hpp"

namespace deskhand::tools {
namespace {

constexpr int64_t max_time_limit_ms = int64_t{30} * 86'400'000;
constexpr int64_t max_wait_ms = 3'600'000;
constexpr int64_t max_reply_bytes = 10'000'000;
constexpr std::string_view pattern_doc = "Wait for this RE2 regex in the new output.";

/// What `bash` and `shell_run_background` share.
struct Launching {
  ShellCommand command;
  std::optional<ReadablePath> folder;
  std::optional<int64_t> timeout_ms;
  SecretNames secrets;
  std::string reason;

  void describe_launch(json::Fields& fields, std::string_view timeout_doc) {
    fields.required("command", command).within(1, ShellCommand::max_bytes);
    fields.optional("cwd", folder, "The home folder unless set.");
    fields.optional("timeoutMs", timeout_ms, timeout_doc).within(1, max_time_limit_ms);
    fields.optional("secrets", secrets, "Vault names, for its environment.").within(0, 64);
    fields.optional("reason", reason, "For the owner's approval.").within(0, 2000);
  }

  Result<Review> review(const Call& call) const {
    std::string summary = fmt::format("Run in {}", folder ? folder->real : call.default_folder());
    for (const SecretName& name : secrets) summary += ", with the secret " + name.text;
    // The caller's reason is quoted and comes first, so that it cannot pass for the command.
    if (!reason.empty()) summary += fmt::format("\nThe caller's reason: {}", json::quote(reason));
    return Review{fmt::format("{}\n$ {}", summary, command.text)};
  }
};

struct Bash : Launching {
  static constexpr ToolInfo info{
      "bash", Risk::execute, Profile::minimal,
      "Run a command with bash -c in the sandbox, with no input, and get its output and exit code. One that "
      "takes over about 40 s, or leaves children, goes on as a job."};
  std::optional<int64_t> most_bytes;

  void describe(json::Fields& fields) {
    describe_launch(fields, "Stop it after this long; 30 minutes unless set.");
    fields.optional("maxOutputBytes", most_bytes, "Beyond it, the middle is left out.")
        .within(16, max_reply_bytes);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    JobOrder order = shell_order(call, command, folder, secrets);
    order.program.time_limit_ms = timeout_ms.value_or(call.settings().security.command_timeout_ms);
    const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(order)));
    CO_TRY(co_await see_through(call, job));
    co_return output_overview(call, job, most_bytes);
  }
};

struct RunBackground : Launching {
  static constexpr ToolInfo info{"shell_run_background", Risk::execute, Profile::minimal,
                                 "Start a command as a job that takes input and outlives this conversation, "
                                 "and get its processId at once."};
  bool has_terminal = false;

  void describe(json::Fields& fields) {
    describe_launch(fields, "Stop it after this long; never unless set.");
    fields.optional("pty", has_terminal,
                    "Give it a terminal, for a REPL or a prompt. Its output is then the screen as text.");
  }

  Task<Text<JobFacts>> run(Call& call) const {
    JobOrder order = shell_order(call, command, folder, secrets);
    order.program.time_limit_ms = timeout_ms.value_or(0);
    order.program.input_kind = has_terminal ? os::Program::Input::terminal : os::Program::Input::pipe;
    if (has_terminal) order.program.environment["TERM"] = "xterm-256color";
    const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(order)));
    co_return output_overview(call, job, std::nullopt);
  }
};

enum class Event : bool { output, exit };
DESKHAND_ENUM_NAMES(Event, "output", "exit");

Task<> wait_for_pattern(Call& call, const JobHandle& job, std::string pattern, uint64_t offset, Instant until,
                        std::string typed = {}) {
  const auto line =
      CO_TRY(co_await await_pattern(call, job, std::move(pattern), offset, until, std::move(typed)));
  // The line may lie beyond the page of output that is shown.
  call.notes.push_back(line ? "The pattern matched " + json::quote(*line) : "The pattern has not appeared");
  co_return {};
}

struct GetOutput {
  static constexpr ToolInfo info{"shell_get_output", Risk::read, Profile::minimal,
                                 "Get a job's output and status. Rather than poll, wait in one call for new "
                                 "output, a pattern or the end."};
  std::string id;
  int64_t offset = 0;
  std::optional<int64_t> wait_ms;
  std::optional<Event> event;
  std::string pattern;
  std::optional<int64_t> most_bytes;

  void describe(json::Fields& fields) {
    fields.required("processId", id);
    fields.optional("offset", offset, "In bytes; negative counts from the end.")
        .within(-(INT64_MAX / 2), INT64_MAX / 2);
    fields.optional("waitMs", wait_ms, "The longest wait; a reply always comes within about 40 s.")
        .within(0, max_wait_ms);
    fields.optional("waitFor", event, "Output past the offset (the default), or the job's end.");
    fields.optional("pattern", pattern, pattern_doc).within(0, 2000);
    fields.optional("maxBytes", most_bytes).within(4, max_reply_bytes);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    CO_TRY(check_pattern(pattern));
    const JobHandle job = CO_TRY(co_await JobHandle::find(call, id));
    const Instant until = call.after(wait_ms.value_or(event || !pattern.empty() ? max_wait_ms : 0));
    const uint64_t written = job.state().written;
    const uint64_t from = offset < 0 ? written - std::min(written, static_cast<uint64_t>(-offset)) : offset;
    if (!pattern.empty()) {
      CO_TRY(co_await wait_for_pattern(call, job, pattern, from, until));
    } else if (until > Clock::now()) {
      CO_TRY(co_await (event == Event::exit ? job.await_end(call, until)
                                            : job.await_output(call, until, offset < 0 ? written : from)));
    }
    co_return output_from(call, job, offset, most_bytes);
  }
};

bool is_bare_shell(const std::string& command) {
  static const RE2 shell(R"(\s*(exec\s+)?(\S*/)?(ba|da|z|k)?sh(\s+-\S+)*\s*)");
  return RE2::FullMatch(command, shell);
}

struct WriteInput {
  static constexpr ToolInfo info{"shell_write_input", Risk::execute, Profile::minimal,
                                 "Type into a background job, and get what it prints in answer. End a line "
                                 "with \\n; \\u0003 is Ctrl-C in a pty."};
  std::string id;
  std::string input;
  bool then_end = false;
  std::optional<int64_t> wait_ms;
  std::string pattern;

  void describe(json::Fields& fields) {
    fields.required("processId", id);
    fields.optional("input", input).within(0, 1 << 16);
    fields.optional("eof", then_end, "Then end its input.");
    fields.optional("waitMs", wait_ms, "The longest wait for an answer; 1000 unless there is a pattern.")
        .within(0, max_wait_ms);
    fields.optional("pattern", pattern, pattern_doc).within(0, 2000);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    constexpr int64_t quiet_ms = 60;
    CO_TRY(check_pattern(pattern));
    CO_TRY(call.redactor()->check_no_new_marks("", input));
    const JobHandle job = CO_TRY(co_await JobHandle::find(call, id));
    const uint64_t from = job.state().written;
    if (is_bare_shell(job.record().command)) CO_TRY(check_command(call, input));
    // A terminal's Enter key sends a carriage return.
    const std::string typed = job.record().has_terminal
                                  ? text::replace_all(text::replace_all(input, "\r\n", "\r"), "\n", "\r")
                                  : "";
    CO_TRY(co_await send_input(call, job, job.record().has_terminal ? typed : input, then_end));
    const Instant until = call.after(wait_ms.value_or(pattern.empty() ? 1000 : max_wait_ms));
    if (!pattern.empty()) {
      CO_TRY(co_await wait_for_pattern(call, job, pattern, from, until, typed));
    } else {
      CO_TRY(co_await job.await_output(call, until, from));
      // An answer comes in pieces, the terminal's echo first.
      for (uint64_t seen = from; job.state().written > seen && Clock::now() < until && !call.should_stop();) {
        seen = job.state().written;
        CO_TRY(co_await job.await_output(call, std::min(until, call.after(quiet_ms)), seen));
      }
    }
    co_return output_from(call, job, static_cast<int64_t>(from), std::nullopt);
  }
};

struct Stop {
  static constexpr ToolInfo info{"shell_stop", Risk::change, Profile::minimal,
                                 "Stop a job and every process that it started: TERM, then KILL after 2 s."};
  std::string id;

  void describe(json::Fields& fields) { fields.required("processId", id); }

  Task<Text<JobFacts>> run(Call& call) const {
    constexpr int64_t last_words = 2048;
    const JobHandle job = CO_TRY(co_await JobHandle::find(call, id));
    CO_TRY(co_await job.cancel(call));
    co_return output_from(call, job, -last_words, std::nullopt);
  }
};

struct List {
  static constexpr ToolInfo info{
      "shell_list", Risk::read, Profile::minimal,
      "List jobs of every conversation: those still going, then the newest that ended."};
  int64_t limit = 100;

  struct Item {
    JobFacts facts;
    std::string command;
    std::string folder;
    std::string created;
    void describe(json::Fields& fields) {
      facts.describe(fields);
      fields.required("command", command);
      fields.required("cwd", folder);
      fields.required("createdAt", created);
    }
  };

  struct Listing {
    std::vector<Item> jobs;
    void describe(json::Fields& fields) { fields.required("jobs", jobs); }
  };

  void describe(json::Fields& fields) { fields.optional("limit", limit).within(1, 1000); }

  Task<Listing> run(Call& call) const {
    Listing listing;
    std::vector<Item> ended;
    for (const storage::JobRecord& record : CO_TRY(co_await call.ask(ListJobs{}))) {
      const auto job = JobHandle::open(call.context.home, record);
      if (!job || !call.request->caller.may_see_job_of(record.conversation)) continue;
      const os::SpoolHeader state = job->state();
      (state.has_ended() ? ended : listing.jobs)
          .push_back({JobFacts::of(record.id, state), text::abridge(record.command, 200), record.folder,
                      iso_time(record.created_ms)});
    }
    std::ranges::move(ended, std::back_inserter(listing.jobs));
    if (std::ssize(listing.jobs) > limit) {
      call.notes.push_back(fmt::format("{} more jobs are left out; raise limit to see them.",
                                       std::ssize(listing.jobs) - limit));
      listing.jobs.resize(static_cast<size_t>(limit));
    }
    co_return listing;
  }
};

struct CommandExists {
  static constexpr ToolInfo info{"command_exists", Risk::read, Profile::minimal,
                                 "Whether a program is on the PATH of commands, and where."};
  std::string command;

  struct Answer {
    bool exists = false;
    std::optional<std::string> path;
    void describe(json::Fields& fields) {
      fields.required("exists", exists);
      fields.required("path", path);
    }
  };

  void describe(json::Fields& fields) { fields.required("command", command).within(1, 4096); }

  Result<Answer> run(const Call& call) const {
    const std::string found =
        command.contains('/')
            ? os::find_program(os::absolute(command, call.base_folder(), call.context.home.user).substr(1),
                               "/")
            : os::find_program(command, call.snapshot().program_environment.at("PATH"));
    if (found.empty() || call.paths().rule_for(TRY(os::real_path(found))).access == os::Access::hidden)
      return Answer{};
    return Answer{true, found};
  }
};

}  // namespace

Family shell_family() {
  Family family{"shell",
                2 + core_count(),
                {declare<Bash>(), declare<RunBackground>(), declare<GetOutput>(), declare<WriteInput>(),
                 declare<Stop>(), declare<List>(), declare<CommandExists>()},
                job_operations(),
                Reach::by_path_rules};
  family.owner_operations.push_back(declare<List>("jobs.list"));
  family.owner_operations.push_back(declare<Stop>("jobs.stop"));
  return family;
}

}  // namespace deskhand::tools
