#include "tools/control/approvals.hpp"

#include "tools/control/operations.hpp"

namespace deskhand::tools {
namespace {

using storage::ApprovalRecord;

struct ListApprovals {
  static constexpr ToolInfo info{"approvals.list", Risk::read, Profile::minimal,
                                 "Requests for approval, oldest first."};
  bool all = false;

  struct Listing {
    std::vector<ApprovalRecord> approvals;
    void describe(json::Fields& fields) { fields.required("approvals", approvals); }
  };

  void describe(json::Fields& fields) {
    fields.optional("all", all, "Also those that are spent, denied or expired.");
  }

  Task<Listing> run(Call& call) const { co_return Listing{CO_TRY(co_await approval_requests(call, all))}; }
};

struct Approve {
  static constexpr ToolInfo info{"approvals.approve", Risk::change, Profile::minimal,
                                 "Gives one confirmation."};
  DecideApproval decision{.approve = true};

  void describe(json::Fields& fields) {
    fields.required("id", decision.id).within(1, 100);
    fields.optional("session", decision.for_conversation, "Also free this tool for the conversation.");
  }

  Task<ApprovalRecord> run(Call& call) const { co_return co_await call.ask(decision); }
};

struct Deny {
  static constexpr ToolInfo info{"approvals.deny", Risk::change, Profile::minimal, "Denies a request."};
  DecideApproval decision;

  void describe(json::Fields& fields) {
    fields.required("id", decision.id).within(1, 100);
    fields.optional("reason", decision.denial, "For the caller.").within(0, 2000);
  }

  Task<ApprovalRecord> run(Call& call) const { co_return co_await call.ask(decision); }
};

}  // namespace

Task<std::vector<ApprovalRecord>> approval_requests(Call& call, bool all) {
  std::ignore = co_await call.ask(Write{{}, Sync::readable});
  auto requests = CO_TRY(call.context.database().all<ApprovalRecord>(storage::Table::approvals));
  std::erase_if(requests, [&](const ApprovalRecord& record) {
    return !all && (record.status > storage::ApprovalStatus::approved || record.expires_ms <= epoch_ms());
  });
  std::ranges::sort(requests, {}, &ApprovalRecord::created_ms);
  co_return requests;
}

std::vector<Tool> approval_operations() {
  return {declare<ListApprovals>(), declare<Approve>(), declare<Deny>()};
}

}  // namespace deskhand::tools
