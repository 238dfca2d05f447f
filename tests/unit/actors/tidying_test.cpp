#define CAF_SUITE tidying

#include "actors/workspace/tidying.hpp"
#include "actors/gateway.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

constexpr int64_t day_ms = 86'400'000;

struct Fixture : Scratch {
  std::unique_ptr<Gateway> gateway =
      Gateway::open({root, path("state"), path("state"), path("state")}, std::nullopt, {{"only", 1}}).value();
  Context& context = gateway->context();

  /// Records that a file with this content was removed, and returns the hash of its copy.
  std::string record(std::string_view content, int64_t time_ms) {
    storage::Contents::Lease lease(context.history->contents);
    std::string hash = lease.put(content).value();
    const storage::Position id = context.history->next_position();
    const storage::Checkpoint checkpoint{
        {id, "write"}, time_ms, root, false, {{path("a"), {storage::Version::Form::file, 0644, hash}, {}}}};
    context.post.call(Write{{checkpoint.stored_at(id)}}).value();
    return hash;
  }
};

}  // namespace

CAF_TEST_FIXTURE_SCOPE(tidying_tests, Fixture)

CAF_TEST(copies go with their checkpoints after fourteen days unless a newer one needs them) {
  const int64_t now = epoch_ms();
  const std::string old = record("old", now);
  const std::string shared = record("shared", now);
  record("shared", now + (2 * day_ms));
  const storage::Contents& contents = context.history->contents;
  CAF_CHECK_EQUAL(code_of(tidy_history(context, now + (13 * day_ms))), "ok");
  CAF_CHECK_EQUAL(contents.get(old).value_or(""), "old");
  CAF_CHECK_EQUAL(code_of(tidy_history(context, now + (15 * day_ms))), "ok");
  CAF_CHECK(!contents.has(old));
  CAF_CHECK_EQUAL(contents.get(shared).value_or(""), "shared");
}

CAF_TEST_FIXTURE_SCOPE_END()
