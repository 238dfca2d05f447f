#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "tools/git/git.hpp"

// A repository's hooks, config and helpers are the caller's to write. So what needs a login runs in an empty
// repository of its own, with only the owner's global config and the system's programs. It borrows the
// objects folder by folder, since a planted objects/info/alternates would have git quote any file.
namespace deskhand::tools {
namespace {

constexpr std::string_view system_path = "/usr/local/bin:/usr/bin:/bin";

/// Takes the objects folder, their format, the shallow commits, then git's arguments. Its input sets refs up,
/// and its output is the refs afterwards, both as for update-ref.
constexpr std::string_view private_repository = R"sh(set -e
folder=$(mktemp -d /dev/shm/git.XXXXXX)
cd "$folder"
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' TERM
git init --quiet --bare --template= --object-format="$2" .
rmdir objects/pack
for part in "$1"/pack "$1"/[0-9a-f][0-9a-f]; do [ ! -d "$part" ] || ln -s "$part" objects/; done
[ -z "$3" ] || echo "$3" > shallow
shift 3
plain() {
  git --git-dir=. -c core.hooksPath=/dev/null -c core.multiPackIndex=false -c fetch.unpackLimit=1 \
    -c gc.auto=0 -c maintenance.auto=false -c fetch.writeCommitGraph=false "$@"
}
plain update-ref --stdin
plain "$@" >&2
plain for-each-ref --format='update %(refname) %(objectname)'
)sh";

struct Remote {
  std::string folder;
  std::string name;
  std::string url;
  /// Empty for a path on this computer, which needs no login.
  std::string host;
  std::string path;

  static Task<Remote> of(Call& call, std::string folder, std::string name, bool for_push) {
    static const RE2 name_form(R"(\w[\w./-]*)");
    static const RE2 over_network(
        R"((?:(?:https?|ssh|git)://(?:[^/@\s]+@)?(\w[\w.-]*)(?::\d+)?/|(?:\w[\w.-]*@)?(\w[\w.-]*):)([\w~.%+@][\w~.%+@/-]*|/[\w~.%+@][\w~.%+@/-]*))");
    if (!RE2::FullMatch(name, name_form))
      co_return fail(codes::invalid, "{} is not the name of a remote.", json::quote(name));
    Remote remote{folder, name,
                  CO_TRY(co_await git_says(
                      call, folder, {"remote", "get-url", for_push ? "--push" : "--no-push", "--", name}))};
    std::string short_host;
    const bool is_local =
        remote.url.starts_with('/') || remote.url.starts_with('.') || remote.url.starts_with("file:///");
    if (!is_local && !RE2::FullMatch(remote.url, over_network, &remote.host, &short_host, &remote.path)) {
      co_return fail(codes::invalid, "The remote's URL, {}, is no http, https, ssh or git URL and no path.",
                     json::quote(remote.shown()));
    }
    remote.host += short_host;
    const auto& security = call.settings().security;
    std::string port =
        remote.url.starts_with("https:") ? "443" : (remote.url.starts_with("http:") ? "80" : "22");
    RE2::PartialMatch(remote.url, R"(^\w+://[^/]*:(\d+)/)", &port);
    const auto covers = [&](const std::string& pattern) {
      return net::host_matches(pattern, text::ascii_lower(remote.host), port);
    };
    if (security.mode == Mode::strict && !is_local && std::ranges::none_of(security.allowed_hosts, covers) &&
        std::ranges::none_of(call.grants, [&](const Grant& grant) {
          return grant.kind == Grant::Kind::host && covers(grant.subject);
        })) {
      co_return fail("HOST_DENIED",
                     "{} is not in security.allowedHosts. To ask the owner: approval_request with that host.",
                     remote.host);
    }
    co_return remote;
  }

  /// Without a login, which could also make it look like another host's.
  std::string shown() const {
    std::string bare = url;
    RE2::Replace(&bare, "://[^/]*@", "://");
    return bare;
  }

  std::string tracking(std::string_view branch) const {
    return fmt::format("refs/remotes/{}/{}", name, branch);
  }

  static JobOrder with_logins(std::vector<std::string> arguments, std::string input) {
    JobOrder order{{.arguments = std::move(arguments),
                    .environment = {{"PATH", std::string(system_path)},
                                    {"GIT_ALLOW_PROTOCOL", "https:http:ssh:git"},
                                    {"GH_PROMPT_DISABLED", "1"},
                                    {"GH_NO_UPDATE_NOTIFIER", "1"}},
                    .folder = "/",
                    .input = std::move(input)}};
    order.confinement.logins = {"~/.git-credentials", "~/.config/git/credentials", "~/.netrc",
                                "~/.config/gh"};
    return order;
  }

