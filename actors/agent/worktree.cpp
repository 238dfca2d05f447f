#include "actors/agent/worktree.hpp"

#include "actors/agent/confinement.hpp"
#include "actors/job/step.hpp"
#include "base/os/entries.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"

namespace deskhand::agent {
namespace {

using storage::Worktree;

constexpr std::string_view preamble = R"sh(set -e
export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null
export GIT_CONFIG_KEY_1=core.fsmonitor GIT_CONFIG_VALUE_1=false
commit() (
  git var GIT_COMMITTER_IDENT >/dev/null 2>&1 || export GIT_AUTHOR_NAME=Deskhand GIT_COMMITTER_NAME=Deskhand \
    GIT_AUTHOR_EMAIL=deskhand@localhost GIT_COMMITTER_EMAIL=deskhand@localhost
  if [ -n "$2" ] && [ "$1" = "$(git rev-parse "$2^{tree}")" ]; then echo "$2"; exit; fi
  git commit-tree ${2:+-p "$2"} "$1"
)
)sh";

/// The owner's index is copied, never written.
constexpr std::string_view add_script = R"sh(
index=$(git rev-parse --git-path index)
[ ! -f "$index" ] || cp -p "$index" "$RUN_FOLDER/../index"
# Exit 1 is for what cannot be added, such as a repository without commits.
tree=$(export GIT_INDEX_FILE="${RUN_FOLDER%/*}/index"
  git ls-files -z -v | sed -zn 's/^h //p' | git update-index -z --no-assume-unchanged --stdin
  git add --all --sparse --ignore-errors -- "$@" >&2 || [ $? = 1 ] && git write-tree)
head=$(git rev-parse --quiet --verify HEAD) || :
base=$(echo "Keep the work that was not committed" | commit "$tree" "$head")
git worktree add --quiet --force --force --no-checkout --detach "$RUN_FOLDER" "$base" >&2
git -C "$RUN_FOLDER" update-ref "refs/heads/$RUN_BRANCH" "$base"
git -C "$RUN_FOLDER" symbolic-ref HEAD "refs/heads/$RUN_BRANCH"
printf '%s\0' "$base" "$head" "$(git -C "$RUN_FOLDER" rev-parse --absolute-git-dir)" "$tree"
git ls-files -z --others --ignored --exclude-standard --directory
)sh";

constexpr std::string_view check_out_script = R"(
git read-tree --reset -u --no-recurse-submodules HEAD
for hidden; do
  git ls-files -z -- "$hidden" | git update-index -z --skip-worktree --stdin
  git ls-files -z -- "$hidden" | xargs -0r rm -f --
done
git ls-files -z --stage | sed -zn 's/^160000[^\t]*\t//p'
)";

constexpr std::string_view commit_script = R"sh(
parent=${1:-$(git rev-parse --verify "refs/heads/$RUN_BRANCH")}
# git would keep nothing of the files in a repository that the agent has made.
inner() { git ls-files -z --others --exclude-standard | sed -zn 's|/$|/.git|p'; }
while [ -n "$(inner | tr -d '\0')" ]; do inner | xargs -0 rm -r --; done
git add --all --sparse >&2
tree=$(git write-tree)
tip=$(commit "$tree" "$parent")
git update-ref "refs/heads/$RUN_BRANCH" "$tip"
printf '%s\0' "$parent" "$tip" "$tree"
git diff-tree -r -z --name-only "$2" "$tip"
)sh";

/// `git branch` refuses to delete a branch that the owner has checked out, which is right.
constexpr std::string_view remove_script = R"(
git worktree remove --force --force "$RUN_FOLDER" >&2 || :
[ "$1" = keep ] || git branch --quiet -D "$RUN_BRANCH" >&2 || :
)";

constexpr std::string_view excluded = ":(top,literal,exclude)";

enum class Where : bool { checkout, worktree };

/// The fields of its output, which end in NULs.
Task<std::vector<std::string>> run_script(Call& call, const Worktree& worktree, Where where,
                                          std::string_view script, std::vector<std::string> arguments,
                                          std::string input = {}) {
  open_own_folder(call, std::string(os::parent_of(worktree.folder)));
  arguments.insert(arguments.begin(), {"/bin/sh", "-c", fmt::format("{}{}", preamble, script), "git"});
  os::Program program{.arguments = std::move(arguments),
                      .environment = {{"RUN_FOLDER", worktree.folder}, {"RUN_BRANCH", worktree.branch}},
                      .folder = where == Where::checkout ? worktree.repository : worktree.folder,
                      .input = std::move(input),
                      .time_limit_ms = call.settings().security.command_timeout_ms};
  // The agent may have rewritten the worktree's `.git`.
  if (where == Where::worktree)
    program.environment.insert({{"GIT_DIR", worktree.git_folder}, {"GIT_WORK_TREE", worktree.folder}});
  const std::string output =
      CO_TRY(output_of(CO_TRY(co_await run_step(call, {std::move(program)}, codes::git))));
  const auto fields = text::split(output, '\0');
  co_return std::vector<std::string>(fields.begin(), fields.end());
}

