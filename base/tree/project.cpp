#include "base/tree/project.hpp"

#include <algorithm>
#include <array>

#include "base/os/files.hpp"
#include "base/os/paths.hpp"

namespace deskhand::tree {
namespace {

constexpr std::array manifests = {".gitignore",     "package.json", "Cargo.toml", "go.mod", "pyproject.toml",
                                  "CMakeLists.txt", "Makefile",     "pom.xml",    ".hg",    ".jj"};

bool holds(std::string_view folder, std::string_view name) {
  return os::inspect(os::join(folder, name)).has_value();
}

bool is_submodule(const std::string& repository) {
  const auto pointer = os::open_file(os::join(repository, ".git"));
  return pointer && os::read_at(pointer->fd.get(), 0, 4096).value_or("").contains(".git/modules/");
}

}  // namespace

std::optional<std::string> repository_of(std::string folder) {
  for (; !holds(folder, ".git"); folder.resize(os::parent_of(folder).size())) {
    if (folder == "/") return std::nullopt;
  }
  return folder;
}

bool can_be_project(std::string_view folder, std::string_view home) {
  return !os::is_within(home, folder) && !os::is_within("/tmp", folder) &&
         !os::is_within("/var/tmp", folder) && !os::is_within("/dev/shm", folder);
}

std::optional<std::string> marked_project_of(const std::string& folder, std::string_view home) {
  std::optional<std::string> top;
  for (auto next = repository_of(folder); next && can_be_project(*next, home);
       next = repository_of(std::string(os::parent_of(*next)))) {
    top = next;
    if (!is_submodule(*next)) break;
  }
  if (top) return top;
  for (std::string_view at = folder; can_be_project(at, home); at = os::parent_of(at)) {
    if (std::ranges::any_of(manifests, [&](const char* name) { return holds(at, name); })) {
      top = at;
    } else if (top) {
      break;
    }
  }
  return top;
}

}  // namespace deskhand::tree
