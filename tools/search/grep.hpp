#pragma once

#include "tools/search/walk.hpp"

namespace deskhand::tools {

struct GrepQuery {
  std::string text;
  bool is_regex = false;
  bool ignore_case = false;
  int64_t context_before = 0;
  int64_t context_after = 0;
  int64_t most_matches = 200;
  /// For files that are not UTF-8; empty to detect it.
  std::string encoding;
};

struct GrepLine {
  std::string path;
  int64_t number = 0;
  /// Redacted, and a window if the line is long.
  std::string text;
  bool is_match = false;
};

struct Skipped {
  std::string path;
  /// ENCODING if it was searched as raw bytes, where a query outside ASCII cannot match.
  std::string code;
};

struct GrepResult {
  /// The first matches in the tree's order, with their context.
  std::vector<GrepLine> lines;
  bool has_more = false;
  size_t files_searched = 0;
  std::vector<Skipped> skipped;
  /// `is_partial` is also set if the time ran out.
  Tree tree;
};

/// On all cores. Links are not followed. Paths are relative to `shown_from` if given, else to the root.
Task<GrepResult> grep(Call& call, std::string root, WalkFilter filter, GrepQuery query,
                      std::string shown_from = {});

}  // namespace deskhand::tools
