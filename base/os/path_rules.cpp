#include "base/os/path_rules.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <ranges>

#include "base/os/paths.hpp"
#include "base/time.hpp"

namespace deskhand::os {

struct PathRules::Shared {
  std::string home;
  std::vector<PathRule> areas;
  std::vector<PathRule> guards;
  Witnesses witnesses;

  std::mutex mutex;
  std::map<FileId, const PathRule*> linked_files;
  int64_t scanned_ms = 0;

  /// The nearest folder that exists shows any change on the way to `path`.
  void watch(std::string_view path) {
    std::string folder(parent_of(path));
    while (folder != "/" && !inspect(folder)) folder.resize(parent_of(folder).size());
    witnesses.add(folder);
  }

  void add_guard(PathRule guard, bool with_linked_entries) {
    watch(guard.path);
    std::vector<std::string> links;
    guard.path = real_path(guard.path, &links).value_or(guard.path);
    // A link that could be pointed elsewhere would move what the owner's programs read.
    for (std::string& link : links)
      guards.push_back({std::move(link), Access::read_only, guard.why, guard.liftable});
    if (!links.empty()) watch(guard.path);
    guards.push_back(guard);
    if (!with_linked_entries || guard.access == Access::system) return;
    const auto entries = list_folder(guard.path);
    if (!entries.empty()) witnesses.add(guard.path);
    for (const Entry& entry : entries) {
      if (entry.kind != Kind::symlink) continue;
      PathRule linked{join(guard.path, entry.name), guard.access, guard.why, guard.liftable};
      // Dotfile managers link single files. A linked folder or program is a place where people work.
      const auto target = inspect(real_path(linked.path).value_or("/"));
      if (target && target->kind == Kind::file && (target->mode & 0100) == 0)
        add_guard(std::move(linked), false);
    }
  }

  void add_areas(const std::vector<PathRule>& wanted) {
    std::vector<PathRule> resolved = wanted;
    std::vector<std::vector<std::string>> links(wanted.size());
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (is_within(wanted[i].path, home) && wanted[i].path != home) watch(wanted[i].path);
      resolved[i].path = real_path(wanted[i].path, &links[i]).value_or(wanted[i].path);
    }
    // A link that the caller could have made must not widen an area.
    const auto could_be_planted = [&](const std::string& link) {
      const std::string_view folder = parent_of(link);
      return folder != home && folder != "/" && deepest(resolved, folder)->access == Access::writable;
    };
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (std::ranges::any_of(links[i], could_be_planted)) continue;
      areas.push_back(resolved[i]);
      for (std::string& link : links[i])
        guards.push_back({std::move(link), Access::read_only, "a link that a path rule follows"});
    }
  }

  /// Of two rules for the same path, the later.
  static const PathRule* deepest(const std::vector<PathRule>& rules, std::string_view path) {
    const PathRule* found = nullptr;
    for (const PathRule& rule : rules) {
      if (is_within(path, rule.path) && (found == nullptr || rule.path.size() >= found->path.size()))
        found = &rule;
    }
    return found;
  }

  void scan_links(const PathRule& guard) {
    constexpr size_t most_entries = 2000;
    std::deque<std::string> waiting{guard.path};
    for (size_t seen = 0; seen < most_entries && !waiting.empty(); ++seen, waiting.pop_front()) {
      const FileInfo info = inspect(waiting.front()).value_or(FileInfo{});
      if (info.has_other_names()) linked_files.emplace(info.id, &guard);
      if (info.kind != Kind::directory) continue;
      for (const Entry& entry : list_folder(waiting.front()))
        waiting.push_back(join(waiting.front(), entry.name));
    }
  }
};

PathRules::PathRules(const PathPolicy& policy) : shared_(std::make_shared<Shared>()) {
  shared_->home = policy.home;
  shared_->add_areas(policy.areas);
  for (const PathRule& guard : policy.guards) shared_->add_guard(guard, true);
}

PathRules PathRules::with(std::vector<PathRule> grants) const {
  PathRules granted = *this;
  std::ranges::move(grants, std::back_inserter(granted.grants_));
  return granted;
}

PathRules PathRules::capped(std::vector<PathRule> caps) const {
  PathRules narrower = *this;
  narrower.caps_ = std::move(caps);
  return narrower;
}

const PathRule& PathRules::rule_for(std::string_view real) const {
  const auto lifted = [&](const PathRule& rule) -> const PathRule& {
    const PathRule* best = &rule;
    for (const PathRule& grant : grants_) {
      if ((rule.liftable || !grant.liftable) && grant.access > best->access && is_within(real, grant.path) &&
          is_within(grant.path, rule.path)) {
        best = &grant;
      }
    }
    return *best;
  };
  const PathRule* strictest = &lifted(*Shared::deepest(shared_->areas, real));
  for (const PathRule& guard : shared_->guards) {
    if (!is_within(real, guard.path)) continue;
    const PathRule& cap = lifted(guard);
    if (cap.access < strictest->access || (cap.access == strictest->access && strictest->liftable))
      strictest = &cap;
  }
  const PathRule* cap = Shared::deepest(caps_, real);
  return cap != nullptr && cap->access < strictest->access ? *cap : *strictest;
}

std::optional<PathRule> PathRules::guard_of_other_name(const FileInfo& file) const {
  if (!file.has_other_names()) return std::nullopt;
  const std::lock_guard lock(shared_->mutex);
  // Linking a file changes its ctime, so a scan that is clearly newer knows of all its names.
  constexpr int64_t tick_ms = 12;
  if ((file.changed_ns / 1'000'000) + tick_ms >= shared_->scanned_ms) {
    shared_->scanned_ms = epoch_ms();
    shared_->linked_files.clear();
    for (const Access access : {Access::hidden, Access::read_only}) {
      for (const PathRule& guard : shared_->guards) {
        if (guard.access == access) shared_->scan_links(guard);
      }
    }
  }
  const auto found = shared_->linked_files.find(file.id);
  if (found == shared_->linked_files.end()) return std::nullopt;
  return rule_for(found->second->path);
}

std::vector<const PathRule*> PathRules::below(std::string_view folder) const {
  std::vector<const PathRule*> found;
  for (const auto* rules :
       {&std::as_const(shared_->areas), &std::as_const(shared_->guards), &grants_, &caps_}) {
    for (const PathRule& rule : *rules) {
      if (rule.path.size() > folder.size() && is_within(rule.path, folder)) found.push_back(&rule);
    }
  }
  return found;
}

const std::string& PathRules::home() const {
  return shared_->home;
}

const std::vector<PathRule>& PathRules::guards() const {
  return shared_->guards;
}

bool PathRules::is_stale() const {
  return shared_->witnesses.changed();
}

bool PathRules::operator==(const PathRules& other) const {
  const auto is_same = [](const PathRule& a, const PathRule& b) {
    return a.path == b.path && a.access == b.access;
  };
  return shared_ == other.shared_ && std::ranges::equal(grants_, other.grants_, is_same) &&
         std::ranges::equal(caps_, other.caps_, is_same);
}

}  // namespace deskhand::os
