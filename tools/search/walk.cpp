#include "tools/search/walk.hpp"

#include "base/tree/project.hpp"
#include "base/tree/scan.hpp"

namespace deskhand::tools {
namespace {

/// Picks a tree's files by a filter.
class Picker {
 public:
  Picker(const Call& call, const WalkFilter& filter, Tree& tree) : call_(call), filter_(filter), tree_(tree) {
    for (const std::string& string : filter.holds_one_of) probes_.emplace_back(string);
    if (!std::ranges::all_of(probes_, &tree::Grams::Probe::is_useful)) probes_.clear();
  }

  bool is_wanted(std::string_view real, std::string_view name, os::Kind kind) const {
    const std::string_view path = os::relative_to(real, tree_.root);
    if (filter_.exclude.matches(path, name)) return false;
    if (call_.context.workspace && is_private_in_workspace(name)) return false;
    if (filter_.include.empty()) return true;
    return kind == os::Kind::directory ? filter_.include.could_match_below(path)
                                       : filter_.include.matches(path, name);
  }

  void pick(const tree::Folder& folder) {
    std::string real = os::join(folder.real, "-");
    const size_t name_start = real.size() - 1;
    const auto passes = [&](const tree::Entry& entry) {
      if (entry.verdict.standing == tree::Standing::hidden) return false;
      if (needs_paths_) real.replace(name_start, std::string::npos, entry.name);
      if (!is_wanted(real, entry.name, entry.kind)) return false;
      tree_.ignored += entry.is_listed() ? 0 : 1;
      return entry.is_listed();
    };
    for (const tree::Entry& entry : folder.entries) {
      if (entry.name[0] == '.' && is_dotenv_name(entry.name))
        tree_.dotenv_files.push_back(os::join(folder.real, entry.name));
      if (entry.kind != os::Kind::directory && passes(entry) && may_match(entry))
        tree_.files.push_back({&folder, &entry});
    }
    for (const tree::Entry& entry : folder.entries) {
      if (tree_.files.size() >= filter_.enough) return;
      if (entry.kind != os::Kind::directory) continue;
      real.replace(name_start, std::string::npos, entry.name);
      if (!passes(entry)) continue;
      if (entry.folder) {
        pick(*entry.folder);
      } else if (!tree_.is_partial) {
        ++tree_.unreadable;
      }
    }
  }

 private:
  bool may_match(const tree::Entry& file) const {
    const tree::Grams* grams = probes_.empty() || !file.state ? nullptr : file.state->grams.load();
    return grams == nullptr || std::ranges::any_of(probes_, [&](const tree::Grams::Probe& probe) {
             return grams->may_hold(probe);
           });
  }

  const Call& call_;
  const WalkFilter& filter_;
  Tree& tree_;
  const bool needs_paths_ = filter_.include.needs_paths() || filter_.exclude.needs_paths();
  std::vector<tree::Grams::Probe> probes_;
};

/// Empty where no live list can stand for a scan.
std::string live_project_of(const Call& call, const std::string& root, const WalkFilter& filter) {
  const std::string& home = call.context.home.user;
  if (filter.include_ignored || call.context.workspace || &call.paths() != call.snapshot().paths.get())
    return {};
  // Such a repository's ignore files bear on the folders in it, and no list begins that high.
  const auto repository = tree::repository_of(root);
  if (repository && !tree::can_be_project(*repository, home)) return {};
  return tree::marked_project_of(root, home).value_or(tree::can_be_project(root, home) ? root : "");
}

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

Task<Tree> walk(Call& call, std::string root, WalkFilter filter) {
  const tree::Sieve plain = tree::Sieve::without_ignores(call.paths());
  if (const os::Kind kind = CO_TRY(os::open_handle(root)).info.kind; kind != os::Kind::directory) {
    const std::string parent(os::parent_of(root));
    const auto alone = std::make_shared<tree::Folder>(
        tree::Folder{parent, plain, {{std::string(os::name_in(root)), kind, {tree::Standing::listed}}}});
    co_return Tree{parent, alone, {{alone.get(), alone->entries.data()}}};
  }
  Tree tree{root};
  Picker picker(call, filter, tree);
  const tree::Folder* start = nullptr;
  if (const std::string project = live_project_of(call, root, filter); !project.empty()) {
    tree.top = (co_await call.ask(ListProject{{project}, call.snapshot().paths})).value_or(nullptr);
    start = tree.top ? tree.top->descend(root) : nullptr;
    tree.index_afterwards = {
        nullptr, [post = call.context.post, project, is_grep = !filter.holds_one_of.empty()](void*) {
          post.send(WarmProject{{project}, is_grep});
        }};
  }
  // A search that names an ignored folder covers it.
  if (start == nullptr || start->sieve.is_in_ignored_folder()) {
    const auto is_wanted = [&](std::string_view real, const os::Entry& entry) {
      return picker.is_wanted(real, entry.name, entry.kind) ||
             (entry.kind != os::Kind::directory && is_dotenv_name(entry.name));
    };
    tree::Scan scan = tree::scan(root, filter.include_ignored ? plain : tree::Sieve::at(call.paths(), root),
                                 is_wanted, [&] { return call.should_stop(); });
    tree.top = std::move(scan.top);
    tree.is_partial = scan.is_partial;
    start = tree.top.get();
  }
  if (start == nullptr) {
    ++tree.unreadable;
  } else {
    picker.pick(*start);
  }
  co_return tree;
}

}  // namespace deskhand::tools
