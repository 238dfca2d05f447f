#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace deskhand::tree {

/// A pattern as in .gitignore: one without a slash matches a name at any depth, `**` spans folders, and a dot
/// is an ordinary character. Matching takes no more than the pattern's length times the path's.
class Wildcard {
 public:
  /// What `?` and `[...]` stand for: git means a byte, and people a character.
  enum class Unit : bool { byte, character };

  Wildcard(std::string_view pattern, Unit unit);

  /// `path` is relative, and `name` its last part.
  bool matches(std::string_view path, std::string_view name) const;
  bool could_match_below(std::string_view folder) const;
  /// If not, the name alone decides.
  bool needs_path() const { return is_anchored_; }

 private:
  struct Part {
    enum class Form : uint8_t { exact, suffix, bytes, characters, any_folders };
    Form form;
    std::string text;
    bool matches(std::string_view name) const;
  };

  std::vector<Part> parts_;
  bool is_anchored_;
};

/// Patterns as callers write them, with `{a,b}` too.
class WildcardSet {
 public:
  static Result<WildcardSet> of(const std::vector<std::string>& patterns);

  bool empty() const { return wildcards_.empty(); }
  bool needs_paths() const { return std::ranges::any_of(wildcards_, &Wildcard::needs_path); }
  bool matches(std::string_view path, std::string_view name) const;
  bool could_match_below(std::string_view folder) const;

 private:
  std::vector<Wildcard> wildcards_;
};

}  // namespace deskhand::tree