  /// Runs git with the owner's logins, and returns its words and the refs that it leaves.
  Task<std::pair<std::string, std::string>> exchange(Call& call, std::vector<std::string> arguments,
                                                     std::string refs) const {
    const std::string facts =
        CO_TRY(co_await git_says(call, folder,
                                 {"rev-parse", "--show-object-format", "--path-format=absolute", "--git-path",
                                  "objects", "--git-path", "shallow"}));
    const auto lines = text::split(facts, '\n');
    if (lines.size() != 3) co_return fail(codes::git, "The repository's path holds a line break.");
    const std::string shallow =
        os::inspect(std::string(lines[2]))
            ? CO_TRY(co_await git_says(call, folder, {"rev-list", "--max-parents=0", "--all"}))
            : "";
    arguments.insert(arguments.begin(), {"sh", "-c", std::string(private_repository), "git",
                                         std::string(lines[1]), std::string(lines[0]), shallow});
    JobOrder order = with_logins(std::move(arguments), std::move(refs));
    if (!url.starts_with("http")) {
      order.confinement.logins = {"~/.ssh"};
      if (const std::string agent = os::variable("SSH_AUTH_SOCK"); agent.starts_with('/'))
        order.confinement.logins.push_back(order.program.environment["SSH_AUTH_SOCK"] = agent);
    }
    const JobHandle step = CO_TRY(co_await run_git(call, std::move(order)));
    constexpr size_t most_bytes = 8000;
    std::string words = CO_TRY(excerpt(call, step.errors(), step.errors().header(), 0, most_bytes)).text;
    // The logins are read-only here, and git's wish to store one again does no harm.
    RE2::GlobalReplace(&words, "fatal: unable to get credential storage lock.*\n", "");
    co_return std::pair(words, CO_TRY(output_of(step)));
  }
};

Task<std::string> branch_named(Call& call, std::string folder, std::string name) {
  if (name.empty()) name = CO_TRY(co_await git_says(call, folder, {"branch", "--show-current"}));
  CO_TRY(check_revision(name));
  if (name.empty() || !co_await git_says(call, folder, {"check-ref-format", "refs/heads/" + name})) {
    co_return fail(codes::invalid, "{} is not a branch. Check one out, or name it.", json::quote(name));
  }
  co_return name;
}

/// The caller can write tracking refs, so the list says what it rests on.
Task<std::string> commits_beyond(Call& call, std::string folder, std::string commit, std::string known) {
  const std::string list =
      CO_TRY(co_await git_says(call, folder,
                               {"--no-replace-objects", "log", "--no-show-signature", "--format=%h %s",
                                "-100", "--ignore-missing", commit, "--not", known, "--"}));
  co_return fmt::format("The newest commits beyond what was last fetched:\n{}",
                        list.empty() ? "(none)" : list);
}

Result<> check_as_approved(const Call& call, const std::string& summary) {
  if (call.approved_summary.empty() || call.approved_summary == summary) return {};
  return fail(
      codes::conflict,
      "The remote or the commits have changed since the owner saw them. Nothing was sent; repeat the call.");
}

struct GitFetch {
  static constexpr ToolInfo info{
      "git_fetch", Risk::execute, Profile::coding,
      "Fetch a remote's branches and tags with the owner's login, which git in bash does not have."};
  EditablePath repo;
  std::string name = "origin";

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("remote", name).within(1, 200);
  }

  static std::string summary_of(const Remote& remote) {
    return fmt::format("Fetch {} into {}", remote.shown(), remote.folder);
  }

  Task<Review> review(Call& call) const {
    co_return Review{summary_of(CO_TRY(co_await Remote::of(call, repo.real, name, false)))};
  }

  Task<Text<>> run(Call& call) const {
    const Remote remote = CO_TRY(co_await Remote::of(call, repo.real, name, false));
    CO_TRY(check_as_approved(call, summary_of(remote)));
    if (remote.host.empty())
      co_return Text<>{
          CO_TRY(co_await run_as_job(call, git_order(repo.real, {"fetch", "--", name}), "git fetch")).text};
    const std::string known = CO_TRY(co_await git_says(
        call, repo.real,
        {"for-each-ref", "--format=%(if)%(symref)%(then)%(else)update %(refname) %(objectname)%(end)",
         remote.tracking(""), "refs/tags"}));
    const auto lines = text::split(known, '\n');
    const std::set<std::string_view> before(lines.begin(), lines.end());
    std::string refs;
    for (const std::string_view line : before) refs += line.empty() ? "" : fmt::format("{}\n", line);
    const auto [words, after] = CO_TRY(co_await remote.exchange(
        call, {"fetch", "--no-recurse-submodules", "--", remote.url, "+refs/heads/*:" + remote.tracking("*")},
        refs));
    std::string updates;
    for (const std::string_view line : text::split(after, '\n'))
      updates += before.contains(line) ? "" : fmt::format("{}\n", line);
    CO_TRY(co_await git_says(call, repo.real, {"update-ref", "-m", "fetch", "--stdin"}, updates));
    co_return Text<>{words.empty() ? "[Already up to date.]" : words};
  }
};

