#include "base/tree/live_list.hpp"

#include "base/os/paths.hpp"

namespace deskhand::tree {
namespace {

constexpr std::chrono::minutes pause_in_watching{5};

bool is_folder(const Entry& entry) {
  return entry.is_listed() && entry.kind == os::Kind::directory;
}

/// A write through another name raises no event here.
bool is_shared(const State* state) {
  return state != nullptr && state->info.has_other_names();
}

/// The rules are built anew for many reasons, few of which bear on a project.
bool hide_the_same(const os::PathRules& a, const os::PathRules& b, const std::string& root) {
  const auto is_same = [](const os::PathRule* x, const os::PathRule* y) {
    return x->path == y->path && x->access == y->access;
  };
  return &a == &b || (a.rule_for(root).access == b.rule_for(root).access &&
                      std::ranges::equal(a.below(root), b.below(root), is_same));
}

void sum_up(Folder& folder) {
  folder.needs_look = !folder.rule_sources.is_empty();
  folder.files = 0;
  folder.folders = 1;
  for (const Entry& entry : folder.entries) {
    if (entry.folder) {
      folder.needs_look = folder.needs_look || entry.folder->needs_look;
      folder.files += entry.folder->files;
      folder.folders += entry.folder->folders;
    } else if (entry.is_listed()) {
      folder.needs_look = folder.needs_look || is_folder(entry) || is_shared(entry.state.get());
      ++folder.files;
    }
  }
}

void gather_watches(const Folder& folder, std::unordered_map<int, std::string>& into) {
  into.emplace(folder.watch, folder.real);
  for (const Entry& entry : folder.entries) {
    if (entry.folder) gather_watches(*entry.folder, into);
  }
}

}  // namespace

Result<SharedFolder> LiveList::refresh(std::shared_ptr<const os::PathRules> paths,
                                       const std::stop_token& stop, size_t most_entries) {
  const std::lock_guard lock(mutex_);
  Redo redo = paths_ && hide_the_same(*paths_, *paths, root_) ? Redo::events : Redo::rules;
  paths_ = std::move(paths);
  stop_ = stop;
  const os::FileId root_id = os::inspect(root_).value_or(os::FileInfo{}).id;
  if (!gather_news() || root_id != root_id_) redo = Redo::everything;
  root_id_ = root_id;
  if (!watcher_ && can_warm()) {
    stop_watching();
    if (auto opened = os::Watcher::open()) watcher_ = std::move(*opened);
  }
  // An exception must not leave a tree that has missed its news.
  const SharedFolder old = std::exchange(top_, nullptr);
  const auto pass = [&](const SharedFolder& from, Redo how) {
    entries_left_ = old ? max_entries : most_entries;
    return visit(root_, from, Sieve::of_project(*paths_), how);
  };
  auto top = pass(old, redo);
  news_.clear();
  // The file's other name may be in the tree, and is not yet known to be shared.
  if (has_new_hard_link_ && top) top = pass(*top, Redo::everything);
  has_new_hard_link_ = false;
  top_ = top.value_or(nullptr);
  if (top_ && watcher_) drop_stray_watches();
  if (!top) {
    watcher_.reset();
    watched_.clear();
  }
  if (watcher_ || (!top && most_entries < max_entries)) watch_again_at_ = Instant();
  is_warm_ = top_ && watcher_;
  return top;
}

SharedFolder LiveList::latest() {
  const std::lock_guard lock(mutex_);
  return top_;
}

/// Returns whether the news is complete.
bool LiveList::gather_news() {
  news_.clear();
  return watcher_ && watcher_->drain([&](const os::Watcher::Event& event) {
    const auto folder = watched_.find(event.watch);
    if (folder == watched_.end()) return;
    auto [found, is_new] = news_.try_emplace(folder->second);
    News& news = found->second;
    news.changes_names = news.changes_names || event.changes_names;
    news.is_about_itself = news.is_about_itself || event.name.empty();
    news.names.emplace(event.name);
    for (std::string_view above = folder->second; is_new && above.size() > root_.size();) {
      above = os::parent_of(above);
      is_new = news_.try_emplace(std::string(above)).second;
    }
  });
}

/// Returns `old` itself if nothing differs.
Result<SharedFolder> LiveList::visit(const std::string& real, const SharedFolder& old, Sieve sieve,
                                     Redo redo) {
  static const News no_news;
  const auto found = news_.find(real);
  const News& news = found == news_.end() ? no_news : found->second;
  if (!old || news.is_about_itself) redo = Redo::everything;
  if (redo < Redo::rules &&
      (news.names.contains(".gitignore") || news.names.contains(".git") || old->rule_sources.changed())) {
    redo = Redo::rules;
  }
  std::shared_ptr<Folder> next;
  const auto changed = [&]() -> Folder& { return *(next ? next : next = std::make_shared<Folder>(*old)); };
  if (redo < Redo::rules) {
    sieve.enter_as(old->sieve);
    if (sieve.has_stale_index()) {
      sieve.renew_index();
      changed().sieve = sieve;
      redo = Redo::tracked_files;
    }
  }
  const auto matches_rule = [](const Entry& entry) { return entry.verdict.matches_rule; };
  const bool is_read_again = redo >= Redo::rules || news.changes_names ||
                             (redo == Redo::tracked_files && std::ranges::any_of(old->entries, matches_rule));
  if (is_read_again) {
    const auto opened = os::open_folder(real);
    if (!opened) return nullptr;
    next = std::make_shared<Folder>(Folder{real, sieve});
    if (redo < Redo::rules) next->rule_sources = old->rule_sources;
    if (old) next->watch = old->watch;
    TRY(read(*next, *opened, redo));
    sieve = next->sieve;
  }
  const std::vector<Entry>& entries = is_read_again ? next->entries : old->entries;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (!entry.is_listed()) {
      // It may be a new name for a file that is listed.
      if (news.changes_names && news.names.contains(entry.name) &&
          os::inspect(os::join(real, entry.name)).value_or(os::FileInfo{}).has_other_names())
        has_new_hard_link_ = true;
      continue;
    }
    const Entry* before = !is_read_again ? &entry : old ? old->find(entry.name) : nullptr;
    const bool is_named = !news.names.empty() && news.names.contains(entry.name);
    const bool is_known = before != nullptr && before->state && before->kind == entry.kind;
    if (!is_known || is_named || redo == Redo::everything || is_shared(before->state.get())) {
      auto state = state_of(os::join(real, entry.name), before, is_named);
      if (state != entry.state) changed().entries[i].state = std::move(state);
    } else if (is_read_again) {
      next->entries[i].state = before->state;
    }
    if (!is_folder(entry)) continue;
    SharedFolder inner = before == nullptr ? nullptr : before->folder;
    Redo inner_redo = is_named ? Redo::everything : redo;
    if (!inner || inner_redo != Redo::events || inner->needs_look || news_.contains(inner->real)) {
      inner =
          TRY(visit(os::join(real, entry.name), inner, sieve.below(entry.verdict.matches_rule), inner_redo));
    }
    if (inner != entry.folder) changed().entries[i].folder = std::move(inner);
  }
  if (!next) return old;
  sum_up(*next);
  return next;
}

