#include <spdlog/spdlog.h>

#include "actors/actor.hpp"
#include "base/os/saving.hpp"

namespace deskhand {
namespace {

constexpr Millis commit_delay{900};
constexpr size_t commit_bytes = 2 << 20;
/// Beyond this, writers wait for the commit, or are refused while commits fail.
constexpr size_t max_pending_bytes = 8 << 20;

std::optional<Topic> topic_of(storage::Table table) {
  using enum storage::Table;
  switch (table) {
    case audit:
      return Topic::audit;
    case approvals:
      return Topic::approvals;
    case checkpoints:
      return Topic::checkpoints;
    case runs:
    case rests:
      return Topic::runs;
    case catalogs:
      return Topic::servers;
    case credentials:
      return Topic::clients;
    case skills:
      return Topic::skills;
    default:
      return std::nullopt;
  }
}

/// The one writer. It journals each change at once, and has its worker sync or commit them in groups.
class StoreWriter {
 public:
  StoreWriter(Self<StoreActor>& self, Context& context)
      : self_(self), context_(context), store_(*context.store) {
    // A predecessor may have left changes in the journal only.
    if (store_.journal.last_frame() > 0) health_ = store_.fold_journal(context.audit_retention());
    other_file_is_free_ = health_.has_value();
  }

  void on(Write& write) {
    const bool is_behind = pending_bytes_ > max_pending_bytes;
    Result<> logged = is_behind ? health_ : Result<>();
    if (logged && !write.changes.empty()) logged = store_.journal.append(write.changes);
    if (!logged) {
      write.reply(logged);
      return;
    }
    if (pending_.empty()) commit_at_ = self_.now() + commit_delay;
    for (storage::Change& change : write.changes) {
      pending_bytes_ += change.key.size() + (change.value ? change.value->size() : 0);
      if (const auto topic = topic_of(change.table)) context_.news->tell(*topic);
      pending_.push_back(std::move(change));
    }
    if (write.sync == Sync::logged && !is_behind) {
      write.reply({});
    } else {
      wants_commit_ = wants_commit_ || write.sync == Sync::readable || is_behind;
      waiting_.push_back(std::move(write.reply));
    }
    wake();
  }

  void on(const Flushed& flushed) {
    is_busy_ = false;
    if (const auto batch = std::exchange(committing_, nullptr)) {
      health_ = flushed.outcome;
      other_file_is_free_ = health_.has_value();
      if (!health_) {
        spdlog::error("{}", health_.error().message);
        pending_.insert(pending_.begin(), std::move_iterator(batch->begin()),
                        std::move_iterator(batch->end()));
        pending_bytes_ += committing_bytes_;
        commit_at_ = self_.now() + 5 * commit_delay;
      }
    }
    wake();
  }

  void wake() {
    if (is_busy_) return;
    const bool is_due =
        !pending_.empty() && (self_.now() >= commit_at_ || (health_ && pending_bytes_ > commit_bytes));
    if (is_due || (wants_commit_ && !pending_.empty())) {
      commit();
    } else if (pending_.empty()) {
      wants_commit_ = false;
      for (const Reply<>& reply : std::exchange(waiting_, {})) reply({});
    } else if (!waiting_.empty()) {
      flush([file = &store_.journal.current_file()] { return os::sync_data(*file); });
    } else {
      self_.wake_at(commit_at_);
    }
  }

 private:
  void commit() {
    if (std::exchange(other_file_is_free_, false)) store_.journal.switch_files();
    committing_ = std::make_shared<storage::Changes>(std::exchange(pending_, {}));
    committing_bytes_ = std::exchange(pending_bytes_, 0);
    wants_commit_ = false;
    flush([store = &store_, batch = committing_, frame = store_.journal.last_frame(),
           retention = context_.audit_retention()] { return store->commit(*batch, frame, retention); });
  }

  void flush(std::function<Result<>()> work) {
    is_busy_ = true;
    worker_.post([work = std::move(work), replies = std::exchange(waiting_, {}), tell = self_.mailbox()] {
      const Result<> outcome = caught(work);
      for (const Reply<>& reply : replies) reply(outcome);
      tell(Flushed{outcome});
    });
  }

  Self<StoreActor>& self_;
  Context& context_;
  storage::Store& store_;
  /// Journalled, and not yet handed to the worker.
  storage::Changes pending_;
  size_t pending_bytes_ = 0;
  Instant commit_at_;
  std::vector<Reply<>> waiting_;
  bool wants_commit_ = false;
  bool is_busy_ = false;
  std::shared_ptr<storage::Changes> committing_;
  size_t committing_bytes_ = 0;
  /// How the last commit went.
  Result<> health_;
  bool other_file_is_free_ = true;
  Workers worker_{1};
};

}  // namespace

StoreActor spawn_store(caf::actor_system& system, Context& context) {
  return system.spawn<Actor<StoreWriter, StoreActor>>(context);
}

}  // namespace deskhand
