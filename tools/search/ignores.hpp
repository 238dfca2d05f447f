#pragma once

#include "actors/road/call.hpp"
#include "tools/search/wildcard.hpp"

namespace deskhand::tools {

/// The ignore files that bear on one folder, innermost first, with git's precedence. Immutable.
class Ignores {
 public:
  using Chain = std::shared_ptr<const Ignores>;

  /// Those of the folders above `folder`, up to its repository's top. Null for none.
  static Chain above(const Call& call, const std::string& folder);

  /// `outer` with those that the folder itself holds. A repository starts afresh.
  static Chain within(const Call& call, Chain outer, const std::string& folder, bool is_repository,
                      bool has_ignore_file);

  bool ignores(std::string_view real, std::string_view name, bool is_folder) const;

  /// Whether git tracks this file, or one in this folder. No rule ignores such a file.
  bool is_tracked(const Call& call, std::string_view real, bool is_folder) const;

 private:
  /// Read when first needed.
  struct Index {
    std::string top;
    std::once_flag loaded;
    std::vector<std::string> paths;
  };

  struct Rule {
    Wildcard wildcard;
    bool is_exception;
    bool only_folders;
  };

  static Chain with_file(const Call& call, Chain outer, const std::string& folder, const std::string& file);

  Chain outer_;
  std::shared_ptr<Index> index_;
  std::string folder_;
  std::vector<Rule> rules_;
};

/// The nearest folder at or above this one that holds `.git`.
std::optional<std::string> repository_of(std::string folder);

}  // namespace deskhand::tools
