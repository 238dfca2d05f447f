#pragma once

#include "storage/audit_log.hpp"
#include "storage/journal.hpp"

namespace deskhand::storage {

/// The database, the journal before it and the audit chain in it.
struct Store {
  std::unique_ptr<Database> database;
  Journal journal;
  AuditLog audit;

  static Result<std::unique_ptr<Store>> open(const std::string& folder, std::string audit_key,
                                             AuditRetention retention);

  /// Commits what the journal holds beyond the database, and empties it.
  Result<> fold_journal(AuditRetention retention);

  /// Commits changes that the journal holds up to `last_frame`. It leaves the journal alone, so it can run
  /// beside appends.
  Result<> commit(const Changes& changes, uint64_t last_frame, AuditRetention retention) const;
};

}  // namespace deskhand::storage
