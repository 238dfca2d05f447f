#include "tools/skills/running.hpp"

#include <re2/re2.h>

#include "actors/road/guards.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "config/protected_paths.hpp"

namespace deskhand::tools::skills {
namespace {

using os::Access;

constexpr std::string_view beyond = "beyond the skill's permissions";

bool is_for_node(const std::string& path) {
  static const RE2 script(R"(\.m?[jt]s$)");
  return RE2::PartialMatch(path, script);
}

class Cell {
 public:
  Cell(Call& call, const Skill& skill)
      : call_(call),
        skill_(skill),
        search_path_(call.snapshot().program_environment.at("PATH")),
        caps_(bare_caps(call.settings(), call.context.home, os::own_environment(), beyond)),
        bare_count_(caps_.size()) {}

  /// One of the gateway's own folders.
  void lend(const std::string& folder, Access access) {
    grants_.push_back({folder, access, {}, false});
    caps_.push_back({folder, access});
  }

  /// Never more than the caller could reach.
  void open(const std::string& real, Access access) {
    caps_.push_back({real, access, std::string(beyond)});
    const Use git = skill_.manifest.permissions.git;
    if (const std::string history = os::join(real, ".git"); git != Use::write && os::inspect(history))
      caps_.push_back({history, git == Use::read ? Access::read_only : Access::hidden, std::string(beyond)});
  }

  /// `script` runs on Node, or else by itself.
  Result<JobOrder> order(const std::string& script, std::vector<std::string> arguments) {
    if (call_.settings().security.sandbox == Switch::off)
      return fail(codes::no_sandbox,
                  "With security.sandbox off, nothing could hold a skill to its permissions.");
    const std::string runtime = TRY(runtime_folder(call_.context.home));
    lend(runtime, Access::read_only);
    lend(skill_.folder, Access::read_only);
    hide_programs();
    for (const std::string& name : skill_.manifest.permissions.programs()) {
      TRY(show_program(name));
      TRY(show_program("sh"));  // Node's exec() goes through it, and by itself it reaches nothing more
      if (name == "tar") TRY(show_program("gzip"));
    }
    if (is_for_node(script)) {
      arguments.insert(arguments.begin(),
                       {TRY(show_program("node")), "--no-warnings", os::join(runtime, "runner.mjs")});
    } else {
      TRY(show_interpreter(script));
      arguments.insert(arguments.begin(), script);
    }
    hide_other_toolchains();
    call_.set_paths(call_.paths().with(grants_).capped(caps_));
    return JobOrder{.program = {.arguments = std::move(arguments),
                                .folder = "/tmp",
                                .time_limit_ms = call_.settings().skills.timeout_ms,
                                .may_linger = false},
                    .confinement = {.only_hosts = std::vector<std::string>()},
                    .cover = Cover::none};
  }

 private:
  /// Interpreters load code from these, and callers can put some there.
  void hide_other_toolchains() {
    for (os::PathRule& cap : std::span(caps_).first(bare_count_)) {
      const auto holds = [&](const std::string& program) {
        return os::is_within(os::real_path(program).value_or(program), cap.path);
      };
      const bool is_gits = os::name_in(cap.path).contains("git");
      if (os::is_within(cap.path, call_.context.home.user) && !is_gits && std::ranges::none_of(shown_, holds))
        cap.access = Access::hidden;
    }
  }

  void hide_programs() {
    const bool has_git = std::ranges::count(skill_.manifest.permissions.programs(), "git") > 0;
    const std::string folders = search_path_ +
                                ":/usr/bin:/usr/sbin:/usr/local/bin:/usr/local/sbin:/bin:/sbin" +
                                (has_git ? "" : ":/usr/lib/git-core:/usr/libexec");
    for (const std::string_view folder : text::split(folders, ':')) {
      const std::string real = os::real_path(folder).value_or("");
      if (folder.starts_with('/') && os::inspect(real))
        caps_.push_back({real, Access::hidden, std::string(beyond)});
    }
  }

  Result<> show_interpreter(const std::string& script) {
    static const RE2 shebang(R"(^#! *(\S+)(?: +(?:-\S+ +)*([\w.-]+))?)", RE2::Latin1);
    const auto file = os::open_file(TRY(os::real_path(script)));
    std::string interpreter, argument;
    if (!file ||
        !RE2::PartialMatch(TRY(os::read_at(file->fd.get(), 0, 256)), shebang, &interpreter, &argument))
      return {};
    TRY(show_program(interpreter));
    if (interpreter.ends_with("/env")) TRY(show_program(argument));
    return {};
  }

  Result<std::string> show_program(const std::string& name) {
    std::string path = name.starts_with('/') ? name : trusted_program(name, search_path_, call_.paths());
    if (path.empty()) path = os::find_program(name, search_path_);
    if (path.empty()) return fail(codes::not_found, "The skill needs `{}`, which is not installed.", name);
    if (!shown_.insert(path).second) return path;
    std::vector<std::string> names;
    names.push_back(TRY(os::real_path(path, &names)));
    for (std::string& each : names) caps_.push_back({std::move(each), Access::read_only});
    TRY(show_interpreter(path));
    return path;
  }

