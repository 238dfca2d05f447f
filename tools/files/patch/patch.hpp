#pragma once

#include <optional>
#include <vector>

#include "base/result.hpp"

namespace deskhand::tools {

struct Hunk {
  struct Line {
    /// ' ', '-' or '+'.
    char sign;
    /// With its line end, unless the patch says that it has none.
    std::string text;
  };

  /// Where the patch says that its old lines start, from 0. Only a hint.
  std::optional<size_t> line;
  /// Lines that it comes after, in order.
  std::vector<std::string> anchors;
  bool is_at_end = false;
  /// Its line ends are then as meant, even where it has no old line to show that.
  bool is_from_git = false;
  std::vector<Line> lines;
};

struct FilePatch {
  /// Empty for a new file, and for a deleted one.
  std::string from;
  std::string to;
  bool keeps_source = false;
  /// git's mode of the result, or of the deleted file; 0 if not given.
  uint32_t mode = 0;
  std::vector<Hunk> hunks;
  /// Every part of a git diff describes the files as they were before any.
  bool reads_original = false;
};

/// Takes a unified diff, git's or plain, or the `*** Begin Patch` format.
Result<std::vector<FilePatch>> parse_patch(std::string_view patch);

/// Lines that no hunk removes keep their bytes, and new ones take the line end around them. `notes` gets what
/// had to be forgiven.
Result<std::string> apply_hunks(std::string_view text, const std::vector<Hunk>& hunks,
                                std::vector<std::string>& notes);

}  // namespace deskhand::tools
