#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools {

/// What an undo wants of each path, worked out from the checkpoints alone.
struct UndoPlan {
  struct Aim {
    storage::Version target;
    /// How the calls left it.
    storage::Version expected;
    /// Someone else changed it between the calls, or may have.
    bool is_disputed = false;
  };

  /// What is taken back, for people.
  std::string subject;
  std::map<std::string, Aim> aims;
  /// Changed only from outside, and so left alone unless forced.
  std::set<std::string> others;
  /// No copy was kept.
  std::set<std::string> lost;
  /// Those of them that the calls removed, or gave a name that undo would remove.
  std::set<std::string> vanished;
  /// A job ran for so long that the owner has probably worked beside it.
  bool is_unsure = false;
};

/// For one call, or `since` for that and all later ones in its conversation and its projects.
Task<UndoPlan> plan_undo(Call& call, std::string name, bool since, bool force);

/// Has the changes so far in these projects recorded, and all checkpoints made readable.
Task<> catch_up(Call& call, std::set<std::string> roots);

/// Fails, with the reason, unless all of that checkpoint is kept.
Result<storage::Position> kept_checkpoint(const storage::Transaction& view, const std::string& name);

}  // namespace deskhand::tools