  Call& call_;
  const Skill& skill_;
  const std::string search_path_;
  std::vector<os::PathRule> caps_;
  const size_t bare_count_;
  std::vector<os::PathRule> grants_;
  std::set<std::string> shown_;
};

/// The real folders of this run. Where they come from `input`, it gets them as full paths.
Result<std::vector<std::string>> folders_for(Call& call, const Permissions::Files& files,
                                             json::Document& input) {
  static const RE2 names_a_path("(?i)(path|dir|directory|folder|file|repo|root|cwd)$");
  std::vector<std::string> reals;
  if (files.mode == Use::none) return reals;
  const auto add = [&](std::string_view path) -> Result<> {
    const std::string real =
        TRY(os::real_path(os::absolute(path, call.base_folder(), call.context.home.user)));
    TRY(check_access(call, real, Access::read_only));
    reals.push_back(real);
    return {};
  };
  for (const std::string& folder : files.folders) {
    std::vector<std::string> links;
    TRY(os::real_path(os::absolute(folder, "/", call.context.home.user), &links));
    for (const std::string& link : links) {
      if (call.paths().rule_for(link).access == Access::writable)
        return fail(codes::skill_denied,
                    "The skill's folder {} is reached through the link {}, which callers could have made. "
                    "Its skill.json must name the real path.",
                    folder, link);
    }
    TRY(add(folder));
  }
  if (!files.folders.empty()) return reals;
  for (const json::Document given = input; const auto& [name, value] : given.root().members()) {
    if (!RE2::PartialMatch(std::string(name), names_a_path) || value.text().empty()) continue;
    TRY(add(value.text()));
    if (!os::inspect(reals.back()))
      return fail(codes::not_found, "{} does not exist. A skill gets only what is there, so create it first.",
                  reals.back());
    input = input.with({name}, TRY(json::Document::parse(json::quote(reals.back()))).root());
  }
  return reals;
}

}  // namespace

Result<JobOrder> tool_order(Call& call, const Skill& skill, const SkillTool& tool, json::Document input) {
  const auto& [files, shell, network, secret_names, git] = skill.manifest.permissions;
  const std::string workspace = os::join(call.context.home.skill_data(), skill.manifest.name);
  TRY(os::make_folders(workspace, os::private_folder));
  // A tool at risk 0 is never asked about, so it must be unable to change the owner's files.
  const bool writes = files.mode == Use::write && tool.risk > 0;
  const auto folders = TRY(folders_for(call, files, input));
  Cell cell(call, skill);
  for (const std::string& folder : folders) cell.open(folder, writes ? Access::writable : Access::read_only);
  cell.lend(workspace, Access::writable);
  const std::string entry = os::join(skill.folder, skill.manifest.entry);
  JobOrder order = TRY(cell.order(entry, {}));
  std::map<std::string, std::string> secrets;
  for (const std::string& name : secret_names) {
    const auto stored = call.snapshot().vault.find(name);
    if (stored == call.snapshot().vault.end() ||
        std::ranges::count(tool.secrets.value_or(secret_names), name) == 0)
      continue;
    order.program.secrets.push_back({name, secrets[name] = stored->second.value});
  }
  order.program.input =
      json::object_of("entry", entry, "tool", tool.name, "input", json::Raw{input.root().dump()}, "secrets",
                      secrets, "workspaceDir", workspace);
  order.program.folder = workspace;
  order.title = fmt::format("skill {}: {}", skill.manifest.name, tool.name);
  order.errors_apart = true;
  if (network.mode == NetworkMode::all) order.confinement.only_hosts.reset();
  if (network.mode == NetworkMode::allowlist) {
    auto& hosts = order.confinement.only_hosts.emplace(network.hosts);
    for (std::string& host : hosts) RE2::Replace(&host, "^localhost(:|$)", "127.0.0.1\\1");
  }
  for (const std::string& folder : folders) {
    if (!writes || os::inspect(folder).value_or(os::FileInfo()).kind != os::Kind::directory) continue;
    // Undo covers the projects that a job starts in or enters.
    order.cover = Cover::if_possible;
    order.program.folder = call.coverage.entered_folders.emplace_back(folder);
  }
  return order;
}

Result<std::optional<JobOrder>> test_order(Call& call, const Skill& skill) {
  static const RE2 test(R"(tests?/.*\.test\.m?[jt]s)");
  const std::string entry = os::join(skill.folder, skill.manifest.entry);
  std::vector<std::string> tests;
  for (const std::string& file : skill.files) {
    if (RE2::FullMatch(file, test)) tests.push_back(os::join(skill.folder, file));
  }
  if (tests.empty() && !is_for_node(entry)) return std::nullopt;
  std::vector<std::string> tools;
  tools.reserve(skill.manifest.tools.size());
  for (const SkillTool& tool : skill.manifest.tools) tools.push_back(tool.name);
  JobOrder order = TRY(Cell(call, skill).order(tests.empty() ? entry : tests[0], {"test"}));
  order.program.input =
      json::object_of("entry", is_for_node(entry) ? entry : "", "tools", tools, "tests", tests);
  order.title = "the tests of the skill " + skill.manifest.name;
  return order;
}

}  // namespace deskhand::tools::skills
