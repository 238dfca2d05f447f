#include <unicode/unistr.h>

#include "actors/agent/confinement.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/running.hpp"
#include "tools/workspace/tools.hpp"

namespace deskhand::tools {
namespace {

/// The start of both streams, which share one limit.
struct Streams {
  std::string out;
  std::string errors;
  bool truncated = false;

  static Result<Streams> of(const Call& call, const JobHandle& job, const os::SpoolHeader& state) {
    const auto room = static_cast<uint64_t>(call.context.workspace.value_or(Workspace{}).max_output_bytes);
    os::SpoolHeader error_state = job.errors().header();
    error_state.status = state.status;
    Excerpt out = TRY(excerpt(call, job.output(), state, 0, room - std::min(error_state.written, room / 2)));
    Excerpt errors = TRY(excerpt(call, job.errors(), error_state, 0, room - out.end));
    return Streams{std::move(out.text), std::move(errors.text), state.written + error_state.written > room};
  }
};

struct Command {
  JobFacts facts;
  std::string kind;
  std::string folder;
  std::string queued;
  std::optional<std::string> started;
  std::optional<std::string> finished;
  std::optional<Streams> streams;

  static Result<Command> of(const Call& call, const JobHandle& job, bool with_output) {
    const os::SpoolHeader state = job.state();
    const std::string_view folder = os::relative_to(job.record().folder, call.base_folder());
    Command command{.facts = JobFacts::of(job.record().id, state),
                    .kind = job.record().agent.empty() ? "shell" : job.record().agent,
                    .folder = std::string(folder.empty() ? "." : folder),
                    .queued = iso_time(job.record().created_ms)};
    if (state.started_ms > 0) command.started = iso_time(state.started_ms);
    if (state.finished_ms > 0) command.finished = iso_time(state.finished_ms);
    if (with_output) command.streams = TRY(Streams::of(call, job, state));
    return command;
  }

  void describe(json::Fields& fields) {
    fields.required("id", facts.id);
    fields.required("kind", kind);
    fields.required("cwd", folder);
    fields.required("status", facts.status);
    fields.required("queuedAt", queued);
    fields.required("startedAt", started);
    fields.required("finishedAt", finished);
    fields.required("exitCode", facts.exit_code);
    fields.required("signal", facts.signal);
    if (!streams) return;
    fields.required("stdout", streams->out);
    fields.required("stderr", streams->errors);
    fields.required("truncated", streams->truncated);
  }
};

Task<Command> start(Call& call, JobOrder order, std::optional<int64_t> seconds, int64_t usual_seconds) {
  const int64_t most_seconds = call.context.workspace.value_or(Workspace{}).max_seconds;
  if (seconds > most_seconds)
    co_return fail(codes::invalid, "\"timeoutSeconds\" must be at most {} (--max-seconds).", most_seconds);
  order.program.time_limit_ms = seconds.value_or(std::min(usual_seconds, most_seconds)) * 1000;
  order.program.may_linger = false;
  order.errors_apart = true;
  co_return Command::of(call, CO_TRY(co_await JobHandle::start(call, std::move(order))), true);
}

struct Start {
  static constexpr ToolInfo info{
      "start_command", Risk::execute, Profile::minimal,
      "Start a command with sh -c in the workspace's sandbox. Follow it with get_command."};
  ShellCommand command;
  ReadablePath folder{{{"."}}};
  std::optional<int64_t> seconds;

