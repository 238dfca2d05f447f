#include <spdlog/spdlog.h>

#include "actors/actor.hpp"

namespace deskhand {
namespace {

constexpr size_t max_sessions = 16'384;
constexpr Millis first_back_off{10};
constexpr Millis last_back_off{10'000};

/// Starts the long-lived actors, restarts those that end, and keeps the sessions.
class Supervisor {
 public:
  Supervisor(Self<SupervisorActor>& self, Context& context) : self_(self), context_(context) {
    add(names::store, spawn_store);
    add(names::job_table, spawn_job_table);
    add(names::workspace_table, spawn_workspace_table);
    add(names::run_table, spawn_run_table);
    add(names::server_table, spawn_server_table);
    add(names::browser, spawn_browser);
    add(names::device_table, spawn_device_table);
    add(names::approval_desk, spawn_approval_desk);
    const auto& families = context.catalog.families();
    for (size_t i = 0; i < families.size(); ++i) {
      add(names::family(i), [threads = families[i].threads](auto& system, Context& shared) {
        return spawn_family(system, shared, threads);
      });
    }
  }

  ~Supervisor() {
    for (const Child& child : children_) self_.system().registry().erase(child.name);
  }

  void start() {
    for (const Child& child : children_) self_.monitor(*child.running);
  }

  void on(Submit& call) {
    const SessionActor& session = session_for(call.request->caller.conversation());
    self_.send(session, std::move(call));
  }

  void on(AddGrant& grant) {
    const SessionActor& session = session_for(grant.conversation);
    self_.send(session, std::move(grant));
  }

  void wake() {
    for (Child& child : children_) {
      if (*child.running) continue;
      if (self_.now() < child.restart_at) self_.wake_at(child.restart_at);
      if (self_.now() < child.restart_at || !*child.is_stored) continue;
      launch(child);
      self_.monitor(*child.running);
    }
  }

  void lost(const caf::actor_addr& address) {
    const auto child =
        std::ranges::find_if(children_, [&](const Child& each) { return *each.running == address; });
    if (child == children_.end())
      return sessions_.erase_if([&](const auto& session) { return *session == address; });
    const bool ran_long = self_.now() - child->restart_at > 2 * last_back_off;
    child->back_off = ran_long ? first_back_off : std::min(2 * child->back_off, last_back_off);
    spdlog::error("the actor {} ended; restarting it in {} ms", caf::to_string(child->name),
                  child->back_off.count());
    self_.system().registry().erase(child->name);
    child->running = {};
    child->restart_at = self_.now() + child->back_off;
    *child->is_stored = false;
    context_.post.send(Write{
        {}, Sync::readable, Reply<>([is_stored = child->is_stored, tell = self_.mailbox()](const Result<>&) {
          *is_stored = true;
          tell(Wake{});
        })});
  }

 private:
  struct Child {
    caf::atom_value name;
    std::function<caf::actor()> spawn;
    Owned<caf::actor> running;
    Millis back_off = first_back_off;
    Instant restart_at;
    /// Whether the database shows all that the last one wrote. The next starts from that.
    std::shared_ptr<std::atomic<bool>> is_stored = std::make_shared<std::atomic<bool>>();
  };

  void add(caf::atom_value name, auto spawn) {
    launch(children_.emplace_back(
        name, [this, spawn] { return caf::actor_cast<caf::actor>(spawn(self_.system(), context_)); }));
  }

  void launch(Child& child) {
    child.running = Owned(child.spawn());
    self_.system().registry().put(child.name, *child.running);
  }

  /// An evicted session ends once its calls have.
  const SessionActor& session_for(const std::string& conversation) {
    if (const auto* session = sessions_.find(conversation)) return **session;
    return *sessions_.put(conversation, self_.own(spawn_session(self_.system(), context_)));
  }

  Self<SupervisorActor>& self_;
  Context& context_;
  std::vector<Child> children_;
  LruMap<Owned<SessionActor>> sessions_{max_sessions};
};

}  // namespace

SupervisorActor spawn_supervisor(caf::actor_system& system, Context& context) {
  SupervisorActor supervisor = system.spawn<Actor<Supervisor, SupervisorActor>>(context);
  system.registry().put(names::supervisor, supervisor);
  return supervisor;
}

}  // namespace deskhand
