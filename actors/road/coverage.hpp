#pragma once

#include "actors/messages.hpp"
#include "base/async/task.hpp"
#include "storage/contents.hpp"

namespace deskhand {

class Call;

/// Gives one call its checkpoint. The road covers a tool's path arguments and JobHandle its programs, so only
/// a tool that finds its own paths has to ask.
class Coverage {
 public:
  /// Real paths, each with whether all below it is meant too.
  using Targets = SyncProject::Claims;

  explicit Coverage(Call& call) : call_(call) {}

  /// Keeps what the targets hold, before they change. Hold their turns until `seal_files`.
  Task<> cover_files(Targets targets, std::string title = {});
  /// What a covered path held.
  storage::Version before(const std::string& real) const;
  /// Records what has changed.
  Task<> seal_files();

  /// Before a job starts: notes in its record the checkpoint that will get its changes.
  Task<> cover_job(storage::JobRecord& job);
  /// Its jobs add to this checkpoint of an earlier call.
  void resume(storage::Position id) { id_ = id; }
  /// This call is about that job. Without a spool it never started.
  void follow(const storage::JobRecord& job, std::shared_ptr<const os::Spool> spool);

  /// Ends all that is open. What cannot be covered is said in `warning`, and fails nothing.
  Task<> finish(bool changes_things);

  /// For the caller, and empty if there is nothing to say: what changed, and what undo cannot bring back.
  std::string summary() const;
  std::string warning() const;
  bool has_gap() const { return !report_.gap.empty(); }
  const std::set<std::string>& changed() const { return report_.changed; }
  size_t steps() const { return report_.steps; }
  bool has_fields() const { return id_ != 0; }
  /// A JSON object to join to the reply's data.
  std::string fields(json::Writer::Filter filter) const;

  /// Off for a tool whose result has a `changed` of its own.
  bool lists_changes = true;

  /// What a command's words lead to.
  std::vector<std::string> entered_folders;
  std::vector<std::string> named_paths;

 private:
  storage::Origin origin(std::string_view title, std::string job = {});
  std::set<std::string> projects_of_job(const std::string& folder);
  Result<std::vector<std::string>> paths_in(const Targets& targets);
  Result<std::vector<storage::BaselineEntry>> capture(const std::vector<std::string>& reals, bool may_stop);
  Task<> sync(std::set<std::string> roots, SyncProject order);

  Call& call_;
  storage::Position id_ = 0;
  ChangeReport report_;

  /// Present from `cover_files` to `seal_files`.
  std::optional<storage::Contents::Lease> lease_;
  Targets targets_;
  std::set<std::string> file_projects_;
  storage::Checkpoint files_;
  storage::Position files_position_ = 0;

  std::optional<storage::JobRecord> job_;
  std::shared_ptr<const os::Spool> spool_;
  bool started_job_ = false;
  bool is_job_running_ = false;
};

}  // namespace deskhand
