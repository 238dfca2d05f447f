#include "storage/database.hpp"

#include <lmdb.h>

#include <mutex>

#include "base/os/saving.hpp"

namespace deskhand::storage {
namespace {

constexpr size_t first_map_bytes = 16 << 20;
constexpr unsigned most_tables = 64;
constexpr unsigned most_readers = 512;

struct Failure {
  int code;
};

/// Returns whether the key was there.
bool found(int code) {
  if (code != MDB_SUCCESS && code != MDB_NOTFOUND) throw Failure{code};
  return code == MDB_SUCCESS;
}

Result<> outcome(int code) {
  if (code == MDB_SUCCESS) return {};
  // LMDB reports a write that a full disk cut short as EIO.
  if (code == ENOSPC || code == EDQUOT || code == EIO) return os::fail_errno("write to", "the store", ENOSPC);
  return fail(codes::io, "The store failed: {}.", mdb_strerror(code));
}

MDB_val as_value(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}
std::string_view as_bytes(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

}  // namespace

std::optional<std::string_view> Transaction::get(Table table, std::string_view key) const {
  MDB_val name = as_value(key);
  MDB_val value{};
  if (key.empty() || !found(mdb_get(handle_, tables_[std::to_underlying(table)], &name, &value)))
    return std::nullopt;
  return as_bytes(value);
}

void Transaction::scan(Table table, const Visit& visit, Order order, std::string_view after) const {
  MDB_cursor* opened = nullptr;
  found(mdb_cursor_open(handle_, tables_[std::to_underlying(table)], &opened));
  const std::unique_ptr<MDB_cursor, decltype(&mdb_cursor_close)> cursor(opened, mdb_cursor_close);
  MDB_val key = as_value(after);
  MDB_val value{};
  const auto move = [&](MDB_cursor_op where) {
    return found(mdb_cursor_get(cursor.get(), &key, &value, where));
  };
  const bool ascending = order == Order::ascending;
  bool more = false;
  if (after.empty()) {
    more = move(ascending ? MDB_FIRST : MDB_LAST);
  } else if (ascending) {
    more = move(MDB_SET_RANGE) && (as_bytes(key) != after || move(MDB_NEXT));
  } else {
    more = move(move(MDB_SET_RANGE) ? MDB_PREV : MDB_LAST);
  }
  while (more && visit(as_bytes(key), as_bytes(value))) more = move(ascending ? MDB_NEXT : MDB_PREV);
}

void Transaction::put(Table table, std::string_view key, std::string_view value) {
  MDB_val name = as_value(key);
  MDB_val content = as_value(value);
  found(mdb_put(handle_, tables_[std::to_underlying(table)], &name, &content, 0));
}

void Transaction::erase(Table table, std::string_view key) {
  MDB_val name = as_value(key);
  found(mdb_del(handle_, tables_[std::to_underlying(table)], &name, nullptr));
}

Result<std::unique_ptr<Database>> Database::open(const std::string& folder) {
  TRY(os::make_folders(folder, os::private_folder));
  std::unique_ptr<Database> database(new Database);
  MDB_env*& environment = database->environment_;
  TRY(outcome(mdb_env_create(&environment)));
  mdb_env_set_maxdbs(environment, most_tables);
  mdb_env_set_maxreaders(environment, most_readers);
  mdb_env_set_mapsize(environment, first_map_bytes);
  if (const int code = mdb_env_open(environment, folder.c_str(), MDB_NOTLS, os::private_file);
      code != MDB_SUCCESS) {
    return fail(codes::io, "Cannot open the store in {}: {}.", folder, mdb_strerror(code));
  }
  std::string version = std::to_string(format_version);
  auto& tables = database->tables_;
  TRY(database->write([&](Transaction& transaction) {
    tables.clear();
    for (const char* name : table_names) {
      found(mdb_dbi_open(transaction.handle_, name, MDB_CREATE, &tables.emplace_back()));
      if (tables.size() > 1) continue;
      const auto stored = transaction.get(Table::meta, "format");
      if (!stored) transaction.put(Table::meta, "format", version);
      if (stored && *stored != version) {
        version = *stored;
        return;
      }
    }
  }));
  if (tables.size() == table_names.size()) return database;
  return fail(codes::io,
              "The store in {} has format {}, and this Deskhand knows format {}. Upgrade Deskhand.", folder,
              version, format_version);
}

Database::~Database() {
  mdb_env_close(environment_);
}

int Database::transact(unsigned flags, const std::function<void(Transaction&)>& body) const {
  const std::shared_lock lock(resizing_);
  MDB_txn* begun = nullptr;
  if (const int code = mdb_txn_begin(environment_, nullptr, flags, &begun); code != MDB_SUCCESS) return code;
  std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)> handle(begun, mdb_txn_abort);
  try {
    Transaction transaction(begun, tables_);
    body(transaction);
  } catch (const Failure& failure) {
    return failure.code;
  }
  return mdb_txn_commit(handle.release());
}

Result<> Database::read(const std::function<void(const Transaction&)>& body) const {
  return outcome(transact(MDB_RDONLY, body));
}

Result<> Database::write(const std::function<void(Transaction&)>& body) {
  for (;;) {
    if (const int code = transact(0, body); code != MDB_MAP_FULL) return outcome(code);
    const std::lock_guard lock(resizing_);
    MDB_envinfo info{};
    mdb_env_info(environment_, &info);
    TRY(outcome(mdb_env_set_mapsize(environment_, info.me_mapsize * 2)));
  }
}

Result<std::vector<std::string>> Database::values(Table table) const {
  std::vector<std::string> texts;
  TRY(read([&](const Transaction& view) {
    view.scan(table, [&](std::string_view, std::string_view value) {
      texts.emplace_back(value);
      return true;
    });
  }));
  return texts;
}

}  // namespace deskhand::storage
