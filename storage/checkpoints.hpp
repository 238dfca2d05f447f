#pragma once

#include "storage/database.hpp"

/// What undo keeps in the database. Paths may be any bytes, so these are packed and not JSON.
namespace deskhand::storage {

/// What one name holds at one moment.
struct Version {
  /// The numbers are stored: add at the end only.
  enum class Form : uint8_t {
    absent,
    file,
    link,
    folder,
    /// A file of which there is no copy.
    unkept,
    /// Ignored, hidden or unreadable; or the gateway died before it could look.
    unknown,
  };

  Form form = Form::absent;
  uint32_t mode = 0;
  /// A file's hash, a link's target, or an unkept file's size and time.
  std::string content;
  /// Of a file that has other names too; else 0.
  uint64_t shared_inode = 0;

  bool can_be_restored() const { return form < Form::unkept; }
  bool operator==(const Version& other) const {
    return form == other.form && mode == other.mode && content == other.content;
  }
};

struct Step {
  std::string path;
  Version before;
  Version after;
};

/// Microseconds since the epoch, never the same twice. It orders the records and names a call.
using Position = uint64_t;

std::string checkpoint_name(Position id);
/// 0 if it is none.
Position checkpoint_id(std::string_view name);

struct Origin {
  Position id = 0;
  /// Empty for changes from outside.
  std::string tool;
  /// Redacted.
  std::string title;
  std::string conversation;
  /// Empty for a file tool.
  std::string job;
};

/// Changes that were seen at one time. A job's may be spread over several.
struct Checkpoint {
  Origin origin;
  int64_t time_ms = 0;
  /// The project, or the folder that holds all of a file tool's paths.
  std::string folder;
  /// Other jobs were running in the project.
  bool is_shared = false;
  std::vector<Step> steps;

  Change stored_at(Position position) const;
};

/// A stored checkpoint, whose steps are unpacked only when wanted. Valid during its visit.
struct StoredCheckpoint {
  Position position;
  /// Without steps.
  Checkpoint head;
  std::string_view packed_steps;

  std::vector<Step> steps() const;
};

/// From `from` on, or all from the newest back. `visit` returns whether to go on.
void scan_checkpoints(const Transaction& view, std::optional<Position> from,
                      const std::function<bool(StoredCheckpoint&)>& visit);
Change checkpoint_removal(Position position);

/// Checkpoints up to this one have been dropped.
Position horizon_of(const Transaction& view);
Change horizon_at(Position position);

/// A project of which there is a baseline: the last known version of each of its files.
struct ProjectRecord {
  std::string root;
  /// Where its next changes go: after all that came before they could have been made.
  Position next = 0;
  bool is_complete = false;
  /// The jobs that run in it, oldest first.
  std::vector<Origin> running;

  Change stored() const;
  Change removal() const;
};

std::vector<ProjectRecord> projects_in(const Transaction& view);

struct BaselineEntry {
  Version version;
  /// See tree::State.
  uint64_t stamp = 0;
};

/// Nothing removes the entry.
Change baseline_change(const ProjectRecord& project, std::string_view relative_path,
                       const std::optional<BaselineEntry>& entry);
void scan_baseline(const Transaction& view, const std::string& root,
                   const std::function<void(std::string_view relative_path, BaselineEntry)>& visit);

}  // namespace deskhand::storage
