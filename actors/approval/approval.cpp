#include "actors/actor.hpp"
#include "actors/approval/saving.hpp"

namespace deskhand {
namespace {

using storage::ApprovalRecord;
using storage::ApprovalStatus;

constexpr size_t max_waiters = 64;

/// One request, from pending until it is spent, its denial is delivered or it expires. No answer goes out
/// before the state that it reports is on disk.
class Approval {
 public:
  Approval(Self<ApprovalActor>& self, Context& context, ApprovalRecord record)
      : self_(self),
        context_(context),
        record_(std::move(record)),
        expires_(self.now() + Millis(record_.expires_ms - epoch_ms())) {}

  void start() { wake(); }

  void on(SeekApproval& seek) {
    wake();
    if (is_closed_) {
      context_.post.send(std::move(seek));  // it crossed with our notice to the desk
    } else if (record_.status != ApprovalStatus::pending) {
      conclude(seek.reply);
    } else if (seek.only_spend) {
      record_.status = ApprovalStatus::spent;  // the call runs under its grant, so the question is moot
      close();
      save(seek.reply);
    } else if (waiters_.size() == max_waiters) {
      seek.reply(record_);
    } else {
      self_.wake_at(seek.until);
      waiters_.push_back(std::move(seek));
    }
  }

  void on(DecideApproval& decision) {
    wake();
    const bool can_change = record_.status == ApprovalStatus::pending ||
                            (record_.status == ApprovalStatus::approved && !decision.approve);
    if (!can_change) {
      decision.reply(fail(codes::conflict, "Request {} is already {}.", record_.id, name_of(record_.status)));
      return;
    }
    if (decision.for_conversation && !record_.can_cover_conversation) {
      decision.reply(fail(
          codes::invalid,
          "Request {} is risk 4 or asks for a grant, so it can only be approved once. Leave out --session.",
          record_.id));
      return;
    }
    if (!decision.approve) {
      record_.status = ApprovalStatus::denied;
      record_.denial = std::move(decision.denial);
    } else if (++record_.approvals_given >= std::to_underlying(record_.requirement)) {
      record_.status = ApprovalStatus::approved;
      if (decision.for_conversation)
        context_.post.send(AddGrant{record_.conversation, {Grant::Kind::tool, record_.tool}});
    }
    save(decision.reply);
    if (record_.status != ApprovalStatus::pending) release_waiters();
  }

  void wake() {
    if (is_closed_) return;
    if (self_.now() >= expires_) {
      if (record_.status != ApprovalStatus::denied) record_.status = ApprovalStatus::expired;
      close();
      save({});
      return;
    }
    self_.wake_at(expires_);
    std::erase_if(waiters_, [&](const SeekApproval& waiter) {
      const bool is_over = waiter.until <= self_.now() || waiter.stop.stop_requested();
      if (is_over) {
        waiter.reply(record_);
      } else {
        self_.wake_at(waiter.until);
      }
      return is_over;
    });
  }

 private:
  void release_waiters() {
    for (const SeekApproval& waiter : std::exchange(waiters_, {})) {
      if (record_.status == ApprovalStatus::spent) {
        waiter.reply(fail(codes::conflict, "An identical call used approval {}, so this one did not run.",
                          record_.id));
      } else {
        conclude(waiter.reply);
      }
    }
  }

  void conclude(const Reply<ApprovalRecord>& reply) {
    if (record_.status == ApprovalStatus::approved) record_.status = ApprovalStatus::spent;
    close();
    save(reply);
  }

  void close() {
    if (std::exchange(is_closed_, true)) return;
    record_.fingerprint.clear();  // so that it is not opened again after a restart
    context_.post.send(ApprovalClosed{fingerprint_});
    for (const SeekApproval& waiter : std::exchange(waiters_, {})) {
      waiter.reply(fail(codes::conflict,
                        "Request {} is {}, and this call did not run. Repeat it to ask again.", record_.id,
                        name_of(record_.status)));
    }
  }

  void save(const Reply<ApprovalRecord>& reply) { save_approval(context_, record_, reply); }

  Self<ApprovalActor>& self_;
  Context& context_;
  ApprovalRecord record_;
  const std::string fingerprint_ = record_.fingerprint;
  Instant expires_;
  std::vector<SeekApproval> waiters_;
  bool is_closed_ = false;
};

}  // namespace

ApprovalActor spawn_approval(caf::actor_system& system, Context& context, const ApprovalRecord& record) {
  return system.spawn<Actor<Approval, ApprovalActor>>(context, record);
}

}  // namespace deskhand
