#include "tools/search/walk.hpp"

#include <future>

#include "tools/search/ignores.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t max_files = 2'000'000;
/// A smaller tree is done before a thread has started.
constexpr size_t folders_done_alone = 24;

class Walker {
 public:
  Walker(const Call& call, const std::string& root, const WalkFilter& filter)
      : call_(call), filter_(filter), tree_{root} {
    waiting_.push_back({root, filter.include_ignored ? nullptr : Ignores::above(call, root), true});
  }

  Tree run() {
    work(folders_done_alone);
    if (!waiting_.empty() && !tree_.is_partial) on_all_cores([&] { work(SIZE_MAX); });
    std::ranges::sort(tree_.folders, {}, &Tree::Folder::real);
    return std::move(tree_);
  }

 private:
  struct Visit {
    std::string real;
    Ignores::Chain ignores;
    /// Whether some path rule may lie below it.
    bool has_rules;
    /// It is visited only for the tracked files in it.
    bool is_ignored = false;
  };

  struct Found {
    Tree::Folder folder;
    std::vector<Visit> below;
    std::vector<std::string> dotenv_files;
    size_t ignored = 0;
  };

  void work(size_t most_folders) {
    std::unique_lock lock(mutex_);
    for (; most_folders > 0; --most_folders) {
      more_.wait(lock, [&] { return !waiting_.empty() || active_ == 0 || tree_.is_partial; });
      if (waiting_.empty() || tree_.is_partial) break;
      Visit next = std::move(waiting_.back());
      waiting_.pop_back();
      ++active_;
      lock.unlock();
      Result<Found> found = visit(std::move(next));
      lock.lock();
      --active_;
      if (found) {
        files_ += found->folder.files.size();
        tree_.ignored += found->ignored;
        std::ranges::move(found->dotenv_files, std::back_inserter(tree_.dotenv_files));
        std::ranges::move(found->below, std::back_inserter(waiting_));
        if (!found->folder.files.empty()) tree_.folders.push_back(std::move(found->folder));
      } else {
        ++tree_.unreadable;
      }
      if (!waiting_.empty() && (files_ > max_files || call_.should_stop())) tree_.is_partial = true;
      more_.notify_all();
    }
  }

  Result<Found> visit(Visit folder) const try {
    auto entries = TRY(os::list_folder(TRY(os::open_folder(folder.real))));
    if (!filter_.include_ignored) {
      const auto holds = [&](std::string_view name) {
        return std::ranges::count(entries, name, &os::Entry::name) > 0;
      };
      folder.ignores =
          Ignores::within(call_, std::move(folder.ignores), folder.real, holds(".git"), holds(".gitignore"));
    }
    folder.has_rules = folder.has_rules && !call_.paths().below(folder.real).empty();
    Found found;
    std::string real = os::join(folder.real, "-");
    const size_t name_start = real.size() - 1;
    for (os::Entry& entry : entries) {
      real.replace(name_start, std::string::npos, entry.name);
      if (is_dotenv_name(entry.name)) found.dotenv_files.push_back(real);
      if (!is_wanted(real, entry, folder.has_rules)) continue;
      const bool is_folder = entry.kind == os::Kind::directory;
      const bool is_ignored =
          folder.ignores && (folder.is_ignored || folder.ignores->ignores(real, entry.name, is_folder));
      if (is_ignored && !folder.ignores->is_tracked(call_, real, is_folder)) {
        ++found.ignored;
      } else if (is_folder) {
        found.below.push_back({real, folder.ignores, folder.has_rules, is_ignored});
      } else {
        found.folder.files.push_back(std::move(entry));
      }
    }
    std::ranges::sort(found.folder.files, {}, &os::Entry::name);
    found.folder.real = std::move(folder.real);
    return found;
  } catch (...) {
    return std::unexpected(current_exception_error());  // the other threads would wait for this one for ever
  }

  bool is_wanted(std::string_view real, const os::Entry& entry, bool has_rules) const {
    const std::string_view path = os::relative_to(real, tree_.root);
    if (entry.name == ".git" || entry.kind == os::Kind::other || filter_.exclude.matches(path, entry.name))
      return false;
    if (has_rules && call_.paths().rule_for(real).access < os::Access::read_only) return false;
    if (call_.context.workspace && is_private_in_workspace(entry.name)) return false;
    if (filter_.include.empty()) return true;
    return entry.kind == os::Kind::directory ? filter_.include.could_match_below(path)
                                             : filter_.include.matches(path, entry.name);
  }

  const Call& call_;
  const WalkFilter& filter_;
  std::mutex mutex_;
  std::condition_variable more_;
  std::vector<Visit> waiting_;
  size_t active_ = 0;
  size_t files_ = 0;
  Tree tree_;
};

}  // namespace

std::string Tree::omissions() const {
  std::string lines;
  if (ignored > 0)
    lines += fmt::format(
        "[Ignore rules left out {} files or directories. Pass includeIgnored true to cover them.]\n",
        ignored);
  if (unreadable > 0) lines += fmt::format("[{} files or directories could not be read.]\n", unreadable);
  if (is_partial) lines += "[The tree is too large to cover in one call. Name a directory further down.]\n";
  return lines;
}

Result<Tree> walk(const Call& call, const std::string& root, const WalkFilter& filter) {
  const os::Kind kind = TRY(os::open_handle(root)).info.kind;
  if (kind == os::Kind::directory) return Walker(call, root, filter).run();
  const std::string parent(os::parent_of(root));
  return Tree{parent, {{parent, {{std::string(os::name_in(root)), kind}}}}};
}

void on_all_cores(const std::function<void()>& work) {
  std::vector<std::future<void>> helpers(core_count() - 1);
  for (auto& helper : helpers) helper = std::async(std::launch::async, work);
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace deskhand::tools
