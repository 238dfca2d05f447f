#include "actors/road/consent.hpp"

#include "base/crypto.hpp"
#include "base/text/utf8.hpp"

namespace deskhand {
namespace {

using storage::ApprovalStatus;
using storage::Decision;

constexpr size_t max_summary_bytes = 1 << 18;

std::string approval_required(const storage::ApprovalRecord& record) {
  const std::string message = fmt::format(
      "Nothing ran. Ask the owner to approve it in the dashboard or run `deskhand approvals approve {}`{}, "
      "then repeat this exact call, "
      "which waits "
      "for the decision.",
      record.id, record.requirement == Requirement::twice ? " twice" : "");
  json::Writer out;
  out.begin_object()
      .key("approvalRequired")
      .begin_object()
      .key("approvalId")
      .string(record.id)
      .key("risk")
      .integer(record.risk);
  out.key("requirement").string(name_of(record.requirement)).key("message").string(message);
  return out.end_object().end_object().take();
}

Task<storage::ApprovalRecord> draft_request(Call& call, const ToolInfo& tool, Invocation& invocation,
                                            const Clearance& clearance) {
  const Caller& caller = call.request->caller;
  const std::string arguments = canonical_arguments(invocation);
  Review review = CO_TRY(co_await invocation.review(call));
  if (review.summary.empty()) {
    review.summary = CO_TRY(json::Document::parse(arguments)).root().pretty();
    if (!clearance.paths.empty()) review.summary += "\nin " + clearance.paths[0];
  }
  call.approved_summary = review.summary;
  const Risk risk = review.risk.value_or(clearance.risk);
  const std::string shown = text::make_visible(call.snapshot().owners_redactor->apply(review.summary));
  co_return storage::ApprovalRecord{
      .fingerprint = crypto::hex(crypto::digest({caller.credential, tool.name, arguments, review.summary},
                                                call.context.policy->vault_key())),
      .tool = std::string(tool.name),
      .risk = std::to_underlying(risk),
      .requirement = requirement_for(call.settings().security, risk, clearance.circumstances),
      .summary = text::abridge(shown, max_summary_bytes),
      .caller = caller.way,
      .conversation = caller.conversation(),
      .can_cover_conversation = risk != Risk::destroy && !tool.asks_owner};
}

}  // namespace

std::string canonical_arguments(Invocation& invocation) {
  const auto key = std::exchange(invocation.idempotency_key, std::nullopt);
  json::Writer out;
  invocation.fields().write(out);
  invocation.idempotency_key = key;
  return out.take();
}

Task<std::optional<Output>> seek_consent(Call& call, const ToolInfo& tool, Invocation& invocation,
                                         const Clearance& clearance, storage::AuditEntry& entry) {
  Circumstances without_grant = clearance.circumstances;
  without_grant.has_tool_grant = false;
  if (call.request->caller.is_owner || call.context.workspace ||
      requirement_for(call.settings().security, clearance.risk, without_grant) == Requirement::none) {
    co_return std::nullopt;
  }
  const storage::ApprovalRecord draft = CO_TRY(co_await draft_request(call, tool, invocation, clearance));
  const bool is_granted = draft.requirement == Requirement::none;
  entry.risk = draft.risk;
  const auto answer =
      co_await call.wait(SeekApproval{draft, is_granted, call.deadline, call.request->stop.get_token()});
  if (!answer) co_return std::unexpected(answer.error());
  if (!answer->id.empty()) entry.approval_id = answer->id;
  if (answer->status == ApprovalStatus::denied) {
    entry.decision = Decision::denied;
    co_return fail(codes::approval_denied, "The owner denied this call.{}{}",
                   answer->denial.empty() ? "" : " Reason: ", answer->denial);
  }
  if (answer->status != ApprovalStatus::spent && is_granted) {
    entry.decision = Decision::granted;
    co_return std::nullopt;
  }
  if (answer->status != ApprovalStatus::spent) {
    entry.decision = Decision::pending;
    co_return Output{.data = approval_required(*answer)};
  }
  entry.decision = Decision::approved;
  // Links, files and rules may have changed while the owner thought about it.
  call.refresh();
  const Clearance now = CO_TRY(pass_guards(call, tool, invocation.fields()));
  if (CO_TRY(co_await draft_request(call, tool, invocation, now)).fingerprint != draft.fingerprint) {
    co_return fail(
        codes::conflict,
        "What this call would do has changed since the owner saw it. Nothing ran; repeat it to ask again.");
  }
  co_return std::nullopt;
}

}  // namespace deskhand
