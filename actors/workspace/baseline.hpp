#pragma once

#include "actors/workspace/capture.hpp"
#include "base/tree/folder.hpp"
#include "config/settings.hpp"

namespace deskhand {

/// The last known version of each name in a project. What is ignored stands in it as `unknown`, so that a
/// file which only stops being ignored is never taken for a new one.
class Baseline {
 public:
  /// By path from the project's top; nothing removes the entry.
  using Updates = std::vector<std::pair<std::string, std::optional<storage::BaselineEntry>>>;

  struct Difference {
    std::vector<storage::Step> steps;
    Updates updates;
    /// Then only what was known before has been looked at.
    bool is_too_large = false;
  };

  explicit Baseline(std::string root) : root_(std::move(root)) {}

  /// How the disk differs. It changes nothing here until the updates are applied.
  Result<Difference> compare(const tree::SharedFolder& now, const Capturer& capturer,
                             const Settings::Undo& limits, const std::function<bool()>& should_stop) const;

  void apply(Updates updates, tree::SharedFolder now);

  /// Takes a stored entry.
  void put(std::string_view relative_path, storage::BaselineEntry entry);
  Updates removal_of_all() const;

 private:
  /// Where the list differs; with a null entry for what it lacks.
  std::vector<std::pair<std::string, const tree::Entry*>> suspects(const tree::Folder* now) const;
  storage::Version known_version(std::string_view relative_path) const;

  std::string root_;
  std::map<std::string, storage::BaselineEntry, std::less<>> entries_;
  /// The list that the entries agree with. Nothing if they come from the store.
  std::optional<tree::SharedFolder> list_;
};

}  // namespace deskhand