  void describe(json::Fields& fields) {
    fields.required("command", command).within(1, 64'000);
    fields.optional("cwd", folder);
    fields.optional("timeoutSeconds", seconds, "120 unless set, and at most maxCommandSeconds.")
        .within(1, 86'400);
  }

  Task<Command> run(Call& call) const {
    JobOrder order = shell_order(call, command, folder);
    order.program.arguments[0] = "/bin/sh";
    return start(call, std::move(order), seconds, 120);
  }
};

struct StartCodex {
  static constexpr ToolInfo info{
      "start_codex", Risk::execute, Profile::minimal,
      "Hand a task to Codex, which can change only the workspace. Follow it with get_command."};
  std::string prompt;
  ReadablePath folder{{{"."}}};
  std::optional<int64_t> seconds;
  bool is_wanted = true;

  void describe(json::Fields& fields) {
    fields.required("prompt", prompt).within(1, 128'000);
    fields.optional("cwd", folder);
    fields.optional("timeoutSeconds", seconds, "1800 unless set, and at most maxCommandSeconds.")
        .within(1, 86'400);
    fields.optional("userRequestedDelegation", is_wanted, "Use this tool only if the user asked for Codex.");
  }

  Task<Command> run(Call& call) const {
    if (!is_wanted) co_return fail(codes::invalid, "Codex is started only if the user asked for it.");
    Agent codex = CO_TRY(agent_named(call.settings(), "codex"));
    codex.command = call.context.workspace.value_or(Workspace{}).codex_program;
    JobOrder order = CO_TRY(agent::agent_order(call, codex, {.writable = call.base_folder()}));
    auto& arguments = order.program.arguments;
    // Its readers expect prose.
    std::ranges::remove_copy(codex.arguments, std::back_inserter(arguments), "--json");
    arguments.insert(arguments.end(), {"--ignore-user-config", "--color", "never", "-"});
    order.title = "codex";
    order.program.folder = folder.real;
    order.program.input = prompt;
    co_return co_await start(call, std::move(order), seconds, 1800);
  }
};

struct Get {
  static constexpr ToolInfo info{"get_command", Risk::read, Profile::minimal,
                                 "A command's status and output."};
  std::string id;
  bool with_output = true;
  int64_t wait_ms = 0;

  void describe(json::Fields& fields) {
    fields.required("id", id);
    fields.optional("includeOutput", with_output);
    fields.optional("waitMs", wait_ms, "Wait up to this long for it to end.").within(0, 3'600'000);
  }

  Task<Command> run(Call& call) const {
    const JobHandle job = CO_TRY(co_await JobHandle::find(call, id));
    if (wait_ms > 0) CO_TRY(co_await job.await_end(call, call.after(wait_ms)));
    co_return Command::of(call, job, with_output);
  }
};

struct Cancel {
  static constexpr ToolInfo info{"cancel_command", Risk::change, Profile::minimal,
                                 "Stop a command and every process that it started."};
  std::string id;

  void describe(json::Fields& fields) { fields.required("id", id); }

  Task<Command> run(Call& call) const {
    const JobHandle job = CO_TRY(co_await JobHandle::find(call, id));
    CO_TRY(co_await job.cancel(call));
    co_return Command::of(call, job, true);
  }
};

struct List {
  static constexpr ToolInfo info{"list_commands", Risk::read, Profile::minimal,
                                 "The commands kept, newest first, without their output."};

  struct Listing {
    std::vector<Command> jobs;
    void describe(json::Fields& fields) { fields.required("jobs", jobs); }
  };

  void describe(json::Fields&) {}

  static Task<Listing> run(Call& call) {
    Listing listing;
    for (const storage::JobRecord& record : CO_TRY(co_await call.ask(ListJobs{}))) {
      if (const auto job = JobHandle::open(call.context.home, record))
        listing.jobs.push_back(CO_TRY(Command::of(call, *job, false)));
    }
    co_return listing;
  }
};

enum class Stream : bool { out, errors };
DESKHAND_ENUM_NAMES(Stream, "stdout", "stderr");

struct ReadOutput {
  static constexpr ToolInfo info{"read_command_output", Risk::read, Profile::minimal,
                                 "A page of one of a command's streams."};
  std::string id;
  Stream stream = Stream::out;
  int64_t offset = 0;
  int64_t limit = 16'384;

  struct Page {
    JobFacts facts;
    Stream stream = Stream::out;
    int64_t offset = 0;
    int64_t next_offset = 0;
    std::string output;
    bool has_more = false;
    bool truncated = false;
    std::string unit = "UTF-16";
    void describe(json::Fields& fields) {
      fields.required("id", facts.id);
      fields.required("stream", stream);
      fields.required("offset", offset);
      fields.required("nextOffset", next_offset);
      fields.required("output", output);
      fields.required("hasMore", has_more);
      fields.required("status", facts.status);
      fields.required("exitCode", facts.exit_code);
      fields.required("truncated", truncated);
      fields.required("offsetUnit", unit);
    }
  };

  void describe(json::Fields& fields) {
    fields.required("id", id);
    fields.optional("stream", stream);
    fields.optional("offset", offset, "In UTF-16 code units.").within(0, INT32_MAX / 2);
    fields.optional("limit", limit).within(1, 65'536);
  }

  Task<Page> run(Call& call) const {
    const JobHandle job = CO_TRY(co_await JobHandle::find(call, id));
    const os::SpoolHeader state = job.state();
    const Streams streams = CO_TRY(Streams::of(call, job, state));
    const auto text = icu::UnicodeString::fromUTF8(stream == Stream::out ? streams.out : streams.errors);
    const auto boundary = [&](int64_t at) {
      return at >= text.length() ? text.length() : text.getChar32Limit(static_cast<int32_t>(at));
    };
    const int32_t begin = boundary(offset);
    const int32_t end = boundary(begin + limit);
    Page page{JobFacts::of(id, state), stream, begin, end, {}, end < text.length(), streams.truncated};
    text.tempSubStringBetween(begin, end).toUTF8String(page.output);
    co_return page;
  }
};

}  // namespace

std::vector<Tool> workspace_command_tools(const Workspace& workspace) {
  std::vector<Tool> tools;
  if (workspace.allow_host_exec) tools.push_back(declare<Start>());
  if (workspace.allow_codex) tools.push_back(declare<StartCodex>());
  if (!tools.empty())
    tools.insert(tools.end(), {declare<Get>(), declare<Cancel>(), declare<List>(), declare<ReadOutput>()});
  return tools;
}

}  // namespace deskhand::tools
