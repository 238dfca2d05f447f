#include "base/os/entries.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "base/os/paths.hpp"
#include "base/os/saving.hpp"

namespace deskhand::os {
namespace {

constexpr int max_depth = 1000;

/// `shown` is for messages. With no depth left, a folder must be empty.
Result<> remove_in(const Fd& folder, const std::string& name, const std::string& shown, int depth_left) {
  if (unlinkat(folder.get(), name.c_str(), 0) == 0) return {};
  if (errno != EISDIR) return fail_errno("remove", shown);
  if (depth_left == 1)
    return fail(codes::too_large, "It holds folders over {} deep, and was not all removed.", max_depth);
  if (depth_left > 0) {
    const Fd inner = TRY(open_exact(name, O_RDONLY | O_DIRECTORY, folder));
    if (TRY(inspect(inner)).id.device != TRY(inspect(folder)).id.device)
      return fail(codes::io, "{} is another file system, and was left alone.", shown);
    for (const Entry& entry : TRY(list_folder(inner)))
      TRY(remove_in(inner, entry.name, join(shown, entry.name), depth_left - 1));
  }
  return check(unlinkat(folder.get(), name.c_str(), AT_REMOVEDIR), "remove", shown);
}

}  // namespace

Result<> remove_entry(const std::string& path, bool recursive) {
  const Fd folder = TRY(open_folder(std::string(parent_of(path))));
  TRY(remove_in(folder, std::string(name_in(path)), path, recursive ? max_depth + 2 : 0));
  fsync(folder.get());
  return {};
}

Result<> remove_name(const std::string& path) {
  return remove_in(TRY(open_folder(std::string(parent_of(path)))), std::string(name_in(path)), path, 0);
}

Result<> move_entry(const std::string& from, const std::string& to, bool overwrite) {
  const Fd source = TRY(open_folder(std::string(parent_of(from))));
  const Fd target = TRY(make_folders(std::string(parent_of(to))));
  if (renameat2(source.get(), std::string(name_in(from)).c_str(), target.get(),
                std::string(name_in(to)).c_str(), overwrite ? 0 : RENAME_NOREPLACE) == 0) {
    fsync(target.get());
    fsync(source.get());
    return {};
  }
  if (errno != EXDEV) return fail_errno("move", fmt::format("{} to {}", from, to));
  if (inspect(from).value_or(FileInfo{}).kind != Kind::file)
    return fail(codes::io, "{} is on another file system, where only files can be moved. Use mv in bash.",
                to);
  TRY(copy_file(TRY(open_file(from)), to, overwrite));
  return remove_entry(from, false);
}

}  // namespace deskhand::os
