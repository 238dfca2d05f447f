#include "storage/audit_log.hpp"

#include "base/crypto.hpp"
#include "base/packing.hpp"
#include "base/text/literals.hpp"
#include "base/text/strings.hpp"
#include "base/time.hpp"

namespace deskhand::storage {
namespace {

constexpr std::string_view ends_key = "audit-ends";
constexpr std::string_view time_prefix = R"({"time":")";

std::string key_of(uint64_t id) {
  return Packer().number(id).packed;
}

/// A stored record is its seal, then its entry.
std::string_view entry_in(std::string_view record) {
  return record.substr(std::min(record.size(), crypto::digest_bytes));
}

/// The fields before the input. What a caller wrote there has its quotes escaped, so it cannot pass for a
/// field.
std::string_view head_of(std::string_view entry) {
  return entry.substr(0, text::find(entry, R"(,"input":)"));
}

/// Whether an entry has what a query asks for.
class Sieve {
 public:
  explicit Sieve(const AuditLog::Query& query) {
    std::set<std::string> words;
    for (const std::string_view word : text::split(query.words, ' ')) {
      const std::string quoted = json::quote(word);
      if (!word.empty()) words.insert(quoted.substr(1, quoted.size() - 2));
    }
    last_seen_.resize(words.size());
    words_.emplace(std::vector(words.begin(), words.end()), text::Literals::Case::ignore_ascii);
    for (const auto& [name, value] : query.fields) {
      if (!value.empty()) fields_.push_back(fmt::format(R"(,"{}":{})", name, json::quote(value)));
    }
  }

  bool passes(std::string_view entry) {
    const std::string_view head = fields_.empty() ? "" : head_of(entry);
    if (!std::ranges::all_of(fields_, [&](const std::string& field) { return head.contains(field); }))
      return false;
    ++round_;
    size_t missing = last_seen_.size();
    words_->scan(entry, [&](size_t word, size_t) {
      if (std::exchange(last_seen_[word], round_) != round_) --missing;
      return missing > 0;
    });
    return missing == 0;
  }

 private:
  std::optional<text::Literals> words_;
  std::vector<uint64_t> last_seen_;
  uint64_t round_ = 0;
  std::vector<std::string> fields_;
};

}  // namespace

void AuditLog::Chart::describe(json::Fields& fields) {
  fields.required("startMs", start_ms);
  fields.required("bucketMs", bucket_ms);
  fields.required("calls", calls);
  fields.required("errors", errors);
}

void AuditEntry::describe(json::Fields& fields) {
  fields.required("time", time);
  fields.required("tool", tool);
  fields.required("caller", caller);
  fields.required("conversation", conversation);
  fields.required("risk", risk);
  fields.required("decision", decision);
  fields.optional("approvalId", approval_id);
  fields.required("outcome", outcome);
  fields.optional("errorCode", error_code);
  fields.required("durationMs", duration_ms);
  fields.required("input", input);
  fields.required("output", output);
}

struct AuditLog::Ends {
  /// The last record dropped, and the last one added.
  uint64_t dropped = 0;
  std::string dropped_seal;
  uint64_t last = 0;
  std::string last_seal;
  uint64_t bytes = 0;
  /// Once false, always false: writing more must not mend a chain that was tampered with.
  bool is_genuine = true;

  std::string pack() const {
    return Packer().number(dropped).bytes(dropped_seal).number(last).bytes(last_seal).number(bytes).packed;
  }
};

AuditLog::Ends AuditLog::ends(const Transaction& transaction) const {
  Ends ends;
  const auto stored = transaction.get(Table::meta, ends_key);
  // Every store that has been opened has a frame number, and its ends from the same commit.
  if (!stored) return {.is_genuine = !transaction.get(Table::meta, "frame")};
  Unpacker in{*stored};
  ends = {in.number(), std::string(in.bytes()), in.number(), std::string(in.bytes()), in.number()};
  ends.is_genuine = crypto::same_secret(in.rest, crypto::digest({ends.pack()}, key_));
  return ends;
}

