#include "actors/road/call.hpp"
#include "base/text/utf8.hpp"
#include "tools/families.hpp"

namespace deskhand::tools {
namespace {

using Order = storage::Transaction::Order;

constexpr size_t owners_page_bytes = 8 << 20;
constexpr size_t brief_bytes = 300;

struct Search {
  static constexpr ToolInfo info{"audit_search_logs", Risk::read, Profile::full,
                                 "Records of past calls, newest first, with their input and output."};
  std::string words;
  int64_t limit = 50;
  int64_t after = 0;
  bool oldest_first = false;
  std::map<std::string, std::string> filters;
  bool is_brief = false;

  struct Page {
    std::vector<json::Raw> entries;
    void describe(json::Fields& fields) { fields.required("entries", entries); }
  };

  void describe(json::Fields& fields) {
    fields.optional("query", words, "Words that must all occur.").within(0, 1000);
    fields.optional("limit", limit, "Fewer come if they are large.").within(1, 10'000);
    fields.optional("after", after, "Continue past the record with this id.").within(0, INT64_MAX);
    fields.optional("oldestFirst", oldest_first);
  }

  Task<Page> run(Call& call) const {
    // On a full disk the newest records cannot be committed, and the others are still worth reading.
    if (const auto flushed = co_await call.ask(Write{{}, Sync::readable}); !flushed)
      call.notes.push_back(flushed.error().message);
    const bool is_owner = call.request->caller.is_owner;
    const storage::AuditLog::Query query{
        words,
        oldest_first ? Order::ascending : Order::descending,
        after,
        static_cast<size_t>(limit),
        is_owner ? owners_page_bytes : static_cast<size_t>(call.settings().security.max_output_bytes) / 2,
        filters};
    Page page;
    CO_TRY(call.context.database().read(
        [&](const storage::Transaction& view) { page.entries = storage::AuditLog::find(view, query); }));
    // A value may have become a secret after it was recorded.
    const auto redactor = call.redactor();
    const auto shown = [&](std::string_view value) -> std::optional<std::string> {
      const size_t kept = is_brief ? text::head(value, brief_bytes).size() : value.size();
      return redactor->apply(value, 0, kept) + (kept < value.size() ? "…" : "");
    };
    for (json::Raw& entry : page.entries) {
      if (is_brief || !redactor->find(entry.json).empty())
        entry.json = json::Writer(shown)
                         .value(CO_TRY(json::Document::parse(entry.json, json::Origin::own)).root())
                         .take();
    }
    co_return page;
  }
};

struct OwnersSearch : Search {
  void describe(json::Fields& fields) {
    Search::describe(fields);
    for (const char* name : {"tool", "outcome", "caller", "conversation"})
      fields.optional(name, filters[name]).within(0, 1000);
    fields.optional("brief", is_brief, "Cut long texts.");
  }
};

struct Chart {
  static constexpr ToolInfo info{"audit.chart", Risk::read, Profile::full, "Calls and errors over time."};
  int64_t buckets = 48;
  int64_t bucket_ms = 1'800'000;

  void describe(json::Fields& fields) {
    fields.optional("buckets", buckets).within(1, 1000);
    fields.optional("bucketMs", bucket_ms).within(1000, 864'000'000);
  }

  Task<storage::AuditLog::Chart> run(Call& call) const {
    std::ignore = co_await call.ask(Write{{}, Sync::readable});
    storage::AuditLog::Chart chart;
    CO_TRY(call.context.database().read([&](const storage::Transaction& view) {
      chart = storage::AuditLog::chart(view, static_cast<size_t>(buckets), bucket_ms);
    }));
    co_return chart;
  }
};

struct Verify {
  static constexpr ToolInfo info{"audit.verify", Risk::read, Profile::full, "Checks the hash chain."};

  struct Verdict {
    int64_t records = 0;
    void describe(json::Fields& fields) { fields.required("records", records); }
  };

  void describe(json::Fields&) {}

  static Task<Verdict> run(Call& call) {
    std::ignore = co_await call.ask(Write{{}, Sync::readable});
    Result<int64_t> count;
    CO_TRY(call.context.database().read(
        [&](const storage::Transaction& view) { count = call.context.store->audit.verify(view); }));
    co_return Verdict{CO_TRY(count)};
  }
};

}  // namespace

Family audit_family() {
  return {"audit",
          2,
          {declare<Search>()},
          {declare<OwnersSearch>("audit.search"), declare<Chart>(), declare<Verify>()}};
}

}  // namespace deskhand::tools
