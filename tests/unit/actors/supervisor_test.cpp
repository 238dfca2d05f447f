#define CAF_SUITE supervisor

#include "tests/unit/support/world.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

struct Fixture : World {
  SupervisorActor supervisor = enlist(names::supervisor, spawn_supervisor(system, *context));

  std::string ask_for_jobs() {
    const Inbox<std::vector<storage::JobRecord>> answer;
    context->post.send(ListJobs{"", answer.reply()});
    scheduler.run();
    return answer.state();
  }

  template <class Message>
  auto ask(Message message) {
    Inbox<typename decltype(message.reply)::Value> answer;
    message.reply = answer.reply();
    context->post.send(std::move(message));
    return answer;
  }

  /// Kills the actor that `message` makes a table start. Gives the answers to that message, to one that was
  /// on its way to that actor, and to the next.
  template <class Message>
  std::string fail_child_of(const Message& message) {
    scheduler.run();
    const caf::actor_id newest = system.latest_actor_id();
    const auto first = ask(message);
    while (scheduler.next_job<caf::abstract_actor>().id() <= newest) scheduler.run_once();
    const auto child = caf::actor_cast<caf::actor>(scheduler.next_job<caf::abstract_actor>().ctrl());
    scheduler.run();
    const auto crossing = ask(message);
    caf::anon_send_exit(child, caf::exit_reason::kill);
    scheduler.run();
    const auto next = ask(message);
    scheduler.run();
    return fmt::format("{}, {}, {}", first.state(), crossing.state(), next.state());
  }

  void kill_job_table() {
    caf::anon_send_exit(system.registry().get<caf::actor>(names::job_table), caf::exit_reason::kill);
    scheduler.run();
  }
};

}  // namespace

CAF_TEST_FIXTURE_SCOPE(supervisors, Fixture)

CAF_TEST(a dead child gives errors and comes back after a growing wait) {
  CAF_CHECK_EQUAL(ask_for_jobs(), "ok");
  kill_job_table();
  CAF_CHECK_EQUAL(ask_for_jobs(), "INTERNAL");
  pass(Millis(20));
  CAF_CHECK_EQUAL(ask_for_jobs(), "ok");
  kill_job_table();
  pass(Millis(20));
  CAF_CHECK_EQUAL(ask_for_jobs(), "INTERNAL");
  pass(Millis(20));
  CAF_CHECK_EQUAL(ask_for_jobs(), "ok");
}

CAF_TEST(each long - lived actor fails its callers when dead and then comes back) {
  const auto check = [&](caf::atom_value name, auto message) {
    const auto answer_now = [&] {
      const auto answer = ask(message);
      scheduler.run();
      return answer.state();
    };
    const std::string usual = answer_now();
    CAF_CHECK(usual != "INTERNAL" && usual != "waiting");
    caf::anon_send_exit(system.registry().get<caf::actor>(name), caf::exit_reason::kill);
    scheduler.run();
    CAF_CHECK_EQUAL(answer_now(), "INTERNAL");
    pass(Millis(20));
    CAF_CHECK_EQUAL(answer_now(), usual);
  };
  check(names::approval_desk, DecideApproval{"none"});
  check(names::run_table, ListRuns{});
  check(names::server_table, ReviewServers{});
  check(names::browser, ReadBrowserLog{"none"});
  check(names::device_table, TakeDevice{"phone"});
  check(names::store, Write{});
}

CAF_TEST(a failed workspace or device or session is replaced) {
  CAF_CHECK_EQUAL(fail_child_of(ListProject{{root}}), "ok, INTERNAL, ok");
  CAF_CHECK_EQUAL(fail_child_of(TakeDevice{"phone"}), "ok, INTERNAL, ok");
  const auto family = eavesdrop<RunCall>(names::family(0));
  CAF_CHECK_EQUAL(fail_child_of(Submit{std::make_shared<Request>()}), "waiting, INTERNAL, waiting");
  CAF_CHECK_EQUAL(family->size(), 2U);
}

CAF_TEST_FIXTURE_SCOPE_END()
