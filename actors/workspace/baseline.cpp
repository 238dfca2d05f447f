#include "actors/workspace/baseline.hpp"

#include <unordered_set>
#include "base/os/paths.hpp"

#include "base/os/saving.hpp"

namespace deskhand {
namespace {

using storage::Version;
using Form = Version::Form;

bool is_covered(const tree::Entry* entry) {
  return entry != nullptr && entry->is_listed() && (entry->kind != os::Kind::directory || entry->folder);
}

}  // namespace

std::vector<std::pair<std::string, const tree::Entry*>> Baseline::suspects(const tree::Folder* now) const {
  std::vector<std::pair<std::string, const tree::Entry*>> found;
  std::unordered_set<const storage::BaselineEntry*> met;
  tree::visit_differences(
      list_ ? list_->get() : nullptr, now, [&](std::string real, const tree::Entry* entry) {
        if (os::is_draft_name(os::name_in(real))) return;
        const auto known = list_ ? entries_.end() : entries_.find(os::relative_to(real, root_));
        if (known != entries_.end()) {
          met.insert(&known->second);
          if (is_covered(entry) && known->second.stamp != 0 && known->second.stamp == entry->state->stamp)
            return;
        }
        found.emplace_back(std::move(real), entry);
      });
  if (list_) return found;
  for (const auto& [path, entry] : entries_) {
    if (!met.contains(&entry)) found.emplace_back(os::join(root_, path), nullptr);
  }
  return found;
}

Version Baseline::known_version(std::string_view relative_path) const {
  for (std::string_view at = relative_path;; at = os::parent_of(at)) {
    if (const auto known = entries_.find(at); known != entries_.end()) {
      const Version& version = known->second.version;
      return at == relative_path || version.form == Form::unknown ? version : Version{};
    }
    if (!at.contains('/')) return {};
  }
}

Result<Baseline::Difference> Baseline::compare(const tree::SharedFolder& now, const Capturer& capturer,
                                               const Settings::Undo& limits,
                                               const std::function<bool()>& should_stop) const {
  Difference difference;
  auto found = suspects(now.get());
  uint64_t bytes = 0;
  for (const auto& [real, entry] : found) {
    const uint64_t size = is_covered(entry) ? entry->state->info.size : 0;
    if (std::cmp_less_equal(size, limits.max_file_bytes)) bytes += size;
  }
  difference.is_too_large = (now && std::cmp_greater(now->files, limits.max_project_files)) ||
                            std::cmp_greater(bytes, limits.max_project_bytes);

  std::vector<std::string> reals;
  std::vector<std::pair<Version, const tree::Entry*>> wanted;
  for (auto& [real, entry] : found) {
    const std::string_view path = os::relative_to(real, root_);
    Version was = known_version(path);
    const bool was_covered = was.form != Form::absent && was.form != Form::unknown;
    if (was_covered || (is_covered(entry) && !difference.is_too_large)) {
      wanted.emplace_back(std::move(was), entry);
      reals.push_back(std::move(real));
    } else if (entry != nullptr) {
      if (!entries_.contains(path))
        difference.updates.emplace_back(path, storage::BaselineEntry{{Form::unknown}});
    } else {
      difference.updates.emplace_back(path, std::nullopt);
      if (was.form == Form::unknown && !os::inspect(real))
        difference.steps.push_back({std::move(real), was, {}});
    }
  }
  auto captured = TRY(capturer.capture_all(reals, should_stop));
  for (size_t i = 0; i < reals.size(); ++i) {
    const auto& [was, entry] = wanted[i];
    const Version& is = captured[i].version;
    if (was != is && was.form != Form::unknown && is.form != Form::unknown)
      difference.steps.push_back({reals[i], was, is});
    auto& update = difference.updates.emplace_back(os::relative_to(reals[i], root_), std::nullopt).second;
    if (entry != nullptr && is.form != Form::absent)
      update = is_covered(entry) ? std::move(captured[i]) : storage::BaselineEntry{{Form::unknown}};
  }
  std::ranges::sort(difference.steps, {}, &storage::Step::path);
  return difference;
}

void Baseline::apply(Updates updates, tree::SharedFolder now) {
  for (auto& [path, entry] : updates) {
    if (entry) {
      entries_.insert_or_assign(std::move(path), std::move(*entry));
    } else {
      entries_.erase(path);
    }
  }
  list_ = std::move(now);
}

void Baseline::put(std::string_view relative_path, storage::BaselineEntry entry) {
  entries_.emplace_hint(entries_.end(), relative_path, std::move(entry));
}

Baseline::Updates Baseline::removal_of_all() const {
  Updates updates;
  for (const auto& [path, entry] : entries_) updates.emplace_back(path, std::nullopt);
  return updates;
}

}  // namespace deskhand
