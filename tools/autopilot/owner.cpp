#include "tools/autopilot/owner.hpp"

#include "actors/agent/confinement.hpp"
#include "tools/autopilot/report.hpp"
#include "tools/autopilot/runs.hpp"

namespace deskhand::tools {
namespace {

using storage::RunRecord;

/// The owner's operations answer with data alone.
struct Report : RunFacts {
  std::string text;
  std::vector<std::string> progress;
  int64_t revision = 0;

  static Task<Report> of(Call& call, RunRecord run) {
    Text<RunFacts> reply = CO_TRY(co_await report_on(call, run));
    co_return Report{std::move(reply.meta), call.redactor()->apply(std::move(reply.text)), run.progress,
                     run.revision};
  }

  void describe(json::Fields& fields) {
    RunFacts::describe(fields);
    fields.required("text", text);
    fields.required("progress", progress);
    fields.required("revision", revision);
  }
};

struct List {
  static constexpr ToolInfo info{"agents.list", Risk::read, Profile::minimal,
                                 "The chain, every known agent, and the runs."};

  struct Item {
    std::string id;
    std::string command;
    bool is_enabled = false;
    std::optional<std::string> program;
    std::optional<std::string> resting_until;
    bool is_available = false;

    void describe(json::Fields& fields) {
      fields.required("id", id);
      fields.required("command", command);
      fields.required("enabled", is_enabled);
      fields.required("path", program);
      fields.required("limitedUntil", resting_until);
      fields.required("available", is_available);
    }
  };

  struct Listing {
    std::vector<std::string> chain;
    std::vector<Item> agents;
    std::vector<RunFacts> runs;

    void describe(json::Fields& fields) {
      fields.required("chain", chain);
      fields.required("agents", agents);
      fields.required("runs", runs);
    }
  };

  void describe(json::Fields&) {}

  static Task<Listing> run(Call& call) {
    Listing listing{agent_chain(call.settings())};
    for (const Agent& known : known_agents(call.settings())) {
      Item& item = listing.agents.emplace_back(known.id, known.command, known.is_enabled);
      if (std::string program = agent::program_of(call, known); !program.empty())
        item.program = std::move(program);
      if (const int64_t until = agent::resting_until(call.context, known.id); until > 0)
        item.resting_until = iso_time(until);
      item.is_available = item.is_enabled && item.program && !item.resting_until;
    }
    for (const RunRecord& run : CO_TRY(co_await call.ask(ListRuns{})))
      listing.runs.push_back(RunFacts::of(run));
    co_return listing;
  }
};

struct Start : RunOrder {
  static constexpr ToolInfo info{
      "agents.start", Risk::execute, Profile::minimal,
      "Starts a run. An agent that is named is tried alone, even if it had hit its limit."};
  std::optional<std::string> agent;

  void describe(json::Fields& fields) {
    RunOrder::describe(fields);
    fields.optional("agent", agent);
  }

  Task<Report> run(Call& call) const {
    std::vector<std::string> chain;
    if (agent) {
      chain = {CO_TRY(agent_named(call.settings(), *agent)).id};
      CO_TRY(co_await call.ask(Write{{{storage::Table::rests, *agent, std::nullopt}}, Sync::readable}));
    }
    co_return co_await Report::of(call, CO_TRY(co_await start_run(call, *this, std::move(chain))));
  }
};

struct Follow {
  static constexpr ToolInfo info{"agents.follow", Risk::read, Profile::minimal,
                                 "Waits until a run is past a revision, or has ended."};
  std::string id;
  int64_t revision = -1;

  void describe(json::Fields& fields) {
    fields.required("jobId", id);
    fields.optional("revision", revision);
  }

  Task<Report> run(Call& call) const {
    co_return co_await Report::of(
        call, CO_TRY(co_await call.wait(AwaitRun{.id = id, .until = call.deadline, .or_past = revision})));
  }
};

struct Finish {
  static constexpr ToolInfo info{"agents.finish", Risk::change, Profile::minimal,
                                 "Applies, discards or cancels a run."};
  std::string id;
  Ending ending = Ending::cancel;

  void describe(json::Fields& fields) {
    fields.required("jobId", id);
    fields.required("action", ending);
  }

  Task<Report> run(Call& call) const {
    co_return co_await Report::of(call, CO_TRY(co_await finish_run(call, id, ending)));
  }
};

}  // namespace

std::vector<Tool> agent_operations() {
  return {declare<List>(), declare<Start>(), declare<Follow>(), declare<Finish>()};
}

}  // namespace deskhand::tools
