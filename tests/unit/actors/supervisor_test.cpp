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

CAF_TEST_FIXTURE_SCOPE_END()
