#define CAF_SUITE session

#include "tests/unit/support/world.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

struct Fixture : World {
  std::shared_ptr<std::vector<RunCall>> family = eavesdrop<RunCall>(names::family(0));
  SessionActor session = enlist(caf::atom("session"), spawn_session(system, *context));

  Inbox<mcp::ToolResult> call() {
    Inbox<mcp::ToolResult> answer;
    caf::anon_send(session, Submit{std::make_shared<Request>(), answer.reply()});
    scheduler.run();
    return answer;
  }
};

}  // namespace

CAF_TEST_FIXTURE_SCOPE(sessions, Fixture)

CAF_TEST(the answer of the family reaches the caller) {
  const auto answer = call();
  CAF_CHECK_EQUAL(answer.state(), "waiting");
  family->at(0).reply(mcp::ToolResult{"[1]"});
  CAF_CHECK_EQUAL(answer->content, "[1]");
  pass(Millis(60'000));
  CAF_CHECK(!family->at(0).request->stop.stop_requested());
}

CAF_TEST(each call is answered and cancelled at its own deadline) {
  const auto first = call();
  pass(Millis(30'000));
  const auto second = call();
  pass(Millis(10'000));
  CAF_CHECK_EQUAL(first.state(), "DEADLINE");
  CAF_CHECK(family->at(0).request->stop.stop_requested());
  CAF_CHECK_EQUAL(second.state(), "waiting");
  pass(Millis(30'000));
  CAF_CHECK_EQUAL(second.state(), "DEADLINE");
}

CAF_TEST(a call that its family loses gets an error at once) {
  const auto answer = call();
  family->clear();
  CAF_CHECK_EQUAL(answer.state(), "INTERNAL");
}

CAF_TEST(a grant goes with calls until it expires) {
  caf::anon_send(session, AddGrant{"", {Grant::Kind::tool, "bash"}});
  call();
  pass(std::chrono::hours(8));
  call();
  CAF_CHECK_EQUAL(family->at(0).grants.size(), 1U);
  CAF_CHECK_EQUAL(family->at(1).grants.size(), 0U);
}

CAF_TEST_FIXTURE_SCOPE_END()
