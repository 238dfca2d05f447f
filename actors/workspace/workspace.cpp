#include "actors/actor.hpp"
#include "actors/workspace/ledger.hpp"
#include "base/os/memory.hpp"
#include "base/tree/indexer.hpp"

namespace deskhand {
namespace {

/// One project in use. Listing, indexing and checkpoints each have a thread, so that none waits for another.
class ProjectKeeper {
 public:
  ProjectKeeper(Self<WorkspaceActor>& self, Context& context, const std::string& root)
      : self_(self), context_(context), held_(std::make_unique<Held>(context, root)) {}

  ~ProjectKeeper() {
    stop_.request_stop();
    workers_.reset();
    // Freeing a large tree and its watches takes a while, and actors share a thread.
    std::thread([held = std::move(held_)] {}).detach();
  }

  bool is_busy() const { return in_hand_ > 0; }

  void on(ListProject& order) {
    if (!held_->list.is_warm()) return order.reply(nullptr);
    workers_->lister.post([this, order = std::move(order)] {
      order.reply(caught([&] { return held_->list.refresh(order.paths, stop_.get_token()); }));
    });
  }

  void on(const WarmProject& order) {
    wants_index_ = wants_index_ || order.wants_index;
    const bool has_work = held_->list.is_warm() ? order.wants_index : held_->list.can_warm();
    if (!has_work || is_warming_.exchange(true)) return;
    // The destructor empties workers_ while this may still run.
    workers_->lister.post([this, &indexer = workers_->indexer] {
      const auto snapshot = context_.policy->latest();
      const tree::SharedFolder now = held_->list.is_warm()
                                         ? held_->list.latest()
                                         : caught([&] {
                                             return held_->list.refresh(snapshot->paths, stop_.get_token());
                                           }).value_or(nullptr);
      const auto most_bytes = static_cast<size_t>(snapshot->settings.search.max_index_bytes);
      indexer.post([this, now, most_bytes] {
        if (now && wants_index_ && held_->list.is_warm()) index(now, most_bytes);
        is_warming_ = false;
      });
    });
  }

  void on(SyncProject& order) {
    keep_books(std::move(order), [this](const SyncProject& sync) { return held_->ledger.sync(sync); });
  }

  void on(ForgetProject& order) {
    keep_books(std::move(order), [this](const ForgetProject&) { return held_->ledger.forget(); });
  }

  void on(const WorkDone&) { --in_hand_; }

 private:
  struct Held {
    Held(Context& context, const std::string& root) : list(root), ledger(context, root, list) {}
    tree::LiveList list;
    Ledger ledger;
    tree::SharedFolder indexed;
  };

  /// The lister posts to the indexer, so it ends first.
  struct Threads {
    Workers indexer{1};
    Workers lister{1};
    Workers bookkeeper{1};
  };

  /// The ledger waits for other actors, so this one must not end, and wait for it, meanwhile.
  void keep_books(auto order, auto work) {
    ++in_hand_;
    workers_->bookkeeper.post([order = std::move(order), work, tell = self_.mailbox()] {
      order.reply(caught([&] { return work(order); }));
      tell(WorkDone{});
    });
  }

  void index(const tree::SharedFolder& now, size_t most_bytes) {
    if (now == held_->indexed) return;
    os::yield_to_other_threads();
    const auto is_whole = caught([&]() -> Result<bool> {
      return tree::index_files(held_->indexed.get(), *now, most_bytes, stop_.get_token());
    });
    if (is_whole.value_or(false)) held_->indexed = now;
    os::return_free_memory();
  }

  Self<WorkspaceActor>& self_;
  Context& context_;
  std::unique_ptr<Held> held_;
  std::stop_source stop_;
  size_t in_hand_ = 0;
  std::atomic<bool> is_warming_ = false;
  std::atomic<bool> wants_index_ = false;
  std::unique_ptr<Threads> workers_ = std::make_unique<Threads>();
};

}  // namespace

WorkspaceActor spawn_workspace(caf::actor_system& system, Context& context, const std::string& root) {
  return system.spawn<Actor<ProjectKeeper, WorkspaceActor>>(context, root);
}

}  // namespace deskhand
