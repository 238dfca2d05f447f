#pragma once

#include "base/os/path_rules.hpp"

namespace deskhand::tree {

enum class Standing : uint8_t { listed, ignored, hidden };

/// Decides which entries of one folder count: by the path rules, and by ignore files with git's precedence.
/// Cheap to copy, and safe on any thread. The path rules must outlive its use.
class Sieve {
 public:
  /// For `folder`, with the ignore files above it in its project; `enter` then adds its own.
  static Sieve at(const os::PathRules& paths, const std::string& folder);
  /// For the top of a project.
  static Sieve of_project(const os::PathRules& paths) { return Sieve(paths); }
  static Sieve without_ignores(const os::PathRules& paths);

  /// Takes in the folder's own ignore files. A repository starts afresh. `sources` gets the files that were
  /// read from outside the folder.
  void enter(const std::string& folder, const std::vector<os::Entry>& entries,
             os::Witnesses* sources = nullptr);

  /// Takes what `enter` found an earlier time, if those files are as they were.
  void enter_as(const Sieve& earlier);

  /// Whether this folder is the top of a repository whose set of tracked files may have changed.
  bool has_stale_index() const;
  void renew_index();

  struct Verdict {
    Standing standing;
    /// It is ignored, or listed only because git tracks it or a file in it.
    bool matches_rule = false;
  };
  Verdict judge(std::string_view real, const os::Entry& entry) const;

  /// For a folder in this one.
  Sieve below(bool matches_rule) const;

  bool is_repository() const { return is_repository_; }
  bool is_in_ignored_folder() const { return is_ignored_; }

 private:
  struct Rules;
  struct Index;

  explicit Sieve(const os::PathRules& paths) : paths_(&paths) {}
  void add_rules(const std::string& folder, const std::string& content);
  void enter_repository(const std::string& top, os::Witnesses* sources);
  bool is_tracked(std::string_view real, bool is_folder) const;

  const os::PathRules* paths_;
  /// Innermost first.
  std::shared_ptr<const Rules> rules_;
  std::shared_ptr<Index> index_;
  bool uses_ignores_ = true;
  bool may_have_path_rules_ = true;
  bool is_ignored_ = false;
  bool is_repository_ = false;
};

}  // namespace deskhand::tree
