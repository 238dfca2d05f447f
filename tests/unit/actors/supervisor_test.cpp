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
    const auto ask = [&] {
      const Inbox<typename decltype(message.reply)::Value> answer;
      auto copy = message;
      copy.reply = answer.reply();
      context->post.send(std::move(copy));
      scheduler.run();
      return answer.state();
    };
    const std::string usual = ask();
    CAF_CHECK(usual != "INTERNAL" && usual != "waiting");
    caf::anon_send_exit(system.registry().get<caf::actor>(name), caf::exit_reason::kill);
    scheduler.run();
    CAF_CHECK_EQUAL(ask(), "INTERNAL");
    pass(Millis(20));
    CAF_CHECK_EQUAL(ask(), usual);
  };
  check(names::approval_desk, DecideApproval{"none"});
  check(names::run_table, ListRuns{});
  check(names::server_table, ReviewServers{});
  check(names::browser, ReadBrowserLog{"none"});
  check(names::device_table, TakeDevice{"phone"});
  check(names::store, Write{});
}

CAF_TEST_FIXTURE_SCOPE_END()
