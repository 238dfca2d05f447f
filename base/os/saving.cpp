#include "base/os/saving.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "base/crypto.hpp"
#include "base/os/paths.hpp"
#include "base/text/strings.hpp"

namespace deskhand::os {
namespace {

constexpr std::string_view draft_start = ".deskhand-";
constexpr size_t draft_random_bytes = 6;

/// A new file beside its target, removed unless it takes the target's place.
class Draft {
 public:
  Draft(const Fd& folder, uint32_t mode)
      : folder_(folder),
        name_(std::string(draft_start) + crypto::random_hex(draft_random_bytes)),
        file_(openat(folder.get(), name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {}
  ~Draft() {
    if (file_) unlinkat(folder_.get(), name_.c_str(), 0);
  }

  const Fd& file() const { return file_; }

  Result<> publish(const std::string& path, bool replace) {
    TRY(check(fsync(file_.get()), "save", path));
    TRY(take_place(path, replace));
    fsync(folder_.get());  // the file is in place, whether or not this file system can sync a folder
    return {};
  }

  Result<> take_place(const std::string& path, bool replace) {
    const std::string target(name_in(path));
    const int at = folder_.get();
    int moved = renameat2(at, name_.c_str(), at, target.c_str(), replace ? 0 : RENAME_NOREPLACE);
    if (moved == 0) {
      file_ = {};
    } else if (errno == EINVAL) {  // NFS has no RENAME_NOREPLACE
      moved = linkat(at, name_.c_str(), at, target.c_str(), 0);
    }
    return check(moved, "save", path);
  }

 private:
  const Fd& folder_;
  std::string name_;
  Fd file_;
};

void copy_attributes(const Fd& from, const Fd& to) {
  std::array<char, XATTR_LIST_MAX> names;
  std::array<char, XATTR_SIZE_MAX> value;
  const ssize_t size = std::max<ssize_t>(flistxattr(from.get(), names.data(), names.size()), 0);
  for (const std::string_view listed : text::split({names.data(), static_cast<size_t>(size)}, '\0')) {
    const std::string name(listed);
    const ssize_t length = fgetxattr(from.get(), name.c_str(), value.data(), value.size());
    if (length >= 0 && name != "security.capability") {
      fsetxattr(to.get(), name.c_str(), value.data(), static_cast<size_t>(length), 0);
    }
  }
}

bool copy_owner(const Fd& from, const Fd& to) {
  struct stat status{};
  return fstat(from.get(), &status) == 0 && fchown(to.get(), status.st_uid, status.st_gid) == 0;
}

Result<> overwrite(const std::string& path, const OpenFile& old, std::string_view bytes) {
  const Fd file = TRY(open_exact(path, O_WRONLY | O_NONBLOCK));
  if (TRY(inspect(file)).id != old.info.id) {
    return fail(codes::conflict, "{} was replaced during the call. Try again.", path);
  }
  // The growth goes first: a full disk then fails before any old byte is touched.
  const size_t kept = std::min(bytes.size(), old.info.size);
  if (auto grown = write_at(file.get(), kept, bytes.substr(kept)); !grown) {
    TRY(check(ftruncate(file.get(), static_cast<off_t>(old.info.size)), "restore", path));
    return grown;
  }
  TRY(write_at(file.get(), 0, bytes.substr(0, kept)));
  TRY(check(ftruncate(file.get(), static_cast<off_t>(bytes.size())), "save", path));
  return sync_data(file);
}

}  // namespace

Result<Fd> make_folders(const std::string& path, uint32_t mode) {
  if (auto folder = open_folder(path); folder || errno != ENOENT) return folder;
  const Fd parent = TRY(make_folders(std::string(parent_of(path)), mode));
  if (mkdirat(parent.get(), std::string(name_in(path)).c_str(), mode) != 0 && errno != EEXIST) {
    return fail_errno("create", path);
  }
  return open_folder(path);
}

Result<> make_private_folder(const std::string& path) {
  const Fd folder = TRY(make_folders(path, private_folder));
  if (TRY(inspect(folder)).mode == private_folder) return {};
  return check(fchmod(folder.get(), private_folder), "protect", path);
}

Result<> create_file(const std::string& path, std::string_view bytes, uint32_t mode) {
  const Fd folder = TRY(make_folders(std::string(parent_of(path))));
  Draft draft(folder, mode);
  TRY(check(draft.file().get(), "create", path));
  TRY(write_at(draft.file().get(), 0, bytes));
  return draft.publish(path, false);
}

Result<> replace_file(const std::string& path, const OpenFile& old, std::string_view bytes, bool keep_inode) {
  if ((old.info.mode & 0222) == 0) {
    return fail(codes::io, "{} is marked read-only (mode {:o}). If it should change, chmod it first.", path,
                old.info.mode);
  }
  if (keep_inode || old.info.has_other_names()) return overwrite(path, old, bytes);
  const Fd folder = TRY(open_folder(std::string(parent_of(path))));
  Draft draft(folder, private_file);
  if (!draft.file() && errno != EACCES) return fail_errno("save", path);
  if (!draft.file() || !copy_owner(old.fd, draft.file())) return overwrite(path, old, bytes);
  TRY(write_at(draft.file().get(), 0, bytes));
  copy_attributes(old.fd, draft.file());
  TRY(check(fchmod(draft.file().get(), old.info.mode), "keep the mode of", path));
  if (inspect(std::string(name_in(path)), folder) != old.info) {
    return fail(codes::conflict, "Another program changed {} during the call. Read it and try again.", path);
  }
  return draft.publish(path, true);
}

Result<> copy_file(const OpenFile& original, const std::string& path, bool overwrite) {
  const Fd folder = TRY(make_folders(std::string(parent_of(path))));
  Draft draft(folder, private_file);
  TRY(check(draft.file().get(), "create", path));
  for (ssize_t count = 1; count > 0;) {
    count = sendfile(draft.file().get(), original.fd.get(), nullptr, 1 << 30);
    TRY(check(count, "copy to", path));
  }
  TRY(check(fchmod(draft.file().get(), original.info.mode & ACCESSPERMS), "set the mode of", path));
  return draft.publish(path, overwrite);
}

Result<> put_file(const std::string& path, std::string_view bytes, uint32_t mode, bool keep_inode) {
  const Fd folder = TRY(make_folders(std::string(parent_of(path))));
  const auto old = open_file(std::string(name_in(path)), folder);
  if (old && keep_inode) {
    if (old->info.mode != (mode | S_IWUSR)) TRY(set_mode(path, mode | S_IWUSR));
    TRY(overwrite(path, *old, bytes));
    return (mode & S_IWUSR) == 0 ? set_mode(path, mode) : Result<>();
  }
  Draft draft(folder, private_file);
  TRY(check(draft.file().get(), "create", path));
  TRY(write_at(draft.file().get(), 0, bytes));
  if (old && copy_owner(old->fd, draft.file())) copy_attributes(old->fd, draft.file());
  if (mode != private_file) TRY(check(fchmod(draft.file().get(), mode), "set the mode of", path));
  return draft.take_place(path, true);
}

Result<> put_link(const std::string& path, const std::string& target) {
  const Fd folder = TRY(make_folders(std::string(parent_of(path))));
  return check(symlinkat(target.c_str(), folder.get(), std::string(name_in(path)).c_str()), "create", path);
}

Result<> set_mode(const std::string& path, uint32_t mode) {
  const Fd handle = TRY(open_exact(path, O_PATH));
  return check(chmod(fmt::format("/proc/self/fd/{}", handle.get()).c_str(), mode), "set the mode of", path);
}

void sync_file_system(const std::string& folder) {
  if (const auto opened = open_folder(folder)) syncfs(opened->get());
}

bool is_draft_name(std::string_view name) {
  return name.starts_with(draft_start) && name.size() == draft_start.size() + (2 * draft_random_bytes) &&
         name.find_first_not_of("0123456789abcdef", draft_start.size()) == std::string_view::npos;
}

Result<> save_private(const std::string& path, std::string_view bytes) {
  const std::string real = TRY(real_path(path));
  if (const auto old = open_file(real)) return replace_file(real, *old, bytes);
  return create_file(real, bytes, private_file);
}

Result<Fd> open_private(const std::string& path) {
  return open_exact(path, O_RDWR | O_CREAT);
}

Result<> sync_data(const Fd& file) {
  return check(fdatasync(file.get()), "save", "the file");
}

Result<> truncate(const Fd& file) {
  return check(ftruncate(file.get(), 0), "empty", "the file");
}

void remove_file(const std::string& path) {
  unlink(path.c_str());
}

Result<Fd> try_lock(const std::string& path) {
  Fd file = TRY(open_private(path));
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno == EWOULDBLOCK) return Fd();
  return fail_errno("lock", path);
}

}  // namespace deskhand::os
