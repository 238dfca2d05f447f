#pragma once

#include "actors/context.hpp"

namespace deskhand {

/// Answers with `record` once it is on disk.
inline void save_approval(Context& context, const storage::ApprovalRecord& record,
                          const Reply<storage::ApprovalRecord>& reply) {
  const auto saved = [record, reply](const Result<>& outcome) {
    reply(outcome ? Result<storage::ApprovalRecord>(record) : std::unexpected(outcome.error()));
  };
  context.post.send(
      Write{{{storage::Table::approvals, record.id, json::to_text(record)}}, Sync::readable, Reply<>(saved)});
}

}  // namespace deskhand
