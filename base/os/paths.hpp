#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

/// Absolute paths as strings. A "real" path has no symlink, `.` or `..` in it.
namespace deskhand::os {

std::string join(std::string_view folder, std::string_view name);
std::string_view parent_of(std::string_view path);
std::string_view name_in(std::string_view path);

/// Whether `path` is `folder` or lies below it.
inline bool is_within(std::string_view path, std::string_view folder) {
  return (path.size() == folder.size() || (path.size() > folder.size() && path[folder.size()] == '/') ||
          folder.size() == 1) &&
         path.starts_with(folder);
}

/// `path` as seen from `folder`, which must hold it; empty for the folder itself.
std::string_view relative_to(std::string_view path, std::string_view folder);

/// Expands `~`, and starts a relative path at `base`.
std::string absolute(std::string_view path, std::string_view base, std::string_view home);

/// Follows every symlink, dangling ones too; what does not exist is kept as written. `links` gets the
/// real path of each link on the way.
Result<std::string> real_path(std::string_view path, std::vector<std::string>* links = nullptr);

/// Empty if `path` is no symlink.
std::string link_target(const std::string& path);

/// The executable that a shell with this PATH would run for `name`, or nothing.
std::string find_program(std::string_view name, std::string_view search_path);

}  // namespace deskhand::os
