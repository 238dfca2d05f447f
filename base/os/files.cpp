#include "base/os/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/time.hpp"

namespace deskhand::os {
namespace {

int64_t nanoseconds(timespec time) {
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

Kind kind_of(mode_t mode) {
  if (S_ISREG(mode)) return Kind::file;
  if (S_ISDIR(mode)) return Kind::directory;
  return S_ISLNK(mode) ? Kind::symlink : Kind::other;
}

std::optional<FileInfo> stat_at(int folder, const char* path, int flags) {
  struct stat status{};
  if (fstatat(folder, path, &status, flags) != 0) return std::nullopt;
  return FileInfo{kind_of(status.st_mode),
                  {status.st_dev, status.st_ino},
                  static_cast<uint64_t>(status.st_size),
                  status.st_nlink,
                  status.st_mode & ALLPERMS,
                  nanoseconds(status.st_mtim),
                  nanoseconds(status.st_ctim)};
}

int start_at(const Fd& folder) {
  return folder ? folder.get() : AT_FDCWD;
}

Result<OpenFile> with_info(Result<Fd> opened) {
  Fd fd = TRY(std::move(opened));
  const FileInfo info = TRY(inspect(fd));
  return OpenFile{std::move(fd), info};
}

}  // namespace

std::optional<FileInfo> inspect(const std::string& path, const Fd& folder) {
  return stat_at(start_at(folder), path.c_str(), AT_SYMLINK_NOFOLLOW);
}

Result<FileInfo> inspect(const Fd& fd) {
  if (const auto info = stat_at(fd.get(), "", AT_EMPTY_PATH)) return *info;
  return fail_errno("inspect", "the file");
}

Result<Fd> open_exact(const std::string& path, int flags, const Fd& folder) {
  const open_how how{.flags = static_cast<uint64_t>(flags | O_CLOEXEC),
                     .mode = (flags & O_CREAT) != 0 ? 0600U : 0U,
                     .resolve = RESOLVE_NO_SYMLINKS};
  const long fd = syscall(SYS_openat2, start_at(folder), path.c_str(), &how, sizeof how);
  if (fd < 0 && errno == ELOOP) {
    return fail(codes::conflict, "A part of {} became a symbolic link during the call. Try again.", path);
  }
  return own(fd, "open", path);
}

Result<OpenFile> open_file(const std::string& path, const Fd& folder) {
  OpenFile file = TRY(with_info(open_exact(path, O_RDONLY | O_NONBLOCK | O_NOCTTY, folder)));
  if (file.info.kind == Kind::file) return file;
  return fail(codes::not_text, "{} is {}, not a file.", path,
              file.info.kind == Kind::directory ? "a directory" : "a pipe, socket or device");
}

Result<Fd> open_folder(const std::string& path) {
  return open_exact(path, O_RDONLY | O_DIRECTORY);
}

Result<OpenFile> open_handle(const std::string& path) {
  return with_info(open_exact(path, O_PATH | O_NOFOLLOW));
}

Result<std::vector<Entry>> list_folder(const Fd& folder) {
  std::vector<Entry> entries;
  alignas(dirent64) std::array<char, 1 << 15> buffer;
  for (;;) {
    const ssize_t size = getdents64(folder.get(), buffer.data(), buffer.size());
    TRY(check(size, "list", "the directory"));
    if (size == 0) return entries;
    for (ssize_t at = 0; at < size;) {
      const auto* record = reinterpret_cast<const dirent64*>(buffer.data() + at);
      at += record->d_reclen;
      Entry entry{record->d_name, kind_of(DTTOIF(record->d_type)), record->d_ino};
      if (entry.name == "." || entry.name == "..") continue;
      if (record->d_type == DT_UNKNOWN) entry.kind = inspect(entry.name, folder).value_or(FileInfo{}).kind;
      entries.push_back(std::move(entry));
    }
  }
}

std::vector<Entry> list_folder(const std::string& path) {
  const auto folder = open_folder(path);
  if (!folder) return {};
  return list_folder(*folder).value_or(std::vector<Entry>{});
}

Result<std::string> read_trusted(const std::string& path) {
  const Fd file = TRY(own(open(path.c_str(), O_RDONLY | O_CLOEXEC), "read", path));
  constexpr size_t step = 1 << 16;
  std::string bytes;
  for (;;) {
    const std::string more = TRY(read_at(file.get(), bytes.size(), step));
    bytes += more;
    if (more.size() < step) return bytes;
  }
}

void Witnesses::add(const std::string& path) {
  if (seen_.contains(path)) return;
  const auto info = seen_[path] = stat_at(AT_FDCWD, path.c_str(), 0);
  // File times move in ticks, so a second change within the same tick would not show.
  constexpr int64_t tick_ms = 12;
  too_fresh_ = too_fresh_ || (info && std::abs(epoch_ms() - (info->changed_ns / 1'000'000)) < tick_ms);
}

bool Witnesses::changed() const {
  return too_fresh_ || std::ranges::any_of(seen_, [](const auto& seen) {
           return stat_at(AT_FDCWD, seen.first.c_str(), 0) != seen.second;
         });
}

}  // namespace deskhand::os
