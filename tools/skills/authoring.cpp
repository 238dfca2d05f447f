#include "tools/skills/authoring.hpp"

#include "actors/road/fetch.hpp"
#include "base/os/entries.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/git/git.hpp"
#include "tools/skills/scaffold.hpp"
#include "tools/skills/shelf.hpp"

namespace deskhand::tools::skills {
namespace {

using Files = std::map<std::string, std::string>;

struct Shelved {
  Skill skill;
  std::string next = "Check it with skill_validate. It runs once the owner has approved skill_enable.";

  void describe(json::Fields& fields) {
    fields.required("name", skill.manifest.name);
    fields.required("state", skill.state);
    fields.required("files", skill.files);
    fields.required("permissions", skill.manifest.permissions);
    fields.required("next", next);
  }
};

struct Said {
  std::string message;
  void describe(json::Fields& fields) { fields.required("message", message); }
};

/// Writes `files` over a copy of `base`, if there is one.
Task<Shelved> shelve_files(Call& call, std::string name, Files files, std::optional<Skill> base) {
  const Staging staged = CO_TRY(Staging::make(call.context.home));
  using enum std::filesystem::copy_options;
  if (base) std::filesystem::copy(base->folder, staged.path(), recursive | copy_symlinks);
  for (const auto& [path, content] : files) {
    CO_TRY(check_file_name(path));
    CO_TRY(call.redactor()->check_no_new_marks("", content));
    CO_TRY(os::put_file(os::join(staged.path(), path.starts_with("./") ? path.substr(2) : path), content,
                        content.starts_with("#!") ? 0755 : 0644));
  }
  if (CO_TRY(Skill::in_folder(staged.path())).manifest.name != name)
    co_return fail(codes::invalid, "skill.json must have the name {}.", name);
  os::sync_file_system(staged.path());
  Shelved shelved{CO_TRY(co_await shelve(call, staged, base.has_value()))};
  shelved.skill.files.resize(std::min<size_t>(shelved.skill.files.size(), 200));
  co_return shelved;
}

struct Draft : Named {
  std::string description;
  std::optional<json::Object> permissions;
  std::optional<int64_t> risk;
  Files files;

  void describe(json::Fields& fields) {
    Named::describe(fields);
    fields.required("description", description).within(1, 4000);
    fields.optional("permissions", permissions, "As in skill.json; see skill_info of local-backup.");
    fields.optional("riskLevel", risk).within(0, 4);
    fields.optional("files", files, "Paths and contents, such as src/index.ts, in place of the template's.");
  }

  Task<Shelved> make(Call& call, std::vector<std::string> requirements, Permissions otherwise) const {
    CO_TRY(check_name(name));
    Files all = files;
    all.merge(scaffold(name, description, requirements,
                       permissions ? CO_TRY(json::from_text<Permissions>(permissions->json)) : otherwise,
                       risk));
    const auto turn = CO_TRY(co_await take_skill(call, name));
    Shelved shelved = CO_TRY(co_await shelve_files(call, name, std::move(all), std::nullopt));
    if (files.empty())
      shelved.next.insert(0, "Its tool only echoes until you write src/index.ts with skill_edit. ");
    co_return shelved;
  }
};

struct Create : Draft {
  static constexpr ToolInfo info{
      "skill_create", Risk::change, Profile::full,
      "Create a disabled skill with one tool, named as the skill is but with underscores."};

  Task<Shelved> run(Call& call) const { return make(call, {}, {.files = {Use::none}}); }
};

struct Generate : Draft {
  static constexpr ToolInfo info{"skill_generate_from_prompt", Risk::change, Profile::full,
                                 "Like skill_create, with the permissions inferred from the hosts, secrets, "
                                 "folders and programs that the words name."};
  std::vector<std::string> requirements;

  void describe(json::Fields& fields) {
    Draft::describe(fields);
    fields.optional("requirements", requirements).within(0, 100);
  }

  Task<Shelved> run(Call& call) const {
    return make(call, requirements,
                inferred_permissions(fmt::format("{}\n{}", description, fmt::join(requirements, "\n"))));
  }
};

struct Edit : Named {
  static constexpr ToolInfo info{
      "skill_edit", Risk::change, Profile::full,
      "Write files of a skill, its skill.json too. It must then be approved again."};
  Files files;

  void describe(json::Fields& fields) {
    Named::describe(fields);
    fields.required("files", files);
  }

  Task<Shelved> run(Call& call) const {
    const auto turn = CO_TRY(co_await take_skill(call, name));
    co_return co_await shelve_files(call, name, files, CO_TRY(Skill::named(call, name)));
  }
};

struct Install {
  static constexpr ToolInfo info{"skill_install_from_git", Risk::execute, Profile::full,
                                 "Install a skill, disabled, from a git repository that needs no login."};
  std::string url;

  void describe(json::Fields& fields) { fields.required("url", url).within(1, 2000); }

