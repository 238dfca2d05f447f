#pragma once

#include "base/os/files.hpp"

/// Changes to several files that happen all or not at all, even across a crash. Paths are real but for their
/// last name, which may be a link.
namespace deskhand::os {

/// What one name holds.
struct Content {
  enum class Form : uint8_t { absent, file, link };

  Form form = Form::absent;
  /// A file's bytes, or a link's target.
  std::string bytes;
  bool is_executable = false;
  /// The mode of a file that is made anew; 0 for the usual one.
  uint32_t mode = 0;

  /// A folder counts as absent, and so does what lies behind a link.
  static Result<Content> of(const std::string& path);

  bool operator==(const Content& other) const {
    return form == other.form && is_executable == other.is_executable && bytes == other.bytes;
  }
};

struct FileChange {
  std::string path;
  Content before;
  Content after;
};

/// Writes the changes down in `journal_folder`, makes them, and takes them back if one fails. Folders that
/// they leave empty go too, below `top` unless that is empty.
Result<> apply_changes(std::vector<FileChange> changes, const std::string& top,
                       const std::string& journal_folder);

/// Takes back the changes that a crash cut short, except to files that have changed again since.
Result<> roll_back_unfinished(const std::string& journal_folder);

}  // namespace deskhand::os
