#include "actors/actor.hpp"
#include "actors/road/road.hpp"

namespace deskhand {
namespace {

constexpr long max_calls_in_flight = 8192;

/// Runs one family's calls on workers of its own, so that a slow family delays no other.
class FamilyRunner {
 public:
  FamilyRunner(Self<FamilyActor>&, Context& context, size_t threads)
      : context_(context), workers_(std::make_shared<Workers>(threads)) {}

  void on(RunCall& order) {
    Reply<mcp::ToolResult> reply = std::move(order.reply);
    // Each call in flight holds the workers.
    if (workers_.use_count() > max_calls_in_flight) {
      reply(fail(codes::busy, "Too many calls of this kind are in flight. Try again shortly."));
      return;
    }
    auto call = std::make_unique<Call>(context_, std::move(order), workers_);
    workers_->post([call = std::move(call), reply = std::move(reply)]() mutable {
      start(travel(std::move(call)), std::move(reply));
    });
  }

 private:
  Context& context_;
  std::shared_ptr<Workers> workers_;
};

}  // namespace

FamilyActor spawn_family(caf::actor_system& system, Context& context, size_t threads) {
  return system.spawn<Actor<FamilyRunner, FamilyActor>>(context, threads);
}

}  // namespace deskhand
