#include "tools/project/kinds.hpp"

#include <re2/re2.h>

#include "actors/road/guards.hpp"
#include "base/text/strings.hpp"
#include "base/tree/project.hpp"
#include "tools/files/text_file.hpp"

namespace deskhand::tools {
namespace {

using Kind = Settings::ProjectKind;

/// The names that an action goes by as a script or a make target, the likeliest first.
constexpr auto aliases =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"tests", "test tests"},
                                                                  {"lint", "lint eslint"},
                                                                  {"typecheck", "typecheck type-check tsc"},
                                                                  {"format", "format fmt prettier"},
                                                                  {"build", "build compile all"},
                                                                  {"validation", "validate"}});

Kind python(std::string marker) {
  const std::string python = "$(command -v .venv/bin/python || echo python3)";
  return {"python",
          std::move(marker),
          {{"tests", python + " -m pytest"},
           {"lint", python + " -m ruff check ."},
           {"typecheck", python + " -m mypy ."},
           {"format", python + " -m ruff format ."},
           {"install",
            "python3 -m venv .venv && if [ -f requirements.txt ]; then .venv/bin/pip install -r "
            "requirements.txt; else .venv/bin/pip install -e .; fi"}}};
}

const std::vector<Kind>& built_in_kinds() {
  static const std::string cmake_build = "cmake -S . -B build && cmake --build build --parallel \"$(nproc)\"";
  static const std::vector<Kind> kinds = {
      {"cargo",
       "Cargo.toml",
       {{"tests", "cargo test"},
        {"lint", "cargo clippy"},
        {"typecheck", "cargo check"},
        {"build", "cargo build"},
        {"format", "cargo fmt"},
        {"install", "cargo fetch"}}},
      {"go",
       "go.mod",
       {{"tests", "go test ./..."},
        {"lint", "go vet ./..."},
        {"typecheck", "go vet ./..."},
        {"build", "go build ./..."},
        {"format", "go fmt ./..."},
        {"install", "go mod download"}}},
      {"uv",
       "uv.lock",
       {{"tests", "uv run pytest"},
        {"lint", "uv run ruff check ."},
        {"typecheck", "uv run mypy ."},
        {"format", "uv run ruff format ."},
        {"install", "uv sync"}}},
      python("pyproject.toml"),
      python("setup.py"),
      python("pytest.ini"),
      python("requirements.txt"),
      {"cmake",
       "CMakeLists.txt",
       {{"build", cmake_build}, {"tests", cmake_build + " && ctest --test-dir build --output-on-failure"}}}};
  return kinds;
}

Result<std::string> read_text(Call& call, const std::string& path) {
  return TRY(TextFile::load(call, TRY(guarded<ReadablePath>(call, path)), {})).text;
}

void add_named(Project& project, std::string_view runner,
               const std::function<bool(std::string_view)>& exists) {
  for (const auto& [action, names] : aliases) {
    for (const std::string_view name : text::split(names, ' ')) {
      if (exists(name)) project.commands.emplace(action, fmt::format("{} {}", runner, name));
    }
  }
}

/// In a monorepo the lock file is further up.
std::string package_manager(std::string folder, const std::string& top) {
  for (;; folder.resize(os::parent_of(folder).size())) {
    for (const auto& [lock, manager] : {std::pair{"pnpm-lock.yaml", "pnpm"},
                                        {"bun.lock", "bun"},
                                        {"bun.lockb", "bun"},
                                        {"yarn.lock", "yarn"},
                                        {"package-lock.json", "npm"}}) {
      if (os::inspect(os::join(folder, lock))) return manager;
    }
    if (folder == top) return "npm";
  }
}

Result<Project> project_in(Call& call, const std::string& folder, const std::string& top) {
  Project project{.folder = folder};
  const auto is_of_kind = [&](std::string_view marker, std::string_view kind) {
    const bool exists = os::inspect(os::join(folder, marker)).has_value();
    if (exists && project.kind.empty()) project.kind = kind;
    return exists;
  };
  const auto add_kinds = [&](const std::vector<Kind>& kinds) {
    for (const Kind& kind : kinds) {
      if (is_of_kind(kind.marker, kind.name))
        project.commands.insert(kind.commands.begin(), kind.commands.end());
    }
  };
  add_kinds(call.settings().projects);
  if (const std::string manager = package_manager(folder, top); is_of_kind("package.json", manager)) {
    const auto package = json::Document::parse(TRY(read_text(call, os::join(folder, "package.json"))));
    if (!package) return fail(codes::invalid, "{}/package.json: {}", folder, package.error().message);
    for (const auto& [name, script] : package->root()["scripts"].members())
      project.scripts.emplace(name, script.text());
    add_named(project, manager + " run",
              [&](std::string_view name) { return project.scripts.contains(std::string(name)); });
    project.commands.emplace("install", manager + " install");
  }
  add_kinds(built_in_kinds());
  if (is_of_kind("Makefile", "make")) {
    const std::string rules = TRY(read_text(call, os::join(folder, "Makefile")));
    add_named(project, "make", [&](std::string_view name) {
      return RE2::PartialMatch(rules, fmt::format(R"((?m)^([\w.-]+ +)*{}( +[\w.-]+)* *:([^=]|$))", name));
    });
    if (project.kind == "make") project.commands.emplace("build", "make");
  }
  std::vector<std::string> steps;
  for (const char* action : {"build", "tests"}) {
    if (project.commands.contains(action)) steps.push_back(project.commands[action]);
  }
  if (!steps.empty()) project.commands.emplace("validation", fmt::to_string(fmt::join(steps, " && ")));
  return project;
}

}  // namespace

Result<Project> project_at(Call& call, const std::string& real) {
  std::string folder = os::inspect(real).value_or(os::FileInfo{}).kind == os::Kind::directory
                           ? real
                           : std::string(os::parent_of(real));
  for (const std::string top = tree::repository_of(folder).value_or(folder);;
       folder.resize(os::parent_of(folder).size())) {
    TRY(check_access(call, folder, os::Access::read_only));
    if (auto project = project_in(call, folder, top); !project || !project->kind.empty()) return project;
    if (folder == top)
      return fail(codes::not_found,
                  "No known kind of project is at {}. Use bash; the owner can add a kind with the setting "
                  "`projects`.",
                  real);
  }
}

}  // namespace deskhand::tools
