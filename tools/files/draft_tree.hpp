#pragma once

#include "base/os/changeset.hpp"
#include "tools/files/text_file.hpp"

namespace deskhand::tools {

/// Changes to several files, worked out in memory and then made all or none. Paths must have passed the
/// guards.
class DraftTree {
 public:
  explicit DraftTree(Call& call) : call_(call) {}

  /// Read from disk when first asked for. Change its `after`.
  Result<os::FileChange*> at(const std::string& real);

  using Rewrite = std::function<Result<std::string>(const std::string& text)>;

  /// The bytes with their text rewritten, in the same encoding. With `sees_mark`, a byte order mark is text
  /// too.
  Result<std::string> rewritten(const std::string& path, const std::string& bytes, std::string_view encoding,
                                bool sees_mark, const Rewrite& rewrite) const;

  /// What the owner is shown.
  std::string summary() const;

  /// Folders below `top` that it leaves empty go too.
  Task<Changed> commit(std::string top);

 private:
  Call& call_;
  std::map<std::string, os::FileChange> files_;
  uint64_t loaded_bytes_ = 0;
};

}  // namespace deskhand::tools
