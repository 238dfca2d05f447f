#include "base/os/saving.hpp"
#include "tools/git/git.hpp"

namespace deskhand::tools {
namespace {

/// The tools that change a working tree by one git command.
struct Changing {
  EditablePath repo;

  Task<Text<JobFacts>> git(Call& call, std::vector<std::string> arguments,
                           std::vector<std::string> callers_words = {}, std::string input = {}) const {
    for (const std::string& word : callers_words) CO_TRY(check_revision(word));
    co_return co_await run_as_job(call, git_order(repo.real, arguments, std::move(input)),
                                  fmt::format("git {}", fmt::join(arguments, " ")));
  }
};

struct GitCheckout : Changing {
  static constexpr ToolInfo info{
      "git_checkout", Risk::change, Profile::coding,
      "Switch to a branch or revision, or create a branch and switch to it. Never discards changes."};
  std::string name;
  bool create = false;
  std::string start;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.required("name", name).within(1, 1000);
    fields.optional("create", create);
    fields.optional("from", start, "Where a new branch starts; HEAD unless set.").within(0, 1000);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    std::vector<std::string> arguments = {"checkout", "--no-overwrite-ignore", name};
    if (create) arguments.insert(arguments.begin() + 2, "-b");
    if (create && !start.empty()) arguments.push_back(start);
    arguments.emplace_back("--");
    return git(call, arguments, {name, start});
  }
};

struct GitRestore : Changing {
  static constexpr ToolInfo info{
      "git_restore", Risk::execute, Profile::coding,
      "Discard the unstaged changes to a file or directory; or, with staged, only unstage it."};
  std::string file;
  bool staged = false;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.required("file", file, "Relative to repo.").within(1, 4096);
    fields.optional("staged", staged);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    std::vector<std::string> arguments = {"restore", staged ? "--staged" : "--worktree", "--"};
    std::ranges::move(CO_TRY(pathspecs(call, repo.real, {file})), std::back_inserter(arguments));
    co_return co_await git(call, arguments);
  }
};

struct GitStash : Changing {
  static constexpr ToolInfo info{
      "git_stash", Risk::change, Profile::coding,
      "Put the changes to tracked files aside; or, with pop, bring the last ones back."};
  std::string message;
  bool pop = false;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("message", message).within(0, 1000);
    fields.optional("pop", pop);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    std::vector<std::string> arguments = {"stash", pop ? "pop" : "push"};
    if (!pop && !message.empty()) arguments.push_back("--message=" + message);
    return git(call, arguments);
  }
};

enum class ResetMode : bool { mixed, soft };
DESKHAND_ENUM_NAMES(ResetMode, "mixed", "soft");

struct GitReset : Changing {
  static constexpr ToolInfo info{
      "git_reset", Risk::change, Profile::coding,
      "Move the branch to a revision, leaving the files as they are. mixed also unstages everything."};
  ResetMode mode = ResetMode::mixed;
  std::string revision = "HEAD";

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("mode", mode);
    fields.optional("ref", revision).within(1, 1000);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    return git(call, {"reset", fmt::format("--{}", name_of(mode)), revision, "--"}, {revision});
  }
};

struct GitResetHard : Changing {
  static constexpr ToolInfo info{
      "git_reset_hard", Risk::destroy, Profile::full,
      "Move the branch to a revision and discard every uncommitted change to tracked files."};
  std::string revision = "HEAD";

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("ref", revision).within(1, 1000);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    return git(call, {"reset", "--hard", revision, "--"}, {revision});
  }
};

struct GitApplyPatch : Changing {
  static constexpr ToolInfo info{"git_apply_patch", Risk::change, Profile::coding,
                                 "Apply an exact git diff with git apply, binary ones too. For a patch that "
                                 "you wrote, use apply_patch."};
  std::string patch;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.required("patch", patch).within(1, INT32_MAX);
  }

  Result<Review> review(const Call&) const {
    return Review{fmt::format("Apply in {}:\n{}", repo.real, patch)};
  }

  Task<Text<JobFacts>> run(Call& call) const {
    CO_TRY(call.redactor()->check_no_new_marks("", patch));
    co_return co_await git(call, {"apply", "--verbose", "--whitespace=nowarn", "-"}, {},
                           patch.ends_with('\n') ? patch : patch + "\n");
  }
};

struct GitWorktree : Changing {
  static constexpr ToolInfo info{"git_worktree", Risk::change, Profile::full,
                                 "Add a linked worktree at a path, or remove one that has no changes."};
  WritablePath path;
  std::string branch;
  bool remove = false;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.required("path", path);
    fields.optional("branch", branch, "To check out there; created if it is new.").within(0, 1000);
    fields.optional("remove", remove);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    CO_TRY(check_revision(branch));
    if (remove) co_return co_await git(call, {"worktree", "remove", "--", path.real});
    // git could not make it directly in the home folder.
    if (os::parent_of(path.real) == call.context.home.user) CO_TRY(os::make_folders(path.real));
    std::vector<std::string> arguments = {"worktree", "add", "--", path.real};
    if (branch.empty()) co_return co_await git(call, arguments);
    if (co_await git_says(call, repo.real, {"rev-parse", "--verify", "--quiet", branch})) {
      arguments.push_back(branch);
    } else {
      arguments.insert(arguments.begin() + 2, {"-b", branch});
    }
    co_return co_await git(call, arguments);
  }
};

}  // namespace

std::vector<Tool> checkout_tools() {
  return {declare<GitCheckout>(),  declare<GitRestore>(),    declare<GitStash>(),   declare<GitReset>(),
          declare<GitResetHard>(), declare<GitApplyPatch>(), declare<GitWorktree>()};
}

}  // namespace deskhand::tools
