#include "storage/audit_log.hpp"

#include "base/crypto.hpp"
#include "base/packing.hpp"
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

}  // namespace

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
  std::vector<std::string> words;
  for (const std::string_view word : text::split(query.words, ' ')) {
    const std::string quoted = json::quote(text::ascii_lower(word));
    words.push_back(quoted.substr(1, quoted.size() - 2));
  }
  std::vector<json::Raw> found;
  size_t bytes = 0;
  const auto visit = [&](std::string_view key, std::string_view record) {
    const std::string_view entry = entry_in(record);
    const std::string lower = words.empty() ? "" : text::ascii_lower(entry);
    const auto is_absent = [&](const std::string& word) {
      return text::find(lower, word) == std::string_view::npos;
    };
    if (entry.empty() || std::ranges::any_of(words, is_absent)) return true;
    found.push_back({fmt::format("{{\"id\":{},{}", Unpacker{key}.number(), entry.substr(1))});
    bytes += entry.size();
    return found.size() < query.most_records && bytes < query.most_bytes;
  };
  transaction.scan(Table::audit, visit, query.order,
                   query.after == 0 ? "" : key_of(static_cast<uint64_t>(query.after)));
  return found;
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
