#include <filesystem>

#include "base/text/strings.hpp"
#include "tools/families.hpp"
#include "tools/git/git.hpp"
#include "tools/search/ignores.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/running.hpp"

namespace deskhand::tools {
namespace {

constexpr std::string_view repo_doc = "A directory in the repository.";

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
  const std::string output = CO_TRY(output_of(CO_TRY(co_await run_git(call, git_order(folder, arguments)))));
  // git names files from the top, and takes them from where it runs.
  const std::string top = repository_of(folder).value_or(folder);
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

struct Page {
  std::optional<int64_t> next_offset;
  void describe(json::Fields& fields) { fields.optional("nextOffset", next_offset); }
};

Result<Text<Page>> page_of(const Call& call, const JobHandle& step, int64_t offset,
                           std::string_view if_empty) {
  const os::SpoolHeader state = step.state();
  if (state.written == 0) return Text<Page>{std::string(if_empty)};
  const auto room = static_cast<size_t>(call.settings().security.max_output_bytes) - 256;
  Excerpt part = TRY(excerpt(call, step.output(), state, offset, room));
  if (part.end == state.written) return Text<Page>{std::move(part.text)};
  return Text<Page>{fmt::format("{}\n[{} more bytes. Continue with offset {}.]", part.text,
                                state.written - part.end, part.end),
                    {part.end}};
}

struct GitStatus {
  static constexpr ToolInfo info{
      "git_status", Risk::read, Profile::coding,
      "The branch, and each changed or untracked file with git's two status letters."};
  ReadablePath repo;

  void describe(json::Fields& fields) { fields.required("repo", repo, repo_doc); }
  Task<Status> run(Call& call) const { return status_of(call, repo.real); }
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
    fields.required("repo", repo, repo_doc);
    fields.optional("staged", staged);
    fields.optional("ref", revision, "Such as HEAD or main...HEAD.").within(0, 1000);
    fields.optional("paths", paths).within(0, 1000);
    fields.optional("offset", offset, "Continues a cut diff.").within(0, INT32_MAX);
  }

  Task<Text<Page>> run(Call& call) const {
    CO_TRY(check_revision(revision));
    // Outside a repository git would print its usage.
    if (!repository_of(repo.real))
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

struct GitLog {
  static constexpr ToolInfo info{"git_log", Risk::read, Profile::coding,
                                 "The newest commits, one a line: hash, date, author and subject."};
  ReadablePath repo;
  int64_t count = 20;
  std::string revision = "HEAD";
  int64_t offset = 0;

  void describe(json::Fields& fields) {
    fields.required("repo", repo, repo_doc);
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

struct GitAdd {
  static constexpr ToolInfo info{
      "git_add", Risk::change, Profile::coding,
      "Stage files by their exact names, or everything that is not ignored. Gives the new status."};
  EditablePath repo;
  std::vector<std::string> paths;

  void describe(json::Fields& fields) {
    fields.required("repo", repo, repo_doc);
    fields.optional("paths", paths, "Relative to repo; none means all.").within(0, 100'000);
  }

  Task<Status> run(Call& call) const {
    CO_TRY(co_await stage(call, repo.real, paths));
    co_return co_await status_of(call, repo.real);
  }
};

/// Hooks may run for long, so this is a listed job.
Task<Text<JobFacts>> run_as_job(Call& call, JobOrder order, std::string title) {
  order.title = std::move(title);
  order.program.time_limit_ms = call.settings().security.command_timeout_ms;
  const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(order)));
  CO_TRY(co_await see_through(call, job));
  constexpr int64_t most_bytes = 6000;
  auto reply = CO_TRY(output_overview(call, job, most_bytes));
  if (reply.meta.status > os::JobStatus::succeeded) co_return fail(codes::git, "git failed: {}", reply.text);
  co_return reply;
}

struct GitCommit {
  static constexpr ToolInfo info{"git_commit", Risk::execute, Profile::coding,
                                 "Commit, running the repository's hooks in the sandbox."};
  EditablePath repo;
  std::string message;
  bool add_all = true;

  void describe(json::Fields& fields) {
    fields.required("repo", repo, repo_doc);
    fields.required("message", message).within(1, 1 << 20);
    fields.optional("addAll", add_all, "Stage everything first.");
  }

  Task<Text<JobFacts>> run(Call& call) const {
    if (text::trim(message).empty()) co_return fail(codes::invalid, "\"message\" must not be empty.");
    if (add_all) {
      // Staging a file marks its conflict as resolved, markers and all.
      const std::string unmerged = CO_TRY(output_of(
          CO_TRY(co_await run_git(call, git_order(repo.real, {"diff", "--name-only", "--diff-filter=U"})))));
      if (!unmerged.empty())
        co_return fail(codes::conflict,
                       "These files have merge conflicts. Resolve each and git_add it first:\n{}", unmerged);
      CO_TRY(co_await stage(call, repo.real, {}));
    }
    co_return co_await run_as_job(call, git_order(repo.real, {"commit", "--file=-"}, message), "git commit");
  }
};

struct GitResetHard {
  static constexpr ToolInfo info{
      "git_reset_hard", Risk::destroy, Profile::full,
      "Move the branch to a revision and discard every uncommitted change to tracked files."};
  EditablePath repo;
  std::string revision = "HEAD";

  void describe(json::Fields& fields) {
    fields.required("repo", repo, repo_doc);
    fields.optional("ref", revision).within(1, 1000);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    CO_TRY(check_revision(revision));
    co_return co_await run_as_job(call, git_order(repo.real, {"reset", "--hard", revision, "--"}),
                                  "git reset --hard " + revision);
  }
};

}  // namespace

Family git_family() {
  return {"git",
          2 + core_count(),
          {declare<GitStatus>(), declare<GitDiff>(), declare<GitLog>(), declare<GitAdd>(),
           declare<GitCommit>(), declare<GitResetHard>()}};
}

}  // namespace deskhand::tools
