#include "storage/store.hpp"

#include "base/packing.hpp"
#include "base/time.hpp"

namespace deskhand::storage {
namespace {

constexpr std::string_view frame_key = "frame";
constexpr int64_t replay_life_ms = 86'400'000;

/// Keys are hashes, so a few after the one just written are a fair sample. That bounds the table without a
/// pass over all of it.
void drop_old_replays(Transaction& transaction, std::string_view after) {
  const std::string oldest_kept = fmt::format(R"({{"createdMs":{})", epoch_ms() - replay_life_ms);
  std::vector<std::string> old;
  int looked_at = 0;
  const auto visit = [&](std::string_view key, std::string_view value) {
    if (value < oldest_kept) old.emplace_back(key);
    return ++looked_at < 8;
  };
  transaction.scan(Table::replays, visit, Transaction::Order::ascending, after);
  for (const std::string& key : old) transaction.erase(Table::replays, key);
}

}  // namespace

Result<std::unique_ptr<Store>> Store::open(const std::string& folder, std::string audit_key,
                                           AuditRetention retention) {
  auto database = TRY(Database::open(folder));
  auto store = std::make_unique<Store>(std::move(database), TRY(Journal::open(folder)),
                                       AuditLog(std::move(audit_key)));
  TRY(store->fold_journal(retention));
  // These calls began and never ended; their entries say "interrupted".
  Changes unfinished;
  TRY(store->database->read([&](const Transaction& view) {
    view.scan(Table::started, [&](std::string_view key, std::string_view entry) {
      unfinished.push_back({Table::audit, {}, std::string(entry)});
      unfinished.push_back({Table::started, std::string(key), std::nullopt});
      return true;
    });
  }));
  if (!unfinished.empty()) TRY(store->commit(unfinished, store->journal.last_frame(), retention));
  return store;
}

Result<> Store::fold_journal(AuditRetention retention) {
  uint64_t frame = 0;
  TRY(database->read([&](const Transaction& view) {
    frame = Unpacker{view.get(Table::meta, frame_key).value_or("")}.number();
  }));
  Changes changes;
  for (auto& [number, more] : TRY(journal.recover(frame))) {
    frame = number;
    std::ranges::move(more, std::back_inserter(changes));
  }
  if (!changes.empty()) TRY(commit(changes, frame, retention));
  return journal.restart(frame);
}

Result<> Store::commit(const Changes& changes, uint64_t last_frame, AuditRetention retention) const {
  return database->write([&](Transaction& transaction) {
    std::vector<std::string_view> entries;
    for (const Change& change : changes) {
      if (!change.value) {
        transaction.erase(change.table, change.key);
      } else if (change.table == Table::audit) {
        entries.emplace_back(*change.value);
      } else {
        transaction.put(change.table, change.key, *change.value);
      }
      if (change.table == Table::replays) drop_old_replays(transaction, change.key);
    }
    audit.extend(transaction, entries, retention);
    transaction.put(Table::meta, frame_key, Packer().number(last_frame).packed);
  });
}

}  // namespace deskhand::storage
