#include <filesystem>

#include "base/text/strings.hpp"
#include "base/tree/project.hpp"
#include "tools/families.hpp"
#include "tools/git/git.hpp"

namespace deskhand::tools {
namespace {

struct Status {
  struct File {
    std::string path;
    /// git's letters: M, A, D, R, U, ? or a space.
    std::string index;
    std::string worktree;
    std::optional<std::string> from;
    void describe(json::Fields& fields) {
      fields.required("path", path);
      fields.required("index", index);
      fields.required("worktree", worktree);
      fields.optional("from", from);
    }
  };

  std::string branch;
  std::optional<std::string> upstream;
  std::vector<File> files;

  void describe(json::Fields& fields) {
    fields.required("branch", branch);
    fields.optional("upstream", upstream);
    fields.required("files", files);
  }

  void read_header(std::string_view header) {
    for (const std::string_view start : {"## ", "No commits yet on "}) {
      if (header.starts_with(start)) header.remove_prefix(start.size());
    }
    const size_t dots = header.find("...");
    branch = header.substr(0, dots);
    if (dots != std::string_view::npos) upstream = header.substr(dots + 3);
  }
};

Task<Status> status_of(Call& call, std::string folder) {
  std::vector<std::string> arguments = {"status", "--porcelain",           "--branch",
                                        "-z",     "--untracked-files=all", "--"};
  std::ranges::move(CO_TRY(pathspecs(call, folder, {})), std::back_inserter(arguments));
  const std::string output = CO_TRY(co_await git_says(call, folder, arguments));
  // git names files from the top, and takes them from where it runs.
  const std::string top = tree::repository_of(folder).value_or(folder);
  const auto from_folder = [&](std::string_view path) {
    return top == folder ? std::string(path)
                         : std::filesystem::path(os::join(top, path)).lexically_relative(folder).string();
  };
  Status status;
  std::string_view rest = output;
  status.read_header(text::take_until(rest, '\0'));
  int64_t room = call.settings().security.max_output_bytes - 1024;
  size_t left_out = 0;
  while (rest.size() > 3) {
    const std::string_view entry = text::take_until(rest, '\0');
    Status::File file{from_folder(entry.substr(3)), {entry[0]}, {entry[1]}};
    if (entry.substr(0, 2).find_first_of("RC") != std::string_view::npos)
      file.from = from_folder(text::take_until(rest, '\0'));
    room -= std::ssize(file.path) + std::ssize(file.from.value_or("")) + 48;
    if (room < 0) {
      ++left_out;
    } else {
      status.files.push_back(std::move(file));
    }
  }
  if (left_out > 0)
    call.notes.push_back(
        fmt::format("{} more files are left out. Use git status in bash, on one directory.", left_out));
  co_return status;
}

Task<> stage(Call& call, std::string folder, std::vector<std::string> names) {
  std::string input;
  for (const std::string& spec : CO_TRY(pathspecs(call, folder, names))) input.append(spec).push_back('\0');
  CO_TRY(co_await run_git(call,
                          git_order(folder, {"add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"},
                                    std::move(input))));
  co_return {};
}

struct GitStatus {
  static constexpr ToolInfo info{
      "git_status", Risk::read, Profile::coding,
      "The branch, and each changed or untracked file with git's two status letters."};
  ReadablePath repo;

  void describe(json::Fields& fields) { fields.required("repo", repo); }
  Task<Status> run(Call& call) const { return status_of(call, repo.real); }
};

struct GitIsDirty {
  static constexpr ToolInfo info{"git_is_dirty", Risk::read, Profile::coding,
                                 "Whether anything is changed, staged or untracked."};
  ReadablePath repo;

  struct Answer {
    bool dirty = false;
    void describe(json::Fields& fields) { fields.required("dirty", dirty); }
  };

  void describe(json::Fields& fields) { fields.required("repo", repo); }

  Task<Answer> run(Call& call) const {
    const Status status = CO_TRY(co_await status_of(call, repo.real));
    call.notes.clear();
    co_return Answer{!status.files.empty()};
  }
};

struct GitDiff {
  static constexpr ToolInfo info{
      "git_diff", Risk::read, Profile::coding,
      "The unstaged changes as a diff; or the staged ones, or those since a revision."};
  ReadablePath repo;
  bool staged = false;
  std::string revision;
  std::vector<std::string> paths;
  int64_t offset = 0;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("staged", staged);
    fields.optional("ref", revision, "Such as HEAD or main...HEAD.").within(0, 1000);
    fields.optional("paths", paths).within(0, 1000);
    fields.optional("offset", offset, "Continues a cut diff.").within(0, INT32_MAX);
  }

  Task<Text<Page>> run(Call& call) const {
    CO_TRY(check_revision(revision));
    // Outside a repository git would print its usage.
    if (!tree::repository_of(repo.real))
      co_return fail(codes::git, "{} is not a git repository, nor in one.", repo.real);
    std::vector<std::string> arguments = {"diff",          "--no-color",      "--no-ext-diff",
                                          "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"};
    if (staged) arguments.emplace_back("--cached");
    if (!revision.empty()) arguments.push_back(revision);
    arguments.emplace_back("--");
    std::ranges::move(CO_TRY(pathspecs(call, repo.real, paths)), std::back_inserter(arguments));
    const JobHandle step = CO_TRY(co_await run_git(call, git_order(repo.real, arguments)));
    co_return page_of(
        call, step, offset,
        staged || !revision.empty()
            ? "[No changes.]"
            : "[No unstaged changes. Untracked files never show here; for staged changes pass staged true.]");
  }
};

struct GitAdd {
  static constexpr ToolInfo info{
      "git_add", Risk::change, Profile::coding,
      "Stage files by their exact names, or everything that is not ignored. Gives the new status."};
  EditablePath repo;
  std::vector<std::string> paths;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("paths", paths, "Relative to repo; none means all.").within(0, 100'000);
  }

  Task<Status> run(Call& call) const {
    CO_TRY(co_await stage(call, repo.real, paths));
    co_return co_await status_of(call, repo.real);
  }
};

struct GitCommit {
  static constexpr ToolInfo info{"git_commit", Risk::execute, Profile::coding,
                                 "Commit, running the repository's hooks in the sandbox."};
  EditablePath repo;
  std::string message;
  bool add_all = true;

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.required("message", message).within(1, 1 << 20);
    fields.optional("addAll", add_all, "Stage everything first.");
  }

  Task<Text<JobFacts>> run(Call& call) const {
    if (text::trim(message).empty()) co_return fail(codes::invalid, "\"message\" must not be empty.");
    if (add_all) {
      // Staging a file marks its conflict as resolved, markers and all.
      const std::string unmerged =
          CO_TRY(co_await git_says(call, repo.real, {"diff", "--name-only", "--diff-filter=U"}));
      if (!unmerged.empty())
        co_return fail(codes::conflict,
                       "These files have merge conflicts. Resolve each and git_add it first:\n{}", unmerged);
      CO_TRY(co_await stage(call, repo.real, {}));
    }
    co_return co_await run_as_job(call, git_order(repo.real, {"commit", "--file=-"}, message), "git commit");
  }
};

}  // namespace

Family git_family() {
  Family family{"git",
                2 + core_count(),
                {declare<GitStatus>(), declare<GitIsDirty>(), declare<GitDiff>(), declare<GitAdd>(),
                 declare<GitCommit>()},
                {},
                Reach::by_path_rules};
  for (const auto& more : {history_tools(), checkout_tools(), remote_tools()})
    std::ranges::copy(more, std::back_inserter(family.tools));
  return family;
}

}  // namespace deskhand::tools
