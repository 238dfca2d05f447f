#include <spdlog/spdlog.h>

#include "actors/actor.hpp"
#include "base/text/utf8.hpp"

namespace deskhand {
namespace {

using storage::RunRecord;

constexpr size_t max_running = 16;
constexpr size_t max_holding_work = 100;
constexpr size_t max_others_kept = 100;

/// All autopilot runs: it takes them up again after a restart, and drops old ones that hold no work.
class RunTable {
 public:
  RunTable(Self<RunTableActor>& self, Context& context) : self_(self), context_(context) {}

  void start() {
    auto runs = context_.database().all<RunRecord>(storage::Table::runs);
    if (!runs) return spdlog::error("cannot read the autopilot runs: {}", runs.error().message);
    for (RunRecord& run : *runs) keep(std::move(run));
  }

  void on(PutRun& order) {
    if (order.run.is_running()) {
      if (const Result<> room = check_room(order.run); !room) return order.reply(room);
    }
    // The store takes it before anything that the driver writes.
    context_.post.send(Write{{order.run.stored()}, Sync::logged, std::move(order.reply)});
    keep(std::move(order.run));
    drop_old();
  }

  void on(RunMoved& news) {
    Entry& entry = runs_[news.run.id];
    entry.run = news.run;
    if (*entry.actor) self_.send(*entry.actor, std::move(news));
    if (!entry.run.is_running()) entry.actor = {};
    context_.news->tell(Topic::runs);
  }

  void on(AwaitRun& waiter) {
    const auto found = runs_.find(waiter.id);
    if (found == runs_.end()) {
      waiter.reply(fail(codes::job_not_found,
                        "There is no autopilot run {}. List the runs to see those kept.",
                        json::quote(text::abridge(waiter.id, 100))));
    } else if (*found->second.actor) {
      self_.send(*found->second.actor, std::move(waiter));
    } else {
      waiter.reply(found->second.run);
    }
  }

  void on(const ListRuns& query) {
    std::vector<RunRecord> runs;
    for (const RunRecord* run : newest_first()) runs.push_back(*run);
    query.reply(std::move(runs));
  }

  void lost(const caf::actor_addr& address) {
    for (auto& [id, entry] : runs_) {
      if (*entry.actor == address)
        entry.actor =
            self_.own(spawn_agent_job(self_.system(), context_, entry.run, entry.cancel, Driver::running));
    }
  }

 private:
  struct Entry {
    RunRecord run;
    /// Null once it has ended.
    Owned<AgentJobActor> actor;
    std::stop_source cancel{std::nostopstate};
  };

  void keep(RunRecord run) {
    Entry& entry = runs_[run.id];
    if (run.is_running())
      entry.actor =
          self_.own(spawn_agent_job(self_.system(), context_, run, entry.cancel = {}, Driver::to_start));
    entry.run = std::move(run);
  }

  std::vector<const RunRecord*> newest_first() const {
    std::vector<const RunRecord*> runs;
    runs.reserve(runs_.size());
    for (const auto& [id, entry] : runs_) runs.push_back(&entry.run);
    std::ranges::sort(runs, std::greater(), &RunRecord::created_ms);
    return runs;
  }

  Result<> check_room(const RunRecord& wanted) const {
    size_t running = 0;
    size_t holding = 0;
    for (const auto& [id, entry] : runs_) {
      const RunRecord& run = entry.run;
      holding += run.holds_work() && id != wanted.id ? 1 : 0;
      if (!run.is_running()) continue;
      ++running;
      const bool overlaps =
          os::is_within(run.folder, wanted.folder) || os::is_within(wanted.folder, run.folder);
      if (overlaps && !run.checkpoint.empty() && !wanted.checkpoint.empty())
        return fail(codes::conflict,
                    "The run {} is changing {}, which has no git. Wait for it, or cancel it.", id,
                    run.folder);
    }
    if (running >= max_running)
      return fail(codes::queue_full, "{} runs are going on. Wait for one to end.", running);
    if (holding >= max_holding_work && wanted.worktree)
      return fail(codes::queue_full, "{} runs hold work. Apply or discard some.", holding);
    return {};
  }

  void drop_old() {
    size_t kept = 0;
    for (const RunRecord* run : newest_first()) {
      if (run->is_running() || run->holds_work() || ++kept <= max_others_kept) continue;
      const std::string id = run->id;
      context_.post.send(Write{{{storage::Table::runs, id, std::nullopt}}});
      runs_.erase(id);
    }
  }

  Self<RunTableActor>& self_;
  Context& context_;
  std::map<std::string, Entry> runs_;
};

}  // namespace

RunTableActor spawn_run_table(caf::actor_system& system, Context& context) {
  return system.spawn<Actor<RunTable, RunTableActor>>(context);
}

}  // namespace deskhand
