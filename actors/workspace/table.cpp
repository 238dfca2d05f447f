#include <spdlog/spdlog.h>

#include "actors/actor.hpp"
#include "actors/workspace/tidying.hpp"

namespace deskhand {
namespace {

constexpr size_t max_projects = 16;
constexpr std::chrono::hours idle_time{1};
constexpr std::chrono::hours tidying_gap{24};

/// Keeps an actor for each project in use, and has old checkpoints dropped.
class WorkspaceTable {
 public:
  WorkspaceTable(Self<WorkspaceTableActor>& self, Context& context) : self_(self), context_(context) {}

  void start() {
    // Their jobs may have ended while no gateway ran.
    std::ignore = context_.database().read([&](const storage::Transaction& view) {
      for (const storage::ProjectRecord& project : storage::projects_in(view)) {
        if (!project.running.empty()) context_.post.send(SyncProject{{project.root}});
      }
    });
    self_.wake_at(tidy_at_);
  }

  bool is_busy() const { return is_tidying_; }

  template <std::derived_from<ForProject> Message>
  void on(Message& message) {
    Project& project = projects_[message.root];
    if (!*project.actor) project.actor = self_.own(spawn_workspace(self_.system(), context_, message.root));
    project.used = self_.now();
    message.hold = project.hold;
    self_.send(*project.actor, std::move(message));
    self_.wake_at(project.used + idle_time);
    if (projects_.size() > max_projects) wake();
  }

  void lost(const caf::actor_addr& address) {
    std::erase_if(projects_, [&](const auto& entry) { return *entry.second.actor == address; });
  }

  void on(const TidyHistory&) {
    tidy_at_ = self_.now() + tidying_gap;
    wants_tidying_ = std::exchange(is_tidying_, true);
    if (wants_tidying_) return;
    tidier_.post([&context = context_, tell = self_.mailbox()] {
      const auto tidied = caught([&] { return tidy_history(context, epoch_ms()); });
      if (!tidied && !context.closing.stop_requested())
        spdlog::error("cannot drop old checkpoints: {}", tidied.error().message);
      tell(WorkDone{});
    });
  }

  void on(const WorkDone&) {
    is_tidying_ = false;
    if (wants_tidying_ && !context_.closing.stop_requested()) on(TidyHistory{});
  }

  void wake() {
    if (self_.now() >= tidy_at_) on(TidyHistory{});
    self_.wake_at(tidy_at_);
    while (!projects_.empty()) {
      // Two actors must never work on one project, so one with a message in hand stays.
      const auto oldest = std::ranges::min_element(projects_, {}, [](const auto& entry) {
        return entry.second.hold.use_count() > 1 ? Instant::max() : entry.second.used;
      });
      if (oldest->second.hold.use_count() > 1) return self_.wake_at(self_.now() + idle_time);
      if (projects_.size() <= max_projects && self_.now() < oldest->second.used + idle_time)
        return self_.wake_at(oldest->second.used + idle_time);
      projects_.erase(oldest);
    }
  }

 private:
  struct Project {
    Owned<WorkspaceActor> actor;
    Instant used;
    std::shared_ptr<void> hold = std::make_shared<bool>();
  };

  Self<WorkspaceTableActor>& self_;
  Context& context_;
  std::map<std::string, Project> projects_;
  Instant tidy_at_ = self_.now() + tidying_gap;
  bool is_tidying_ = false;
  bool wants_tidying_ = false;
  Workers tidier_{1};
};

}  // namespace

WorkspaceTableActor spawn_workspace_table(caf::actor_system& system, Context& context) {
  return system.spawn<Actor<WorkspaceTable, WorkspaceTableActor>>(context);
}

}  // namespace deskhand