void AuditLog::extend(Transaction& transaction, const std::vector<std::string_view>& entries,
                      AuditRetention retention) const {
  Ends now = ends(transaction);
  for (const std::string_view entry : entries) {
    const std::string key = key_of(++now.last);
    now.last_seal = crypto::seal_of(entry, now.last_seal + key, key_);
    transaction.put(Table::audit, key, now.last_seal + std::string(entry));
    now.bytes += entry.size();
  }
  const std::string oldest_kept =
      std::string(time_prefix) + iso_time(epoch_ms() - (retention.days * 86'400'000));
  while (now.dropped < now.last) {
    const std::string key = key_of(now.dropped + 1);
    const std::string_view record = transaction.get(Table::audit, key).value_or("");
    const std::string_view entry = entry_in(record);
    if (std::cmp_less_equal(now.bytes, retention.bytes) && entry >= oldest_kept) break;
    // An edited time or a removed record must not pass as retention.
    std::string seal = crypto::seal_of(entry, now.dropped_seal + key, key_);
    now.is_genuine = now.is_genuine && record.starts_with(seal);
    now.dropped_seal = std::move(seal);
    now.bytes -= std::min(now.bytes, entry.size());
    ++now.dropped;
    transaction.erase(Table::audit, key);
  }
  const std::string packed = now.pack();
  transaction.put(Table::meta, ends_key, packed + (now.is_genuine ? crypto::digest({packed}, key_) : ""));
}

std::vector<json::Raw> AuditLog::find(const Transaction& transaction, const Query& query) {
  Sieve sieve(query);
  std::vector<json::Raw> found;
  size_t bytes = 0;
  const auto visit = [&](std::string_view key, std::string_view record) {
    const std::string_view entry = entry_in(record);
    if (entry.empty() || !sieve.passes(entry)) return true;
    found.push_back({fmt::format("{{\"id\":{},{}", Unpacker{key}.number(), entry.substr(1))});
    bytes += entry.size();
    return found.size() < query.most_records && bytes < query.most_bytes;
  };
  transaction.scan(Table::audit, visit, query.order,
                   query.after == 0 ? "" : key_of(static_cast<uint64_t>(query.after)));
  return found;
}

AuditLog::Chart AuditLog::chart(const Transaction& transaction, size_t buckets, int64_t bucket_ms) {
  // A record bears the time at which its call began, so older ones can stand among newer.
  constexpr int most_old_in_a_row = 10'000;
  const int64_t start_ms = ((epoch_ms() / bucket_ms) + 1 - static_cast<int64_t>(buckets)) * bucket_ms;
  Chart chart{start_ms, bucket_ms, std::vector<int64_t>(buckets), std::vector<int64_t>(buckets)};
  std::vector<std::string> starts(buckets);
  for (size_t i = 0; i < buckets; ++i)
    starts[i] = std::string(time_prefix) + iso_time(start_ms + (static_cast<int64_t>(i) * bucket_ms));
  int old_in_a_row = 0;
  const auto count = [&](std::string_view, std::string_view record) {
    const std::string_view entry = entry_in(record);
    const auto after =
        static_cast<size_t>(std::upper_bound(starts.begin(), starts.end(), entry) - starts.begin());
    if (after == 0) return ++old_in_a_row < most_old_in_a_row;
    old_in_a_row = 0;
    ++chart.calls[after - 1];
    if (text::find(head_of(entry), R"(,"errorCode":)") != std::string_view::npos) ++chart.errors[after - 1];
    return true;
  };
  transaction.scan(Table::audit, count, Transaction::Order::descending);
  return chart;
}

Result<int64_t> AuditLog::verify(const Transaction& transaction) const {
  const Ends expected = ends(transaction);
  if (!expected.is_genuine)
    return fail(codes::conflict,
                "The audit chain is broken: its ends were changed, or sealed with another key.");
  uint64_t id = expected.dropped;
  std::string seal = expected.dropped_seal;
  bool holds = true;
  transaction.scan(Table::audit, [&](std::string_view key, std::string_view record) {
    seal = crypto::seal_of(entry_in(record), seal.append(key), key_);
    holds = key == key_of(id + 1) && record.starts_with(seal);
    if (holds) ++id;
    return holds;
  });
  if (holds && id == expected.last && seal == expected.last_seal)
    return static_cast<int64_t>(id - expected.dropped);
  return fail(codes::conflict, "The audit chain is broken at record {}: it was changed or removed.", id + 1);
}

}  // namespace deskhand::storage
