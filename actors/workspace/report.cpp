#include "actors/workspace/report.hpp"

#include "base/os/paths.hpp"
#include "base/text/utf8.hpp"

namespace deskhand {

void ChangeReport::name(const std::string& path) {
  const auto below = changed.lower_bound(path + "/");
  if (below != changed.end() && os::is_within(*below, path)) return;
  changed.erase(std::string(os::parent_of(path)));
  changed.insert(path);
}

void ChangeReport::add(const storage::Checkpoint& checkpoint) {
  is_shared = is_shared || checkpoint.is_shared;
  steps += checkpoint.steps.size();
  for (const storage::Step& step : checkpoint.steps) {
    if (step.before.form != storage::Version::Form::unknown) name(step.path);
    if (step.before.can_be_restored()) {
      can_be_undone = true;
    } else {
      lost.insert(step.path);
    }
  }
}

void ChangeReport::add(ChangeReport other) {
  changed.merge(other.changed);
  lost.merge(other.lost);
  steps += other.steps;
  can_be_undone = can_be_undone || other.can_be_undone;
  is_shared = is_shared || other.is_shared;
  if (gap.empty()) gap = std::move(other.gap);
}

std::string few_paths(const std::set<std::string>& paths, std::string_view folder, size_t most) {
  constexpr size_t most_bytes = 1500;
  std::string list;
  size_t shown = 0;
  for (const std::string& path : paths) {
    if (shown == most || list.size() > most_bytes)
      return fmt::format("{} and {} more", list, paths.size() - shown);
    const bool is_inside = !folder.empty() && path != folder && os::is_within(path, folder);
    list += shown++ == 0 ? "" : ", ";
    list += text::make_visible(is_inside ? os::relative_to(path, folder) : path);
  }
  return list;
}

}  // namespace deskhand