  Task<Shelved> run(Call& call) const {
    const Staging staged = CO_TRY(Staging::make(call.context.home));
    // git may run what callers have planted, so it never gets the folder that is checked.
    const Staging cloned = CO_TRY(Staging::make(call.context.home));
    call.set_paths(call.paths().with({{cloned.path(), os::Access::writable, {}, false}}));
    JobOrder order = git_order(
        call.default_folder(),
        {"clone", "--quiet", "--depth=1", "--template=", "--",
         url.starts_with('~') ? os::absolute(url, "/", call.context.home.user) : url, cloned.path()});
    order.program.environment["GIT_ALLOW_PROTOCOL"] = "https:http:git:file";
    CO_TRY(co_await run_git(call, std::move(order)));
    CO_TRY(os::remove_entry(os::join(cloned.path(), ".git"), true));
    const std::string name = CO_TRY(Skill::in_folder(cloned.path())).manifest.name;
    using enum std::filesystem::copy_options;
    std::filesystem::copy(cloned.path(), staged.path(), recursive | copy_symlinks);
    os::sync_file_system(staged.path());
    const auto turn = CO_TRY(co_await take_skill(call, name));
    co_return Shelved{CO_TRY(co_await shelve(call, staged, false))};
  }
};

struct Search {
  static constexpr ToolInfo info{"skill_search_registry", Risk::read, Profile::full,
                                 "Search the owner's registries of skills."};
  std::string query;

  void describe(json::Fields& fields) { fields.optional("query", query).within(0, 200); }

  Task<Output> run(Call& call) const {
    constexpr size_t most_bytes = 4 << 20;
    constexpr size_t most_found = 50;
    const auto& sources = call.settings().skill_registry.sources;
    if (sources.empty())
      co_return fail(codes::not_ready,
                     "No registry is set. The owner can list some in skillRegistry.sources.");
    const std::string words = text::ascii_lower(query);
    std::vector<Files> found;
    std::vector<std::string> problems;
    for (const std::string& source : sources) {
      const auto answer =
          co_await fetch(call, {.method = "GET", .url = source, .time_limit = Millis(10'000)}, most_bytes);
      const json::Document list =
          json::Document::parse(answer ? answer->body : "").value_or(json::Document());
      if (!list.root()["skills"].is_array())
        problems.push_back(fmt::format("Registry {}: {}.", &source - sources.data() + 1,
                                       answer
                                           ? fmt::format("status {}, and no list of skills", answer->status)
                                           : answer.error().message));
      for (const json::View skill : list.root()["skills"].items()) {
        Files entry;
        for (const char* key : {"name", "description", "version", "url", "repository"}) {
          if (skill[key].string()) entry[key] = text::abridge(skill[key].text(), 500);
        }
        const std::string all = text::ascii_lower(entry["name"] + " " + entry["description"]);
        if (std::ranges::all_of(text::split(words, ' '),
                                [&](std::string_view word) { return all.contains(word); }))
          found.push_back(std::move(entry));
      }
    }
    if (found.size() > most_found)
      problems.push_back(fmt::format("{} match; the first {} are shown.", found.size(), most_found));
    found.resize(std::min(found.size(), most_found));
    co_return Output{.data = call.redactor()->apply(json::object_of("skills", found, "problems", problems))};
  }
};

struct Publish : Named {
  static constexpr ToolInfo info{
      "skill_publish_to_git", Risk::destroy, Profile::full,
      "Commit a skill to a git repository of its own at path, ready for git_push."};
  WritablePath path;
  std::string remote;

  void describe(json::Fields& fields) {
    Named::describe(fields);
    fields.required("path", path, "A new directory, or the one from last time.");
    fields.optional("remote", remote, "The URL for origin.");
  }

  Task<Said> run(Call& call) const {
    constexpr const char* script = R"sh(set -e
if [ -n "$(ls -A)" ] && { [ ! -e .git ] || [ ! -e skill.json ] || [ -n "$(git status --porcelain)" ]; }; then
  echo "$PWD holds something other than a committed skill." >&2; exit 1
fi
git var GIT_AUTHOR_IDENT >/dev/null
git init --quiet --initial-branch=main 2>/dev/null
git rm -rq --ignore-unmatch .
tar -C "$1" --exclude=./.git -cf - . | tar -xf - --no-same-owner --no-overwrite-dir
git add --all
git diff --cached --quiet || git commit --quiet --message "$2"
if [ -n "$3" ]; then git remote set-url -- origin "$3" 2>/dev/null || git remote add -- origin "$3"; fi
git rev-parse --short HEAD)sh";
    const auto turn = CO_TRY(co_await take_skill(call, name));
    const Skill skill = CO_TRY(Skill::named(call, name));
    CO_TRY(os::make_folders(path.real));
    call.set_paths(call.paths().with({{skill.folder, os::Access::read_only, {}, false}}));
    const std::string commit = CO_TRY(output_of(CO_TRY(
        co_await run_git(call, {{.arguments = {"/bin/sh", "-c", script, "sh", skill.folder,
                                               fmt::format("{} {}", name, skill.manifest.version), remote},
                                 .folder = path.real}}))));
    co_return Said{
        fmt::format("{} is commit {} in {}. Push that to share it.", name, text::trim(commit), path.real)};
  }
};

struct Uninstall : Named {
  static constexpr ToolInfo info{"skill_uninstall", Risk::change, Profile::full, "Remove a skill."};

  Task<Said> run(Call& call) const {
    const auto turn = CO_TRY(co_await take_skill(call, name));
    co_return Said{fmt::format("{} is removed. The owner finds it, and its data, in {}.", name,
                               CO_TRY(co_await unshelve(call, name)))};
  }
};

}  // namespace

void add_authoring(Family& family) {
  add_for_both<Create>(family, "skills.create");
  add_for_both<Generate>(family, "skills.generate");
  add_for_both<Edit>(family, "skills.edit");
  add_for_both<Install>(family, "skills.install");
  add_for_both<Search>(family, "skills.search");
  add_for_both<Publish>(family, "skills.publish");
  add_for_both<Uninstall>(family, "skills.uninstall");
}

}  // namespace deskhand::tools::skills
