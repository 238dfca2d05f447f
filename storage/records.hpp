#pragma once

#include <set>

#include "base/crypto.hpp"
#include "base/json/shape.hpp"
#include "base/mcp/tool_result.hpp"
#include "config/risk.hpp"

/// The values of the tables, stored as JSON. A later release may only add optional fields.
namespace deskhand::storage {

/// Its state and output are in its spool.
struct JobRecord {
  std::string id;
  /// Redacted.
  std::string command;
  std::string folder;
  std::string conversation;
  int64_t created_ms = 0;
  bool has_terminal = false;
  bool has_errors_apart = false;
  /// What gets its changes, and where; the roots in base64, as a path may be any bytes.
  std::string checkpoint;
  std::vector<std::string> projects;
  std::string agent;

  void set_project_roots(const std::set<std::string>& roots) {
    std::ranges::transform(roots, std::back_inserter(projects), crypto::base64);
  }
  std::set<std::string> project_roots() const {
    std::set<std::string> roots;
    for (const std::string& project : projects) roots.insert(crypto::from_base64(project).value_or(""));
    return roots;
  }

  void describe(json::Fields& fields) {
    fields.required("id", id);
    fields.required("command", command);
    fields.required("cwd", folder);
    fields.required("conversation", conversation);
    fields.required("createdMs", created_ms);
    fields.optional("pty", has_terminal);
    fields.optional("errorsApart", has_errors_apart);
    fields.optional("checkpoint", checkpoint);
    fields.optional("projects", projects);
    fields.optional("agent", agent);
  }
};

enum class ApprovalStatus : uint8_t { pending, approved, denied, spent, expired };
DESKHAND_ENUM_NAMES(ApprovalStatus, "pending", "approved", "denied", "spent", "expired");

struct ApprovalRecord {
  std::string id;
  /// A hash of the credential, the tool, the arguments and the summary.
  std::string fingerprint;
  std::string tool;
  int64_t risk = 0;
  Requirement requirement = Requirement::single;
  /// What will really happen, redacted and with nothing invisible in it.
  std::string summary;
  std::string caller;
  std::string conversation;
  /// Whether the owner may free the tool for the whole conversation.
  bool can_cover_conversation = false;
  ApprovalStatus status = ApprovalStatus::pending;
  int64_t approvals_given = 0;
  int64_t created_ms = 0;
  int64_t expires_ms = 0;
  /// The owner's words to the caller.
  std::string denial;

  void describe(json::Fields& fields) {
    fields.required("id", id);
    fields.required("status", status);
    fields.required("tool", tool);
    fields.required("risk", risk);
    fields.required("requirement", requirement);
    fields.required("approvalsGiven", approvals_given);
    fields.required("summary", summary);
    fields.required("caller", caller);
    fields.required("conversation", conversation);
    fields.required("canCoverConversation", can_cover_conversation);
    fields.required("createdMs", created_ms);
    fields.required("expiresMs", expires_ms);
    fields.required("denial", denial);
    fields.required("fingerprint", fingerprint);
  }
};

struct VaultRecord {
  std::string name;
  /// Base64 of the value, sealed under its name.
  std::string sealed;
  /// The first words of the commands that may name it; "*" for all.
  std::vector<std::string> released_to;

  void describe(json::Fields& fields) {
    fields.required("name", name);
    fields.required("sealed", sealed);
    fields.required("releasedTo", released_to);
  }
};

enum class TaskStatus : uint8_t { planned, running, blocked, completed };
DESKHAND_ENUM_NAMES(TaskStatus, "planned", "running", "blocked", "completed");

struct TaskRecord {
  std::string id;
  std::string title;
  TaskStatus status = TaskStatus::planned;
  std::string notes;
  int64_t revision = 0;
  std::string updated_at;

  void describe(json::Fields& fields) {
    fields.required("id", id);
    fields.required("title", title);
    fields.required("status", status);
    fields.required("notes", notes);
    fields.required("revision", revision);
    fields.required("updatedAt", updated_at);
  }
};

/// What a call with an idempotency key was, and what it answered.
struct ReplayRecord {
  std::string fingerprint;
  int64_t created_ms = 0;
  std::optional<std::string> text;
  /// Empty until the call has ended.
  std::string data;
  mcp::Form form = mcp::Form::parts;

  void describe(json::Fields& fields) {
    fields.required("createdMs", created_ms);
    fields.required("fingerprint", fingerprint);
    fields.optional("text", text);
    fields.required("data", data);
    fields.optional("form", form);
  }
};

/// A downstream server's tools, as last listed.
struct CatalogRecord {
  /// A JSON array.
  std::string tools;
  /// Those that are new or different since the owner last looked.
  std::vector<std::string> changed;

  std::string warning(std::string_view server) const {
    return fmt::format(
        "The MCP server {0} has changed or added these tools: {1}. Review them with `deskhand mcp test {0}`.",
        server, fmt::join(changed, ", "));
  }

  void describe(json::Fields& fields) {
    fields.required("tools", tools);
    fields.required("changed", changed);
  }
};

}  // namespace deskhand::storage
