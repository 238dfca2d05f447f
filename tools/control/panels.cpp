#include "base/text/utf8.hpp"
#include "tools/control/approvals.hpp"
#include "tools/control/operations.hpp"

/// What the panels inside a client need. Whatever a panel can call, the model's token can too, so nothing
/// here approves, and a credential sees only its own requests.
namespace deskhand::tools {
namespace {

using storage::ApprovalRecord;

enum class Panel : uint8_t { home, approvals, changes, jobs, servers, browser, skills, image };
DESKHAND_ENUM_NAMES(Panel, "home", "approvals", "changes", "jobs", "servers", "browser", "skills", "image");

Task<std::vector<ApprovalRecord>> own_requests(Call& call) {
  auto requests = CO_TRY(co_await approval_requests(call, false));
  std::erase_if(requests, [&](const ApprovalRecord& request) {
    return request.status != storage::ApprovalStatus::pending ||
           !call.request->caller.owns(request.conversation);
  });
  co_return requests;
}

struct ShowPanel {
  static constexpr ToolInfo info{
      .name = "show_panel",
      .risk = Risk::read,
      .profile = Profile::coding,
      .description = "Show the user a live panel.",
      .meta =
          R"({"ui":{"resourceUri":"ui://deskhand/panel.html"},"openai/outputTemplate":"ui://deskhand/panel.html"})"};
  Panel panel = Panel::home;
  std::optional<ReadablePath> path;

  struct Request : ApprovalRecord {
    void describe(json::Fields& fields) {
      fields.required("id", id);
      fields.required("status", status);
      fields.required("tool", tool);
      fields.required("risk", risk);
      fields.required("requirement", requirement);
      fields.required("approvalsGiven", approvals_given);
      fields.required("summary", summary);
      fields.required("createdMs", created_ms);
      fields.required("expiresMs", expires_ms);
    }
  };

  struct Opening {
    Panel panel;
    std::optional<std::string> path;
    std::string dashboard_url;
    std::vector<Request> approvals;

    void describe(json::Fields& fields) {
      fields.required("panel", panel);
      fields.optional("path", path);
      fields.required("dashboardUrl", dashboard_url);
      fields.required("approvals", approvals);
    }
  };

  void describe(json::Fields& fields) {
    fields.optional("panel", panel);
    fields.optional("path", path, "The repository or image.");
  }

  Task<Opening> run(Call& call) const {
    if (panel == Panel::image && !path) co_return fail(codes::invalid, "The image panel needs \"path\".");
    Opening opening{panel, path ? std::optional(path->real) : std::nullopt,
                    call.context.presence.dashboard_url};
    if (panel > Panel::approvals) co_return opening;
    const auto requests = CO_TRY(co_await own_requests(call));
    for (const ApprovalRecord& request : requests) {
      const size_t room =
          static_cast<size_t>(call.settings().security.max_output_bytes) / 2 / requests.size();
      opening.approvals.emplace_back(request).summary =
          text::abridge(call.redactor()->apply(request.summary), room);
    }
    co_return opening;
  }
};

struct DenyOwn {
  static constexpr ToolInfo info{.name = "approval_deny",
                                 .risk = Risk::draft,
                                 .profile = Profile::coding,
                                 .description = "A panel's Deny button.",
                                 .meta = R"({"ui":{"visibility":["app"]}})"};
  DecideApproval decision;

  void describe(json::Fields& fields) {
    fields.required("id", decision.id).within(1, 100);
    fields.optional("reason", decision.denial).within(0, 2000);
  }

  Task<json::Nothing> run(Call& call) const {
    if (std::ranges::count(CO_TRY(co_await own_requests(call)), decision.id, &ApprovalRecord::id) == 0)
      co_return fail(codes::not_found, "No request of this client is waiting under the id {}.",
                     json::quote(decision.id));
    CO_TRY(co_await call.ask(decision));
    co_return {};
  }
};

}  // namespace

std::vector<Tool> panel_tools() {
  return {declare<ShowPanel>(), declare<DenyOwn>()};
}

}  // namespace deskhand::tools
