#pragma once

#include "storage/database.hpp"

namespace deskhand::storage {

enum class Outcome : uint8_t { succeeded, failed, refused, cancelled, interrupted };
DESKHAND_ENUM_NAMES(Outcome, "succeeded", "failed", "refused", "cancelled", "interrupted");

enum class Decision : uint8_t { not_required, pending, approved, granted, denied, refused, replayed };
DESKHAND_ENUM_NAMES(Decision, "not-required", "pending", "approved", "granted", "denied", "refused",
                    "replayed");

/// One call, already redacted. Its time comes first, where retention finds it without parsing.
struct AuditEntry {
  std::string time;
  std::string tool;
  std::string caller;
  std::string conversation;
  int64_t risk = 0;
  Decision decision = Decision::not_required;
  std::optional<std::string> approval_id;
  Outcome outcome = Outcome::interrupted;
  std::optional<std::string> error_code;
  int64_t duration_ms = 0;
  json::Raw input;
  std::string output;

  void describe(json::Fields& fields);
};

struct AuditRetention {
  int64_t days = 0;
  int64_t bytes = 0;
};

/// Numbered records, each sealed with a keyed hash of itself and the one before. The two ends of the chain
/// are sealed too, so that records cut from either end are missed.
class AuditLog {
 public:
  struct Query {
    /// Every word must occur, in any case.
    std::string words;
    Transaction::Order order = Transaction::Order::descending;
    /// Start past this record; 0 for the end that `order` names.
    int64_t after = 0;
    size_t most_records = 0;
    size_t most_bytes = 0;
    /// Names of fields before `input`, each with the text that it must be, unless that is empty.
    std::map<std::string, std::string> fields;
  };

  struct Chart {
    int64_t start_ms = 0;
    int64_t bucket_ms = 0;
    std::vector<int64_t> calls;
    std::vector<int64_t> errors;

    void describe(json::Fields& fields);
  };

  explicit AuditLog(std::string key) : key_(std::move(key)) {}

  /// Appends, then drops the oldest records that `retention` does not keep.
  void extend(Transaction& transaction, const std::vector<std::string_view>& entries,
              AuditRetention retention) const;

  /// Entries as JSON, each with its `id`.
  static std::vector<json::Raw> find(const Transaction& transaction, const Query& query);

  /// The calls, and those that ended in an error, in each span of time up to now.
  static Chart chart(const Transaction& transaction, size_t buckets, int64_t bucket_ms);

  /// The number of records, or where the chain breaks.
  Result<int64_t> verify(const Transaction& transaction) const;

 private:
  struct Ends;
  Ends ends(const Transaction& transaction) const;

  std::string key_;
};

}  // namespace deskhand::storage
