#pragma once

#include "actors/road/call.hpp"
#include "base/tree/folder.hpp"
#include "base/tree/wildcard.hpp"

namespace deskhand::tools {

using tree::WildcardSet;

struct WalkFilter {
  /// Files; empty for all.
  WildcardSet include;
  /// Files and folders.
  WildcardSet exclude;
  bool include_ignored = false;
  /// Files that the index shows to hold none of these strings are left out. Empty for none.
  std::vector<std::string> holds_one_of;
  /// More files than this are not needed.
  size_t enough = SIZE_MAX;
};

/// The files under a root that a call may see, as they are now. Links are listed and never followed; `.git`
/// is left out.
struct Tree {
  struct File {
    const tree::Folder* folder;
    const tree::Entry* entry;

    std::string real() const { return os::join(folder->real, entry->name); }
  };

  /// Paths are shown relative to this.
  std::string root;
  /// Keeps the folders alive.
  tree::SharedFolder top;
  /// By name: a folder's files, and then the folders in it.
  std::vector<File> files;
  /// Ignored ones too, as real paths: their values may turn up in the other files.
  std::vector<std::string> dotenv_files;
  size_t ignored = 0;
  size_t unreadable = 0;
  bool is_partial = false;
  /// Has the project indexed when the search is over, so that the two do not compete.
  std::shared_ptr<void> index_afterwards;

  std::string shown(const File& file) const {
    return os::join(os::relative_to(file.folder->real, root), file.entry->name);
  }

  /// Lines that say what the walk left out.
  std::string omissions() const;
};

/// From the project's live list if that is ready, else by a scan. A root that is a file gives that file,
/// whatever the filter.
Task<Tree> walk(Call& call, std::string root, WalkFilter filter);

}  // namespace deskhand::tools
