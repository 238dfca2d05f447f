#include "base/text/strings.hpp"
#include "tools/git/git.hpp"

namespace deskhand::tools {
namespace {

struct GitLog {
  static constexpr ToolInfo info{"git_log", Risk::read, Profile::coding,
                                 "The newest commits, one a line: hash, date, author and subject."};
  ReadablePath repo;
  int64_t count = 20;
  std::string revision = "HEAD";
  int64_t offset = 0;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("n", count).within(1, 200);
    fields.optional("ref", revision).within(1, 1000);
    fields.optional("offset", offset, "Continues a cut list.").within(0, INT32_MAX);
  }

  Task<Text<Page>> run(Call& call) const {
    CO_TRY(check_revision(revision));
    std::vector<std::string> arguments = {
        "log", "--no-show-signature", "--format=%h %as %an: %s", fmt::format("-{}", count), revision, "--"};
    if (revision == "HEAD")
      arguments.insert(arguments.begin() + 1, "--ignore-missing");  // before the first commit
    const JobHandle step = CO_TRY(co_await run_git(call, git_order(repo.real, arguments)));
    co_return page_of(call, step, offset, "[No commits.]");
  }
};

struct GitShow {
  static constexpr ToolInfo info{"git_show", Risk::read, Profile::coding,
                                 "A commit with its diff, or one file as it was in that commit."};
  ReadablePath repo;
  std::string revision = "HEAD";
  std::string file;
  int64_t offset = 0;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("ref", revision).within(1, 1000);
    fields.optional("file", file, "Relative to repo.");
    fields.optional("offset", offset, "Continues a cut reply.").within(0, INT32_MAX);
  }

  Task<Text<Page>> run(Call& call) const {
    CO_TRY(check_revision(revision));
    CO_TRY(pathspecs(call, repo.real, file.empty() ? std::vector<std::string>() : std::vector{file}));
    const std::string object =
        file.empty() ? revision
                     : fmt::format("{}:./{}", revision,
                                   os::is_within(file, repo.real) ? os::relative_to(file, repo.real) : file);
    const JobHandle step = CO_TRY(
        co_await run_git(call, git_order(repo.real, {"show", "--no-color", "--no-ext-diff", "--no-textconv",
                                                     "--no-show-signature", object, "--"})));
    co_return page_of(call, step, offset, "[The file is empty.]");
  }
};

struct GitBlame {
  static constexpr ToolInfo info{"git_blame", Risk::read, Profile::full,
                                 "The commit, author and date of each line of a file."};
  ReadablePath repo;
  std::string file;
  int64_t start_line = 1;
  std::optional<int64_t> end_line;
  int64_t offset = 0;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.required("file", file, "Relative to repo.").within(1, 4096);
    fields.optional("startLine", start_line).within(1, INT32_MAX);
    fields.optional("endLine", end_line).within(1, INT32_MAX);
    fields.optional("offset", offset, "Continues a cut reply.").within(0, INT32_MAX);
  }

  Task<Text<Page>> run(Call& call) const {
    CO_TRY(pathspecs(call, repo.real, {file}));
    const std::string range = fmt::format("-L{},{}", start_line, end_line ? std::to_string(*end_line) : "");
    const JobHandle step = CO_TRY(co_await run_git(
        call, git_order(repo.real, {"blame", "--no-textconv", "--date=short", range, "--", file})));
    co_return page_of(call, step, offset, "[The file is empty.]");
  }
};

struct GitBranch {
  static constexpr ToolInfo info{"git_branch", Risk::read, Profile::coding,
                                 "The current branch, the newest branches, the stashes and the worktrees."};
  ReadablePath repo;

  struct Listing {
    std::string current;
    std::vector<std::string> branches;
    std::vector<std::string> stashes;
    std::vector<std::string> worktrees;
    void describe(json::Fields& fields) {
      fields.required("current", current);
      fields.required("branches", branches);
      fields.required("stashes", stashes);
      fields.required("worktrees", worktrees);
    }
  };

  void describe(json::Fields& fields) { fields.required("repo", repo); }

  /// The lines that start with `start`, without it.
  Task<std::vector<std::string>> lines(Call& call, std::vector<std::string> arguments,
                                       std::string_view start = {}) const {
    constexpr size_t most = 300;
    const std::string output = CO_TRY(co_await git_says(call, repo.real, std::move(arguments)));
    std::vector<std::string> found;
    for (const std::string_view line : text::split(output, '\n')) {
      if (line.starts_with(start)) found.emplace_back(line.substr(start.size()));
    }
    if (found.size() > most) call.notes = {fmt::format("Each list is cut at {}.", most)};
    found.resize(std::min(found.size(), most));
    co_return found;
  }

  Task<Listing> run(Call& call) const {
    Listing listing{CO_TRY(co_await git_says(call, repo.real, {"branch", "--show-current"}))};
    listing.branches =
        CO_TRY(co_await lines(call, {"for-each-ref", "--sort=-committerdate", "--format=%(refname:short)",
                                     "refs/heads", "refs/remotes"}));
    listing.stashes = CO_TRY(co_await lines(call, {"stash", "list"}));
    listing.worktrees = CO_TRY(co_await lines(call, {"worktree", "list", "--porcelain"}, "worktree "));
    co_return listing;
  }
};

}  // namespace

std::vector<Tool> history_tools() {
  return {declare<GitLog>(), declare<GitShow>(), declare<GitBlame>(), declare<GitBranch>()};
}

}  // namespace deskhand::tools
