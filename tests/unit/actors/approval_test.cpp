#define CAF_SUITE approval

#include "tests/unit/support/world.hpp"

using namespace deskhand;
using namespace deskhand::testing;
using storage::ApprovalRecord;
using storage::ApprovalStatus;

namespace {

struct Fixture : World {
  std::shared_ptr<std::vector<Write>> disk = eavesdrop<Write>(names::store);
  ApprovalDeskActor desk = enlist(names::approval_desk, spawn_approval_desk(system, *context));
  Result<> disk_state;

  void settle() {
    scheduler.run();
    for (const Write& write : std::exchange(*disk, {})) write.reply(disk_state);
  }

  Inbox<ApprovalRecord> seek(Requirement requirement = Requirement::single, std::stop_token stop = {}) {
    Inbox<ApprovalRecord> answer;
    const Instant until = scheduler.clock().now() + Millis(38'000);
    context->post.send(SeekApproval{
        {.fingerprint = "same", .requirement = requirement}, false, until, std::move(stop), answer.reply()});
    settle();
    return answer;
  }

  Inbox<ApprovalRecord> decide(const std::string& id, bool approve) {
    Inbox<ApprovalRecord> answer;
    context->post.send(DecideApproval{id, approve, false, "", answer.reply()});
    settle();
    return answer;
  }
};

}  // namespace

CAF_TEST_FIXTURE_SCOPE(approvals, Fixture)

CAF_TEST(one approval lets one of two waiting calls run) {
  const std::string id = seek()->id;
  const auto first = seek();
  const auto second = seek();
  CAF_CHECK_EQUAL(first.state(), "waiting");
  decide(id, true);
  CAF_CHECK(first->status == ApprovalStatus::spent);
  CAF_CHECK_EQUAL(second.state(), "CONFLICT");
  const auto third = seek();
  CAF_CHECK_NOT_EQUAL(third->id, id);
}

CAF_TEST(a double approval takes two confirmations) {
  const std::string id = seek(Requirement::twice)->id;
  const auto waiting = seek(Requirement::twice);
  decide(id, true);
  CAF_CHECK_EQUAL(waiting.state(), "waiting");
  decide(id, true);
  CAF_CHECK(waiting->status == ApprovalStatus::spent);
}

CAF_TEST(a waiter hears pending at its deadline and the request stays) {
  const std::string id = seek()->id;
  const auto waiting = seek();
  pass(Millis(38'000));
  CAF_CHECK(waiting->status == ApprovalStatus::pending);
  CAF_CHECK_EQUAL(waiting->id, id);
}

CAF_TEST(a cancelled call does not spend the approval) {
  const std::string id = seek()->id;
  std::stop_source stop;
  seek(Requirement::single, stop.get_token());
  stop.request_stop();
  decide(id, true);
  CAF_CHECK(seek()->status == ApprovalStatus::spent);
}

CAF_TEST(an unspent approval expires) {
  const std::string id = seek()->id;
  decide(id, true);
  pass(Millis(900'000));
  CAF_CHECK(seek()->status == ApprovalStatus::pending);
  CAF_CHECK_EQUAL(decide(id, true).state(), "NOT_FOUND");
}

CAF_TEST(a call does not run unless its spending is on disk) {
  decide(seek()->id, true);
  disk_state = fail(codes::disk_full, "full");
  CAF_CHECK_EQUAL(seek().state(), "DISK_FULL");
}

CAF_TEST(a failed request fails its waiting call and has the desk start afresh) {
  seek();
  const auto waiting = seek();
  CAF_CHECK_EQUAL(waiting.state(), "waiting");
  Inbox<ApprovalRecord> other;
  context->post.send(SeekApproval{{.fingerprint = "same"}, false, Instant::max(), {}, other.reply()});
  scheduler.run_once();
  caf::anon_send_exit(caf::actor_cast<caf::actor>(scheduler.next_job<caf::abstract_actor>().ctrl()),
                      caf::exit_reason::kill);
  settle();
  CAF_CHECK_EQUAL(waiting.state(), "INTERNAL");
  CAF_CHECK(desk->getf(caf::abstract_actor::is_terminated_flag));
}

CAF_TEST_FIXTURE_SCOPE_END()
