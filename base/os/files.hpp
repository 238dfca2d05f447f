#pragma once

#include <optional>
#include <vector>

#include "base/json/shape.hpp"
#include "base/os/fd.hpp"

/// Opening and inspecting files. Paths must be real: no open follows a symlink, so a link swapped in after
/// the path was checked makes the open fail.
namespace deskhand::os {

enum class Kind : uint8_t { file, directory, symlink, other };
DESKHAND_ENUM_NAMES(Kind, "file", "directory", "symlink", "other");

struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;
  auto operator<=>(const FileId&) const = default;
};

struct FileInfo {
  Kind kind = Kind::other;
  FileId id;
  uint64_t size = 0;
  uint64_t links = 0;
  uint32_t mode = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;

  bool operator==(const FileInfo&) const = default;
  bool has_other_names() const { return kind == Kind::file && links > 1; }
};

struct OpenFile {
  Fd fd;
  FileInfo info;

  Result<std::string> read_all() const { return read_at(fd.get(), 0, info.size); }
};

struct Entry {
  std::string name;
  Kind kind = Kind::other;
  uint64_t inode = 0;
};

/// Of the link itself, if the last name is one. `path` may be relative to an open `folder`.
std::optional<FileInfo> inspect(const std::string& path, const Fd& folder = {});
Result<FileInfo> inspect(const Fd& fd);

Result<Fd> open_exact(const std::string& path, int flags, const Fd& folder = {});

/// A regular file, for reading. Pipes and devices are refused without blocking.
Result<OpenFile> open_file(const std::string& path, const Fd& folder = {});
Result<Fd> open_folder(const std::string& path);
/// Anything, a symlink too, only to inspect or mount it.
Result<OpenFile> open_handle(const std::string& path);

/// In no order, without `.` and `..`.
Result<std::vector<Entry>> list_folder(const Fd& folder);
/// Empty if the folder cannot be read.
std::vector<Entry> list_folder(const std::string& path);

/// For the gateway's own files and the system's: follows symlinks, and reads to the end.
Result<std::string> read_trusted(const std::string& path);

/// Remembers how some files and folders were, to tell cheaply whether what was derived from them holds.
class Witnesses {
 public:
  /// Call it before reading `path`.
  void add(const std::string& path);
  bool changed() const;
  bool is_empty() const { return seen_.empty(); }

 private:
  std::map<std::string, std::optional<FileInfo>> seen_;
  bool too_fresh_ = false;
};

}  // namespace deskhand::os
