#pragma once

#include <deque>

#include "actors/context.hpp"
#include "actors/workspace/baseline.hpp"
#include "base/tree/live_list.hpp"

namespace deskhand {

/// Turns the changes in one project into checkpoints, and decides whose they are. For one thread, which it
/// blocks.
class Ledger {
 public:
  Ledger(Context& context, const std::string& root, tree::LiveList& list)
      : context_(context), list_(list), project_{root}, baseline_(root) {}

  Result<ChangeReport> sync(const SyncProject& order);

  /// Drops the baseline. The checkpoints stay.
  Result<> forget();

 private:
  Result<> load();
  bool has_ended(const storage::Origin& job) const;
  Result<> record_changes(const SyncProject& order, const Snapshot& snapshot, storage::ProjectRecord next);
  storage::Checkpoint attribute(std::vector<storage::Step> steps, const SyncProject& order) const;
  bool is_claimed(std::string_view path) const;
  Result<> store_first(const Baseline::Updates& updates);
  Result<ChangeReport> report_on(storage::Position id) const;

  Context& context_;
  tree::LiveList& list_;
  bool is_loaded_ = false;
  storage::ProjectRecord project_;
  Baseline baseline_;
  /// Jobs from before the load, whose end may have gone unannounced.
  std::set<storage::Position> inherited_;
  /// What file tools are changing now, and will record themselves.
  std::map<storage::Position, SyncProject::Claims> claims_;
  /// Every checkpoint of this project past `remembered_from_`, which spares most reports a commit.
  std::deque<std::pair<storage::Position, storage::Checkpoint>> recent_;
  storage::Position remembered_from_ = 0;
  /// Finding a project too large is slow, so that is not asked again at once.
  Instant refused_until_;
  Settings::Undo refused_under_;
};

}  // namespace deskhand
