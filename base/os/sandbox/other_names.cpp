#include "base/os/sandbox/other_names.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "base/lru_map.hpp"
#include "base/os/paths.hpp"

namespace deskhand::os {
namespace {

constexpr size_t most_files_per_folder = 32;
constexpr size_t most_searched_entries = 500'000;

std::vector<std::string> search(const std::string& home, const FileInfo& file) {
  std::vector<std::string> names;
  size_t seen = 0;
  for (std::deque<std::string> folders{home};
       !folders.empty() && seen < most_searched_entries && names.size() < file.links; folders.pop_front()) {
    for (const Entry& entry : list_folder(folders.front())) {
      ++seen;
      if (entry.kind == Kind::directory) folders.push_back(join(folders.front(), entry.name));
      if (entry.inode == file.id.inode) names.push_back(join(folders.front(), entry.name));
    }
  }
  std::erase_if(names, [&](const std::string& name) { return inspect(name) != file; });
  return names;
}

std::vector<std::string> names_of(const std::string& home, const FileInfo& file) {
  static std::mutex mutex;
  static LruMap<std::vector<std::string>> known(256);
  const std::lock_guard lock(mutex);
  const std::string key = fmt::format("{} {} {}", file.id.device, file.id.inode, file.changed_ns);
  const auto* names = known.find(key);
  if (names != nullptr &&
      std::ranges::all_of(*names, [&](const std::string& name) { return inspect(name) == file; }))
    return *names;
  return known.put(key, search(home, file));
}

}  // namespace

std::vector<PathRule> other_names_of_protected_files(const PathRules& rules, Witnesses& witnesses) {
  std::vector<PathRule> found;
  const auto look_at = [&](const std::string& path) {
    const Access access = rules.rule_for(path).access;
    const FileInfo file = inspect(path).value_or(FileInfo{});
    if (file.kind != Kind::file || (access != Access::hidden && access != Access::read_only)) return;
    witnesses.add(path);
    if (!file.has_other_names()) return;
    for (std::string& name : names_of(rules.home(), file)) {
      if (rules.rule_for(name).access > access) found.push_back({std::move(name), access});
    }
  };
  for (const PathRule& guard : rules.guards()) {
    look_at(guard.path);
    if (guard.access != Access::hidden) continue;
    const auto entries = list_folder(guard.path);
    for (size_t i = 0; i < std::min(entries.size(), most_files_per_folder); ++i)
      look_at(join(guard.path, entries[i].name));
  }
  return found;
}

}  // namespace deskhand::os
