#include "actors/actor.hpp"
#include "actors/job/files.hpp"
#include "base/os/sockets.hpp"

namespace deskhand {
namespace {

/// An alarm holds its actor in memory, and most jobs end long before their caller's deadline.
constexpr Millis longest_alarm{2000};

/// The gateway's end of one keeper. The job's state and output are in its spool; this wakes those who wait
/// for them to change.
class JobWatcher {
 public:
  JobWatcher(Self<JobActor>& self, Context& context, const AdoptJob& job)
      : self_(self), context_(context), id_(job.record.id), spool_(job.spool), keeper_(job.keeper) {}

  void start() {
    const auto watched =
        context_.programs->poller.watch(keeper_->get(), [keeper = keeper_, tell = self_.mailbox()] {
          const bool is_gone = os::receive_packet(keeper->get()).bytes.empty();
          tell(KeeperSpoke{is_gone});
          return !is_gone;
        });
    if (watched) return;
    std::ignore = tell_keeper(os::Order::cancel);
    on(KeeperSpoke{true});
  }

  void on(AwaitJob& waiter) {
    waiters_.push_back(std::move(waiter));
    wake();
  }

  void on(const OrderJob& order) {
    const bool delivered =
        tell_keeper(order.order, order.argument).has_value() || spool_->header().has_ended();
    order.reply(delivered ? Result<>()
                          : fail(codes::busy, "Job {} is not taking messages now. Try again.", id_));
  }

  void on(const KeeperSpoke& news) {
    const uint64_t kept_bytes = news.is_gone ? settle(*spool_).kept_bytes() : 0;
    is_gone_ = news.is_gone;
    if (is_gone_)
      context_.post.send(JobEnded{id_, kept_bytes,
                                  was_awaited_ || std::ranges::any_of(waiters_, &AwaitJob::or_program_exit)});
    wake();
  }

  void wake() {
    if (waiters_.empty()) return;
    const os::SpoolHeader state = spool_->header();
    uint64_t least_offset = UINT64_MAX;
    std::erase_if(waiters_, [&](const AwaitJob& waiter) {
      const bool is_over = is_gone_ || state.has_ended() || state.written > waiter.output_past ||
                           (waiter.or_program_exit && state.program_exited()) || self_.now() >= waiter.until;
      if (is_over) {
        was_awaited_ = was_awaited_ || (waiter.or_program_exit && state.has_ended());
        waiter.reply({});
      } else {
        least_offset = std::min(least_offset, waiter.output_past);
        if (waiter.until != Instant::max())
          self_.wake_at(std::min(waiter.until, self_.now() + longest_alarm));
      }
      return is_over;
    });
    if (least_offset != UINT64_MAX) std::ignore = tell_keeper(os::Order::watch, std::to_string(least_offset));
  }

 private:
  Result<> tell_keeper(os::Order order, const std::string& argument = {}) {
    return os::send_packet(keeper_->get(), std::to_underlying(order) + argument, {}, os::Patience::give_up);
  }

  Self<JobActor>& self_;
  Context& context_;
  std::string id_;
  std::shared_ptr<const os::Spool> spool_;
  std::shared_ptr<const os::Fd> keeper_;
  std::vector<AwaitJob> waiters_;
  bool is_gone_ = false;
  /// The call that started it saw it to its end.
  bool was_awaited_ = false;
};

}  // namespace

JobActor spawn_job(caf::actor_system& system, Context& context, const AdoptJob& job) {
  return system.spawn<Actor<JobWatcher, JobActor>>(context, job);
}

}  // namespace deskhand
