#include "actors/actor.hpp"
#include "actors/agent/driver.hpp"

namespace deskhand {
namespace {

/// One autopilot run while it goes on: its driver, and who waits on it.
class AgentJob {
 public:
  AgentJob(Self<AgentJobActor>& self, Context& context, const storage::RunRecord& run,
           std::stop_source cancel, Driver driver)
      : self_(self), run_(run), cancel_(std::move(cancel)), is_driving_(driver == Driver::to_start) {
    if (!is_driving_) return;
    const auto workers = std::make_shared<Workers>(1);
    workers->post([&context, run, cancel = cancel_, workers, tell = self.mailbox()] {
      start(agent::drive(context, run, cancel, workers),
            Reply<>([tell](const Result<>&) { tell(WorkDone{}); }));
    });
  }

  /// The driver refers to the gateway's parts.
  bool is_busy() const { return is_driving_; }

  void on(AwaitRun& waiter) {
    if (waiter.cancels) cancel_.request_stop();
    waiters_.push_back(std::move(waiter));
    wake();
  }

  void on(RunMoved& news) {
    run_ = std::move(news.run);
    wake();
  }

  void on(const WorkDone&) { is_driving_ = false; }

  void wake() {
    std::erase_if(waiters_, [&](const AwaitRun& waiter) {
      const bool is_over =
          !run_.is_running() || run_.revision > waiter.or_past || self_.now() >= waiter.until;
      if (is_over) {
        waiter.reply(run_);
      } else {
        self_.wake_at(waiter.until);
      }
      return is_over;
    });
  }

 private:
  Self<AgentJobActor>& self_;
  storage::RunRecord run_;
  std::stop_source cancel_;
  std::vector<AwaitRun> waiters_;
  bool is_driving_;
};

}  // namespace

AgentJobActor spawn_agent_job(caf::actor_system& system, Context& context, const storage::RunRecord& run,
                              const std::stop_source& cancel, Driver driver) {
  return system.spawn<Actor<AgentJob, AgentJobActor>>(context, run, cancel, driver);
}

}  // namespace deskhand