/// The watch comes first, so that no change falls between the listing and the events.
Result<> LiveList::read(Folder& folder, const os::Fd& opened, Redo redo) {
  if (redo == Redo::everything && watcher_) {
    if (const auto watch = watcher_->add(opened)) {
      folder.watch = *watch;
      const std::string before = std::exchange(watched_[*watch], folder.real);
      has_moved_watch_ = has_moved_watch_ || (!before.empty() && before != folder.real);
    } else {
      stop_watching();
    }
  }
  auto found = os::list_folder(opened).value_or(std::vector<os::Entry>());
  if (stop_.stop_requested()) return fail(codes::cancelled, "the gateway is stopping");
  if (redo >= Redo::rules) folder.sieve.enter(folder.real, found, &folder.rule_sources);
  folder.sift(std::move(found));
  const auto listed = static_cast<size_t>(std::ranges::count_if(folder.entries, &Entry::is_listed));
  if (listed > entries_left_) return fail(codes::too_large, "it holds too many files");
  entries_left_ -= listed;
  return {};
}

std::shared_ptr<const State> LiveList::state_of(const std::string& real, const Entry* before, bool is_named) {
  const os::FileInfo info = os::inspect(real).value_or(os::FileInfo{});
  const State* old = before == nullptr ? nullptr : before->state.get();
  if (old != nullptr && !is_named && old->stamp != 0 && old->info == info) return before->state;
  has_new_hard_link_ = has_new_hard_link_ || (info.has_other_names() && !is_shared(old) && is_warm_);
  return std::make_shared<State>(info);
}

void LiveList::drop_stray_watches() {
  if (!std::exchange(has_moved_watch_, false) && watched_.size() == top_->folders) return;
  std::unordered_map<int, std::string> in_use;
  gather_watches(*top_, in_use);
  // A folder that is mounted twice has one watch, which can speak for only one place.
  if (in_use.size() != top_->folders) return stop_watching();
  for (const auto& [watch, path] : std::exchange(watched_, std::move(in_use))) {
    if (!watched_.contains(watch)) watcher_->remove(watch);
  }
}

/// The watches are given back, as the owner's editor needs them too.
void LiveList::stop_watching() {
  watcher_.reset();
  watched_.clear();
  watch_again_at_ = Clock::now() + pause_in_watching;
}

}  // namespace deskhand::tree
