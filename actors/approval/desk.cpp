#include <spdlog/spdlog.h>

#include "actors/actor.hpp"
#include "actors/approval/saving.hpp"
#include "base/crypto.hpp"

namespace deskhand {
namespace {

using storage::ApprovalRecord;

constexpr long max_open = 100;
constexpr size_t max_closed_kept = 200;
/// A burst of requests makes one notification.
constexpr Millis notification_gap{3000};

/// Finds the open request for a call or for the owner, and opens new ones.
class Desk {
 public:
  Desk(Self<ApprovalDeskActor>& self, Context& context) : self_(self), context_(context) {}

  void start() {
    auto records = context_.database().all<ApprovalRecord>(storage::Table::approvals);
    if (!records) return spdlog::error("cannot read the approvals: {}", records.error().message);
    std::ranges::sort(*records, {}, &ApprovalRecord::created_ms);
    for (const ApprovalRecord& record : *records) {
      if (record.fingerprint.empty()) {
        closed_.push_back(record.id);
      } else {
        open(record);
      }
    }
  }

  void on(SeekApproval& seek) {
    if (const auto known = open_.find(seek.draft.fingerprint); known != open_.end())
      return self_.send(*known->second.actor, std::move(seek));
    if (seek.only_spend) return seek.reply(seek.draft);
    if (std::ranges::count_if(open_, [](const auto& request) { return request.second.is_unanswered; }) >=
        max_open) {
      return seek.reply(fail(codes::queue_full,
                             "{} requests are waiting for the owner. Try again when some are decided.",
                             max_open));
    }
    ApprovalRecord& record = seek.draft;
    record.id = crypto::random_hex(4);
    record.created_ms = epoch_ms();
    record.expires_ms = record.created_ms + context_.policy->latest()->settings.security.approval_ttl_ms;
    save_approval(context_, record, seek.reply);
    open(record);
    if (self_.now() < next_notification_) return;
    next_notification_ = self_.now() + notification_gap;
    // Nothing that the caller wrote is shown, since a notification may render markup.
    notifier_.post(
        [body = fmt::format("{}, risk {}. See it with: deskhand approvals list", record.tool, record.risk)] {
          os::notify_desktop("Deskhand needs your approval", body);
        });
  }

  void on(DecideApproval& decision) {
    const auto found =
        std::ranges::find_if(open_, [&](const auto& request) { return request.second.id == decision.id; });
    if (found != open_.end()) {
      found->second.is_unanswered = false;
      return self_.send(*found->second.actor, std::move(decision));
    }
    decision.reply(fail(
        codes::not_found,
        "No open request has the id {}; it may be spent or expired. See `deskhand approvals list --all`.",
        decision.id));
  }

  void on(const ApprovalClosed& closed) {
    const auto request = open_.extract(closed.fingerprint);
    if (!request) return;
    closed_.push_back(request.mapped().id);
    for (; closed_.size() > max_closed_kept; closed_.pop_front()) {
      context_.post.send(Write{{{storage::Table::approvals, closed_.front(), std::nullopt}}});
    }
  }

  /// Only the store knows how far the request had got, so the desk starts afresh from there.
  void lost(const caf::actor_addr&) { self_.quit(caf::exit_reason::unknown); }

 private:
  struct Open {
    std::string id;
    Owned<ApprovalActor> actor;
    bool is_unanswered = true;
  };

  void open(const ApprovalRecord& record) {
    open_[record.fingerprint] = {record.id, self_.own(spawn_approval(self_.system(), context_, record)),
                                 record.status == storage::ApprovalStatus::pending};
  }

  Self<ApprovalDeskActor>& self_;
  Context& context_;
  std::map<std::string, Open> open_;
  std::deque<std::string> closed_;
  Instant next_notification_;
  Workers notifier_{1};
};

}  // namespace

ApprovalDeskActor spawn_approval_desk(caf::actor_system& system, Context& context) {
  return system.spawn<Actor<Desk, ApprovalDeskActor>>(context);
}

}  // namespace deskhand
