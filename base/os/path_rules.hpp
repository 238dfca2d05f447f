#pragma once

#include <memory>

#include "base/os/files.hpp"

namespace deskhand::os {

/// From least to most. Programs may read `system` paths, and file tools may not.
enum class Access : uint8_t { hidden, system, read_only, writable };

/// Covers `path` and all below it.
struct PathRule {
  std::string path;
  Access access = Access::hidden;
  /// Finishes the sentence "It is ...".
  std::string why;
  /// Whether the owner can grant an exception.
  bool liftable = true;
};

struct PathPolicy {
  std::string home;
  /// The deepest one decides. One must cover "/".
  std::vector<PathRule> areas;
  /// Each caps whatever the areas give.
  std::vector<PathRule> guards;
};

/// A policy applied to this computer's symlinks: the one source for the file tools and the sandbox.
/// Immutable, and safe on any thread.
class PathRules {
 public:
  explicit PathRules(const PathPolicy& policy);

  /// A grant lifts the rules at or above its real path, and none below it. Only a grant that is itself not
  /// `liftable`, which is the gateway's own, lifts the rules that are not.
  PathRules with(std::vector<PathRule> grants) const;

  /// Nothing gets more access than the deepest of `caps` gives. One must cover "/".
  PathRules capped(std::vector<PathRule> caps) const;

  const PathRule& rule_for(std::string_view real) const;

  /// The guard that covers this file under another of its names, if one does.
  std::optional<PathRule> guard_of_other_name(const FileInfo& file) const;

  /// The rules strictly below a real folder.
  std::vector<const PathRule*> below(std::string_view folder) const;

  const std::string& home() const;
  const std::vector<PathRule>& guards() const;

  /// Whether a link has come or gone, so that the rules must be built again.
  bool is_stale() const;

  /// Equal only for copies of the same rules.
  bool operator==(const PathRules& other) const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::vector<PathRule> grants_;
  std::vector<PathRule> caps_;
};

}  // namespace deskhand::os
