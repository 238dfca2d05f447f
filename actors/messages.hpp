#pragma once

#include "actors/browser/messages.hpp"
#include "actors/downstream/relay.hpp"
#include "actors/request.hpp"
#include "actors/workspace/report.hpp"
#include "base/async/reply.hpp"
#include "base/mcp/tool_result.hpp"
#include "base/os/job/program.hpp"
#include "base/os/job/spool.hpp"
#include "base/time.hpp"
#include "base/tree/folder.hpp"
#include "config/grant.hpp"
#include "storage/change.hpp"
#include "storage/records.hpp"
#include "storage/runs.hpp"

/// What actors say to each other; interfaces.hpp lists who takes what. Tools need no CAF to send these.
namespace deskhand {

struct Wake {};
struct Dismiss {};

struct Submit {
  std::shared_ptr<const Request> request;
  Reply<mcp::ToolResult> reply;
};

struct RunCall {
  std::shared_ptr<const Request> request;
  std::vector<Grant> grants;
  Instant deadline;
  Reply<mcp::ToolResult> reply;
};

struct CallEnded {
  uint64_t number;
};

struct AddGrant {
  std::string conversation;
  Grant grant;
};

/// How far a write must have got before it is answered.
enum class Sync : uint8_t {
  /// It survives the death of the gateway.
  logged,
  /// It survives a power cut.
  disk,
  /// Readers of the database see it, and all before it.
  readable,
};

struct Write {
  storage::Changes changes;
  Sync sync = Sync::logged;
  Reply<> reply;
};

struct Flushed {
  Result<> outcome;
};

struct AdoptJob {
  storage::JobRecord record;
  std::shared_ptr<const os::Spool> spool;
  std::shared_ptr<const os::Fd> keeper;
  /// An unlisted job is a step of some tool: it has no files, and does not queue.
  bool is_listed = true;
  /// Whether it starts at once.
  Reply<bool> reply;
};

/// Answered when the job has ended, if not before.
struct AwaitJob {
  std::string id;
  Instant until;
  uint64_t output_past = UINT64_MAX;
  bool or_program_exit = false;
  Reply<> reply;
};

struct OrderJob {
  std::string id;
  os::Order order;
  std::string argument;
  Reply<> reply;
};

struct ListJobs {
  /// Empty for all, newest first.
  std::string id;
  Reply<std::vector<storage::JobRecord>> reply;
};

struct KeeperSpoke {
  bool is_gone = false;
};

struct JobEnded {
  std::string id;
  uint64_t kept_bytes = 0;
  bool was_awaited = false;
};

/// Answered with the request as it then stands: `spent` means that this call may run.
struct SeekApproval {
  storage::ApprovalRecord draft;
  /// The call may run anyway, so this only uses up an approval that was given for it.
  bool only_spend = false;
  Instant until;
  std::stop_token stop;
  Reply<storage::ApprovalRecord> reply;
};

struct DecideApproval {
  std::string id;
  bool approve = false;
  bool for_conversation = false;
  std::string denial;
  Reply<storage::ApprovalRecord> reply;
};

struct ApprovalClosed {
  std::string fingerprint;
};

/// A message for the actor of one project.
struct ForProject {
  std::string root;
  /// Set on the way. The actor stays while this is held.
  std::shared_ptr<void> hold;
};

/// Answered with null if a scan would be quicker.
struct ListProject : ForProject {
  std::shared_ptr<const os::PathRules> paths;
  Reply<tree::SharedFolder> reply;
};

struct WarmProject : ForProject {
  bool wants_index = false;
};

/// Has what changed so far recorded.
struct SyncProject : ForProject {
  enum class Event : uint8_t { look, job_will_start, job_ended, files_will_change, files_changed };
  /// Real paths, each with whether all below it is meant too.
  using Claims = std::map<std::string, bool, std::less<>>;

  Event event = Event::look;
  /// The checkpoint of the job or the file tool.
  storage::Position id = 0;
  storage::Origin job;
  /// What the file tool will record itself.
  Claims claims;
  /// A call has been waiting on the job, so the changes are likelier its own than another's.
  bool is_awaited = false;
  bool wants_report = false;
  Reply<ChangeReport> reply;
};

struct ForgetProject : ForProject {
  Reply<> reply;
};

/// A new run, or a change to one that has ended. If its status is `running`, it starts.
struct PutRun {
  storage::RunRecord run;
  Reply<> reply;
};

struct RunMoved {
  storage::RunRecord run;
};

/// Answered when the run has ended, if not before.
struct AwaitRun {
  std::string id;
  Instant until;
  bool cancels = false;
  int64_t or_past = INT64_MAX;
  Reply<storage::RunRecord> reply;
};

struct ListRuns {
  Reply<std::vector<storage::RunRecord>> reply;
};

/// What an Android device's last UI tree showed.
struct DeviceScreen {
  int64_t next_reference = 1;
  /// The middle of each element, until input may have changed the screen.
  std::map<int64_t, std::pair<int64_t, int64_t>> points;
};

/// Answered when the calls before have let go of the screen that they were given.
struct TakeDevice {
  std::string serial;
  Reply<std::shared_ptr<DeviceScreen>> reply;
};

struct DeviceFreed {
  DeviceScreen screen;
};

struct TidyHistory {};
struct WorkDone {};

}  // namespace deskhand
