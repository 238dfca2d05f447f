#pragma once

#include <functional>
#include <shared_mutex>

#include "base/json/shape.hpp"
#include "storage/change.hpp"

struct MDB_env;
struct MDB_txn;

namespace deskhand::storage {

/// A view of the database at one moment. What it returns is valid until it next changes something or ends.
class Transaction {
 public:
  enum class Order : bool { ascending, descending };
  /// Returns whether to go on.
  using Visit = std::function<bool(std::string_view key, std::string_view value)>;

  std::optional<std::string_view> get(Table table, std::string_view key) const;
  /// Starts just past `after`, or at the end that `order` names if that is empty.
  void scan(Table table, const Visit& visit, Order order = Order::ascending,
            std::string_view after = {}) const;

  void put(Table table, std::string_view key, std::string_view value);
  void erase(Table table, std::string_view key);

 private:
  friend class Database;
  Transaction(MDB_txn* handle, const std::vector<unsigned>& tables) : handle_(handle), tables_(tables) {}
  MDB_txn* handle_;
  const std::vector<unsigned>& tables_;
};

/// LMDB with a map that grows. Any thread may read; one at a time may write.
class Database {
 public:
  /// What docs/storage.md describes. A database of a later version is refused.
  static constexpr int64_t format_version = 1;

  static Result<std::unique_ptr<Database>> open(const std::string& folder);
  ~Database();

  Result<> read(const std::function<void(const Transaction&)>& body) const;
  /// All or nothing, and on disk when it returns. `body` runs again if the map had to grow.
  Result<> write(const std::function<void(Transaction&)>& body);

  template <class Record>
  Result<std::optional<Record>> find(Table table, std::string_view key) const {
    std::optional<std::string> text;
    TRY(read([&](const Transaction& view) { text = view.get(table, key); }));
    if (!text) return std::nullopt;
    return TRY(json::from_text<Record>(*text));
  }

  template <class Record>
  Result<std::vector<Record>> all(Table table) const {
    std::vector<Record> records;
    for (std::string& text : TRY(values(table))) records.push_back(TRY(json::from_text<Record>(text)));
    return records;
  }

  Result<std::vector<std::string>> values(Table table) const;

 private:
  Database() = default;
  int transact(unsigned flags, const std::function<void(Transaction&)>& body) const;

  MDB_env* environment_ = nullptr;
  std::vector<unsigned> tables_;
  /// The map can only be resized while nobody reads.
  mutable std::shared_mutex resizing_;
};

}  // namespace deskhand::storage