/// A real folder of links, so that tools can add their caches, and links between a monorepo's packages lead
/// into the worktree.
Result<> link_entries(const std::string& from, const std::string& to, bool is_top) {
  for (const os::Entry& entry : os::list_folder(from)) {
    const std::string original = os::join(from, entry.name);
    const std::string path = os::join(to, entry.name);
    const std::string_view name = entry.name;
    if (name.starts_with(".git") || name == ".cache" || name == ".tmp" || name.starts_with(".vite")) continue;
    if (is_top && entry.kind == os::Kind::directory && (name == ".bin" || name.starts_with('@'))) {
      TRY(link_entries(original, path, false));
    } else {
      TRY(os::put_link(path, entry.kind == os::Kind::symlink ? os::link_target(original) : original));
    }
  }
  return is_top ? os::put_file(os::join(to, ".gitignore"), "*\n", os::private_file) : Result<>();
}

Result<> share(const Call& call, const Worktree& worktree, std::string_view path) {
  const std::string from = os::join(worktree.repository, path);
  const std::string to = os::join(worktree.folder, path);
  // A caller can change what git prints.
  if (os::real_path(to) != to || !os::is_within(to, worktree.folder) || os::real_path(from) != from ||
      call.paths().rule_for(from).access < os::Access::read_only || !os::list_folder(to).empty()) {
    return {};
  }
  return link_entries(from, to, true);
}

Result<> remove_files(const Worktree& worktree) {
  const std::string holder(os::parent_of(worktree.folder));
  return os::inspect(holder) ? os::remove_entry(holder, true) : Result<>();
}

/// git's own worktree commands trip over each other.
std::string turn_key(const Worktree& worktree) {
  return "worktrees of " + worktree.repository;
}

}  // namespace

Task<> make_worktree(Call& call, Worktree& worktree, std::string folder) {
  CO_TRY(remove_files(worktree));
  CO_TRY(os::make_folders(worktree.folder));
  auto turn = CO_TRY(co_await call.take_turn(turn_key(worktree)));
  const auto added =
      CO_TRY(co_await run_script(call, worktree, Where::checkout, add_script, worktree.pathspecs));
  turn.reset();
  Worktree made = worktree;
  made.base = made.parent = made.tip = added.at(0);
  made.has_owners_work = added.at(1) != made.base;
  made.git_folder = added.at(2);
  made.tree = added.at(3);
  std::vector<std::string> hidden;
  for (const std::string& spec : worktree.pathspecs) {
    if (spec.starts_with(excluded)) hidden.push_back(":(top,literal)" + spec.substr(excluded.size()));
  }
  for (const std::string& submodule :
       CO_TRY(co_await run_script(call, made, Where::worktree, check_out_script, hidden)))
    CO_TRY(share(call, made, submodule));
  for (std::string_view ignored : std::span(added).subspan(4)) {
    if (!ignored.ends_with('/')) continue;
    ignored.remove_suffix(1);
    if (os::is_within(folder, os::join(made.repository, ignored)))
      co_return fail(codes::invalid,
                     "git ignores {}, so no work in it could be kept. Set cwd to another folder.", folder);
    if (std::ranges::count(call.settings().autopilot.shared_folders, os::name_in(ignored)) > 0)
      CO_TRY(share(call, made, ignored));
  }
  worktree = std::move(made);
  co_return {};
}

Task<std::vector<std::string>> commit_work(Call& call, Worktree& worktree, std::string message) {
  auto fields = CO_TRY(co_await run_script(call, worktree, Where::worktree, commit_script,
                                           {worktree.parent, worktree.base}, std::move(message)));
  worktree.parent = fields.at(0);
  worktree.tip = fields.at(1);
  worktree.tree = fields.at(2);
  fields.erase(fields.begin(), fields.begin() + 3);
  co_return fields;
}

Task<> drop_uncommitted(Call& call, const Worktree& worktree) {
  CO_TRY(co_await run_script(call, worktree, Where::worktree,
                             "git clean -ffdq; git read-tree --reset -u --no-recurse-submodules HEAD", {}));
  co_return {};
}

Task<> remove_worktree(Call& call, Worktree& worktree, bool keeps_branch) {
  if (os::inspect(worktree.repository)) {
    // Without its files git forgets the worktree, whatever the agent has done to them.
    if (os::inspect(worktree.folder)) CO_TRY(os::remove_entry(worktree.folder, true));
    const auto turn = CO_TRY(co_await call.take_turn(turn_key(worktree)));
    CO_TRY(co_await run_script(call, worktree, Where::checkout, remove_script,
                               {keeps_branch ? "keep" : "delete"}));
  }
  worktree.git_folder.clear();
  co_return remove_files(worktree);
}

std::string path_in_run(const storage::RunRecord& run, const std::string& real) {
  if (!run.worktree) return real;
  const std::string_view inner = os::relative_to(real, run.worktree->repository);
  return inner.empty() ? run.worktree->folder : os::join(run.worktree->folder, inner);
}

}  // namespace deskhand::agent