struct GitPush {
  static constexpr ToolInfo info{"git_push", Risk::destroy, Profile::coding,
                                 "Push a branch with the owner's login, never by force."};
  EditablePath repo;
  std::string name = "origin";
  std::string branch;

  struct Plan {
    Remote remote;
    std::string branch;
    std::string commit;
    std::string summary;
  };

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.optional("remote", name).within(1, 200);
    fields.optional("branch", branch, "The current one unless set.").within(0, 1000);
  }

  Task<Plan> plan(Call& call) const {
    Plan made{CO_TRY(co_await Remote::of(call, repo.real, name, true)),
              CO_TRY(co_await branch_named(call, repo.real, branch))};
    made.commit = CO_TRY(co_await git_says(
        call, repo.real, {"rev-parse", "--verify", fmt::format("refs/heads/{}^{{commit}}", made.branch)}));
    made.summary = fmt::format(
        "Push {} of {}\nto the branch {} at {}\n{}", made.commit, repo.real, made.branch, made.remote.shown(),
        CO_TRY(co_await commits_beyond(call, repo.real, made.commit, "--remotes=" + name)));
    co_return made;
  }

  Task<Review> review(Call& call) const { co_return Review{CO_TRY(co_await plan(call)).summary}; }

  Task<Text<>> run(Call& call) const {
    const Plan made = CO_TRY(co_await plan(call));
    CO_TRY(check_as_approved(call, made.summary));
    const std::vector<std::string> push = {"push",
                                           "--no-verify",
                                           "--no-recurse-submodules",
                                           "--no-follow-tags",
                                           "--",
                                           made.remote.url,
                                           fmt::format("{}:refs/heads/{}", made.commit, made.branch)};
    Text<> reply;
    if (made.remote.host.empty()) {
      const JobHandle step = CO_TRY(co_await run_git(call, git_order(repo.real, push)));
      reply.text = CO_TRY(excerpt(call, step.errors(), step.errors().header(), 0, Redactor::margin)).text;
    } else {
      reply.text = CO_TRY(co_await made.remote.exchange(call, push, "")).first;
    }
    CO_TRY(co_await git_says(call, repo.real,
                             {"update-ref", "-m", "push", made.remote.tracking(made.branch), made.commit}));
    co_return reply;
  }
};

struct GitPullRequest {
  static constexpr ToolInfo info{
      "git_pull_request", Risk::destroy, Profile::coding,
      "Open a GitHub pull request for the current branch with the owner's gh login. Push the branch first."};
  ReadablePath repo;
  std::string title;
  std::string body;
  std::string base;
  std::string name = "origin";

  void describe(json::Fields& fields) {
    fields.required("repo", repo);
    fields.required("title", title).within(1, 1000);
    fields.optional("body", body).within(0, 1 << 16);
    fields.optional("base", base, "The remote's default branch unless set.").within(0, 1000);
    fields.optional("remote", name).within(1, 200);
  }

  Task<std::pair<JobOrder, std::string>> plan(Call& call) const {
    const Remote remote = CO_TRY(co_await Remote::of(call, repo.real, name, false));
    if (remote.host.empty())
      co_return fail(codes::invalid, "The remote {} is a path on this computer, which has no pull requests.",
                     remote.url);
    const std::string head = CO_TRY(co_await branch_named(call, repo.real, ""));
    const std::string_view path =
        std::string_view(remote.path).substr(0, remote.path.size() - (remote.path.ends_with(".git") ? 4 : 0));
    std::vector<std::string> arguments = {"gh",
                                          "pr",
                                          "create",
                                          fmt::format("--repo={}/{}", remote.host, path),
                                          "--head=" + head,
                                          "--title=" + title,
                                          "--body-file=-"};
    if (!base.empty()) arguments.push_back("--base=" + base);
    JobOrder order = Remote::with_logins(std::move(arguments), body);
    order.confinement.logins = {"~/.config/gh"};
    co_return std::pair(
        std::move(order),
        fmt::format("Open a pull request at {} from {} into {}\n{}\nTitle: {}\n{}", remote.shown(), head,
                    base.empty() ? "the default branch" : base,
                    CO_TRY(co_await commits_beyond(call, repo.real, "HEAD",
                                                   remote.tracking(base.empty() ? "HEAD" : base))),
                    title, body));
  }

  Task<Review> review(Call& call) const { co_return Review{CO_TRY(co_await plan(call)).second}; }

  Task<Text<>> run(Call& call) const {
    auto [order, summary] = CO_TRY(co_await plan(call));
    CO_TRY(check_as_approved(call, summary));
    co_return Text<>{CO_TRY(output_of(CO_TRY(co_await run_git(call, std::move(order)))))};
  }
};

}  // namespace

std::vector<Tool> remote_tools() {
  return {declare<GitFetch>(), declare<GitPush>(), declare<GitPullRequest>()};
}

}  // namespace deskhand::tools
