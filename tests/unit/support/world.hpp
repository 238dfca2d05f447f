#pragma once

#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include "actors/actor.hpp"
#include "actors/gateway.hpp"
#include "tests/unit/support/testing.hpp"

namespace deskhand::testing {

/// Where the test finds an answer.
template <class T>
struct Inbox {
  std::shared_ptr<std::optional<Result<T>>> slot = std::make_shared<std::optional<Result<T>>>();

  Reply<T> reply() const {
    return Reply<T>([into = slot](Result<T> result) { *into = std::move(result); });
  }
  /// "waiting", "ok" or the error's code.
  std::string state() const { return *slot ? code_of(**slot) : "waiting"; }
  const T* operator->() const { return &slot->value().value(); }
};

/// A gateway's context on CAF's deterministic scheduler. Nothing runs, and no time passes, unless the test
/// says so.
struct World : Scratch {
  struct Config : caf::actor_system_config {
    Config() { set("scheduler.policy", caf::atom("testing")); }
  };

  std::unique_ptr<Context> context;
  Config config;
  caf::actor_system system{config};
  caf::scheduler::test_coordinator& scheduler =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
  std::vector<caf::actor> actors;

  World() {
    system.await_actors_before_shutdown(false);
    write("state/config.json", "{}");
    context =
        open_context(system, {root, path("state"), path("state"), path("state")}, std::nullopt, {{"only", 1}})
            .value();
  }

  ~World() {
    for (const caf::actor& actor : actors) caf::anon_send_exit(actor, caf::exit_reason::kill);
    scheduler.run();
  }

  template <class Handle>
  Handle enlist(caf::atom_value name, Handle actor) {
    system.registry().erase(name);
    system.registry().put(name, actor);
    actors.push_back(caf::actor_cast<caf::actor>(actor));
    return actor;
  }

  /// Stands in for an actor, and keeps the messages of one type that it gets.
  template <class Message>
  std::shared_ptr<std::vector<Message>> eavesdrop(caf::atom_value name) {
    auto heard = std::make_shared<std::vector<Message>>();
    struct Listener {
      Listener(Self<Takes<Message>>&, decltype(heard) list) : into(std::move(list)) {}
      void on(Message& message) { into->push_back(std::move(message)); }
      decltype(heard) into;
    };
    enlist(name, system.spawn<Actor<Listener, Takes<Message>>>(heard));
    return heard;
  }

  void pass(Millis time) {
    scheduler.run();
    scheduler.advance_time(time);
    scheduler.run();
  }
};

}  // namespace deskhand::testing
