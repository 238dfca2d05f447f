#include "actors/actor.hpp"

namespace deskhand {
namespace {

constexpr size_t max_calls_in_flight = 1024;
constexpr Millis first_alarm{100};
constexpr size_t max_grants = 256;
constexpr std::chrono::hours grant_life{8};

/// One conversation: its grants, and its calls in flight, none of which it lets outlast the reply deadline.
class Session {
 public:
  Session(Self<SessionActor>& self, Context& context) : self_(self), context_(context) {}

  void on(Submit& call) {
    if (calls_.size() >= max_calls_in_flight) {
      call.reply(fail(codes::busy, "This conversation has {} calls in flight. Wait for some to end.",
                      calls_.size()));
      return;
    }
    const Millis allowed(context_.policy->latest()->settings.gateway.reply_deadline_ms);
    const Instant deadline = self_.now() + allowed;
    calls_[++last_number_] = {deadline, call.request->stop, call.reply};
    // An alarm holds its actor in memory, so the first is early: most calls are over by then.
    self_.wake_at(std::min(deadline, self_.now() + first_alarm));

    RunCall order{call.request, {}, deadline - std::clamp(allowed / 4, Millis(100), Millis(2000))};
    std::erase_if(grants_, [&](const Held& held) { return held.expires <= self_.now(); });
    for (const Held& held : grants_) order.grants.push_back(held.grant);
    order.reply = Reply<mcp::ToolResult>(
        [reply = call.reply, tell = self_.mailbox(), number = last_number_](Result<mcp::ToolResult> result) {
          tell(CallEnded{number});
          reply(std::move(result));
        });
    // An unknown tool takes the road too, to be refused on record.
    const auto entry = context_.catalog.find(call.request->tool, call.request->caller.is_owner);
    send_to<FamilyActor>(self_.system(), names::family(entry ? entry->family : 0), std::move(order));
  }

  void on(const CallEnded& ended) { calls_.erase(ended.number); }

  void on(AddGrant& added) {
    std::erase_if(grants_, [&](const Held& held) { return held.grant == added.grant; });
    if (grants_.size() == max_grants) grants_.erase(grants_.begin());
    grants_.push_back({std::move(added.grant), self_.now() + grant_life});
  }

  bool is_busy() const { return !calls_.empty(); }

  void wake() {
    std::erase_if(calls_, [&](const auto& numbered) {
      const InFlight& call = numbered.second;
      if (call.deadline > self_.now()) {
        self_.wake_at(call.deadline);
        return false;
      }
      call.reply(fail(codes::deadline,
                      "The call passed the reply deadline and was cancelled. Check what it did, and ask for "
                      "less at once."));
      call.stop.request_stop();
      return true;
    });
  }

 private:
  struct InFlight {
    Instant deadline;
    std::stop_source stop;
    Reply<mcp::ToolResult> reply;
  };

  struct Held {
    Grant grant;
    Instant expires;
  };

  Self<SessionActor>& self_;
  Context& context_;
  std::map<uint64_t, InFlight> calls_;
  uint64_t last_number_ = 0;
  std::vector<Held> grants_;
};

}  // namespace

SessionActor spawn_session(caf::actor_system& system, Context& context) {
  return system.spawn<Actor<Session, SessionActor>>(context);
}

}  // namespace deskhand
