#pragma once

#include "actors/road/call.hpp"
#include "tools/search/wildcard.hpp"

namespace deskhand::tools {

struct WalkFilter {
  /// Files; empty for all.
  WildcardSet include;
  /// Files and folders.
  WildcardSet exclude;
  bool include_ignored = false;
};

/// The files under a root that a call may see. Links are listed and never followed; `.git` is left out.
struct Tree {
  struct Folder {
    std::string real;
    /// By name.
    std::vector<os::Entry> files;
  };

  /// Paths are shown relative to this.
  std::string root;
  /// By path.
  std::vector<Folder> folders;
  /// Ignored ones too, as real paths: their values may turn up in the other files.
  std::vector<std::string> dotenv_files;
  size_t ignored = 0;
  size_t unreadable = 0;
  bool is_partial = false;

  std::string shown(const Folder& folder, std::string_view name) const {
    return os::join(os::relative_to(folder.real, root), name);
  }

  /// Lines that say what the walk left out.
  std::string omissions() const;
};

/// On all cores. A root that is a file gives that file, whatever the filter.
Result<Tree> walk(const Call& call, const std::string& root, const WalkFilter& filter);

/// Runs `work` on this thread and on one more for each other core, and waits for all. An exception is thrown
/// here.
void on_all_cores(const std::function<void()>& work);

}  // namespace deskhand::tools
