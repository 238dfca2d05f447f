#define CAF_SUITE store

#include "storage/store.hpp"
#include "base/packing.hpp"
#include "base/time.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::storage;
using namespace deskhand::testing;

namespace {

struct Fixture : Scratch {
  AuditRetention retention{30, 1 << 30};
  std::unique_ptr<Store> store = open().value();

  Result<std::unique_ptr<Store>> open() const {
    return Store::open(root, crypto::digest({"dummy"}), retention);
  }

  void reopen() {
    store.reset();
    store = open().value();
  }

  static Change entry(std::string tool, int64_t age_days = 0) {
    return {Table::audit,
            {},
            json::to_text(AuditEntry{.time = iso_time(epoch_ms() - (age_days * 86'400'000)),
                                     .tool = std::move(tool),
                                     .input = {"{}"}})};
  }

  void commit(const Changes& changes) const { store->commit(changes, 0, retention).value(); }
  void tamper(const std::function<void(Transaction&)>& change) const {
    store->database->write(change).value();
  }

  std::string tools(std::string words = {}) const {
    std::string names;
    const auto list = [&](const Transaction& view) {
      for (const auto& found :
           AuditLog::find(view, {words, Transaction::Order::ascending, 0, 100, 1 << 20})) {
        names += json::Document::parse(found.json)->root()["tool"].text();
      }
    };
    store->database->read(list).value();
    return names;
  }

  std::string verdict() const {
    Result<int64_t> count;
    store->database->read([&](const Transaction& view) { count = store->audit.verify(view); }).value();
    return count ? std::to_string(*count) : count.error().message;
  }

  static std::string key(uint64_t id) { return Packer().number(id).packed; }
};

}  // namespace

CAF_TEST_FIXTURE_SCOPE(stores, Fixture)

CAF_TEST(what only the journal holds is there after a crash and only once) {
  store->journal.append({entry("a")}).value();
  store->commit({entry("a")}, store->journal.last_frame(), retention).value();
  store->journal.append({entry("b")}).value();
  store->journal.switch_files();
  store->journal.append({entry("c"), {Table::started, "1", entry("d").value}}).value();
  reopen();
  reopen();
  CAF_CHECK_EQUAL(tools(), "abcd");
  CAF_CHECK_EQUAL(verdict(), "4");
}

CAF_TEST(a torn frame is dropped and the rest kept) {
  store->journal.append({entry("a")}).value();
  store->journal.append({entry("b")}).value();
  std::filesystem::resize_file(path("journal-0"), std::filesystem::file_size(path("journal-0")) - 3);
  reopen();
  CAF_CHECK_EQUAL(tools(), "a");
}

CAF_TEST(the map grows) {
  const std::string value(50 << 20, 'x');
  commit({{Table::tasks, "big", value}});
  reopen();
  CAF_CHECK(store->database->values(Table::tasks).value() == std::vector{value});
}

CAF_TEST(a later format is refused and left alone) {
  commit({entry("a"), {Table::meta, "format", "2"}});
  store.reset();
  const std::string before = os::read_trusted(path("data.mdb")).value();
  CAF_CHECK(open().error().message.contains("format 2"));
  CAF_CHECK(os::read_trusted(path("data.mdb")).value() == before);
}

CAF_TEST(a changed record breaks the chain) {
  commit({entry("a"), entry("b"), entry("c")});
  tamper([](Transaction& change) {
    change.put(Table::audit, key(2), std::string(change.get(Table::audit, key(2)).value_or("")) + " ");
  });
  CAF_CHECK(verdict().contains("record 2"));
}

CAF_TEST(a removed record is missed wherever it was and writing more does not mend that) {
  for (const uint64_t id : {1, 2, 3}) {
    Fixture other;
    other.commit({entry("a"), entry("b"), entry("c")});
    other.tamper([&](Transaction& change) { change.erase(Table::audit, key(id)); });
    CAF_CHECK(other.verdict().contains("broken"));
    other.commit({entry("d")});
    CAF_CHECK(other.verdict().contains("broken"));
  }
}

CAF_TEST(retention drops the oldest and the chain still holds) {
  commit({entry("a", 31), entry("b", 29), entry("c")});
  CAF_CHECK_EQUAL(tools(), "bc");
  retention.bytes = 2 * std::ssize(entry("d").value.value_or(""));
  commit({entry("d")});
  CAF_CHECK_EQUAL(tools(), "cd");
  CAF_CHECK_EQUAL(verdict(), "2");
}

CAF_TEST(search wants every word in any case) {
  commit({entry("Red Fox"), entry("red hen")});
  CAF_CHECK_EQUAL(tools("fox RED"), "Red Fox");
}

CAF_TEST_FIXTURE_SCOPE_END()
