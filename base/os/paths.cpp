#include "base/os/paths.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "base/os/files.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::os {

std::string join(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + name.size() + 1);
  path += folder;
  if (!folder.empty() && !folder.ends_with('/') && !name.empty()) path += '/';
  path += name;
  return path;
}

std::string_view parent_of(std::string_view path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

std::string_view name_in(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view relative_to(std::string_view path, std::string_view folder) {
  return path.substr(std::min(path.size(), folder.size() == 1 ? 1 : folder.size() + 1));
}

std::string absolute(std::string_view path, std::string_view base, std::string_view home) {
  if (path == "~" || path.starts_with("~/")) return std::string(home).append(path.substr(1));
  return path.starts_with('/') ? std::string(path) : join(base, path);
}

std::string link_target(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = readlink(path.c_str(), target.data(), target.size());
  return {target.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

Result<std::string> real_path(std::string_view path, std::vector<std::string>* links) {
  constexpr int most_links = 40;
  if (path.contains('\0')) return fail(codes::invalid, "A path cannot hold a NUL character.");
  if (path.size() >= PATH_MAX)
    return fail(codes::invalid, "The path {} is too long.", text::abridge(path, 100));
  std::string real = "/";
  // One call shows that a path has no link, where reading each name would take many.
  const bool is_direct = !path.contains("..") && open_exact(std::string(path), O_PATH).has_value();
  std::string expanded;
  int followed = 0;
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view name = text::take_until(rest, '/');
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      real.resize(parent_of(real).size());
      continue;
    }
    std::string next = join(real, name);
    const std::string target = is_direct ? "" : link_target(next);
    if (target.empty()) {
      real = std::move(next);
      continue;
    }
    if (++followed > most_links) return fail(codes::io, "{} leads into a loop of symbolic links.", path);
    if (links != nullptr) links->push_back(std::move(next));
    if (target.starts_with('/')) real = "/";
    expanded = join(target, rest);
    rest = expanded;
  }
  return real;
}

std::string find_program(std::string_view name, std::string_view search_path) {
  for (const std::string_view folder : text::split(search_path, ':')) {
    std::string path = name.starts_with('/') ? std::string(name) : join(folder, name);
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0)
      return path;
  }
  return {};
}

}  // namespace deskhand::os
