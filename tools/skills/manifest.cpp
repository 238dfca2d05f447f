#include "tools/skills/manifest.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "config/settings.hpp"

namespace deskhand::tools::skills {

void Permissions::Files::describe(json::Fields& fields) {
  fields.optional("mode", mode);
  fields.optional("allowedDirectories", folders).within(0, 64);
}

void Permissions::Shell::describe(json::Fields& fields) {
  fields.optional("mode", mode);
  fields.optional("allowedCommands", commands).within(0, 64);
}

void Permissions::Network::describe(json::Fields& fields) {
  fields.optional("mode", mode);
  fields.optional("allowedHosts", hosts).within(0, 64);
}

void Permissions::describe(json::Fields& fields) {
  fields.optional("filesystem", files);
  fields.optional("shell", shell);
  fields.optional("network", network);
  fields.optional("secrets", secrets).within(0, 64);
  fields.optional("git", git);
  fields.tolerate_others();  // `browser`, `adb` and `agent`: a skill has no way to those
}

std::vector<std::string> Permissions::programs() const {
  std::set<std::string> names;
  if (git != Use::none) names.emplace("git");
  for (std::string_view command : shell.commands) {
    if (shell.mode != ShellMode::none) names.emplace(text::take_until(command, ' '));
  }
  return {names.begin(), names.end()};
}

void SkillTool::describe(json::Fields& fields) {
  fields.required("name", name).within(1, 100);
  fields.required("description", description).within(0, 4000);
  fields.required("riskLevel", risk).within(0, 4);
  fields.required("inputSchema", input_schema);
  fields.optional("outputSchema", output_schema);
  fields.optional("secrets", secrets);
  fields.tolerate_others();
}

void Manifest::describe(json::Fields& fields) {
  fields.required("name", name);
  fields.optional("displayName", display_name);
  fields.required("version", version).within(1, 100);
  fields.optional("description", description).within(0, 4000);
  fields.required("entry", entry);
  fields.optional("permissions", permissions);
  fields.required("tools", tools).within(1, 100);
  fields.tolerate_others();
}

Result<> check_name(const std::string& name) {
  static const RE2 kebab("[a-z0-9][a-z0-9-]{0,63}");
  if (RE2::FullMatch(name, kebab)) return {};
  return fail(codes::invalid, "A skill's name is up to 64 of a-z, 0-9 and -, which {} is not.",
              json::quote(text::abridge(name, 100)));
}

Result<> check_file_name(const std::string& path) {
  const auto is_bad = [](std::string_view part) { return part.empty() || part == ".." || part == ".git"; };
  if (!path.empty() && path.size() <= 300 && !path.ends_with('/') &&
      std::ranges::none_of(text::split(path, '/'), is_bad))
    return {};
  return fail(codes::invalid, "{} must be the path of a file within the skill.",
              json::quote(text::abridge(path, 300)));
}

Result<Manifest> Manifest::read(json::View document) {
  static const RE2 word(R"([\w.+-]+)");
  static const RE2 folder(R"(~|~?/[^\x00-\x1F]*)");
  Manifest manifest = TRY(json::read<Manifest>(document));
  const Permissions& wanted = manifest.permissions;
  TRY(check_name(manifest.name));
  TRY(check_file_name(manifest.entry));
  const auto check_all = [](const std::vector<std::string>& values, const auto& is_good,
                            std::string_view kind) -> Result<> {
    const auto bad = std::ranges::find_if_not(values, is_good);
    return bad == values.end()
               ? Result<>()
               : fail(codes::invalid, "{} is not {}.", json::quote(text::abridge(*bad, 200)), kind);
  };
  const auto is_word = [](const std::string& each) { return RE2::FullMatch(each, word); };
  TRY(check_all(
      wanted.files.folders, [](const std::string& each) { return RE2::FullMatch(each, folder); },
      "a path that starts with / or ~/"));
  TRY(check_all(wanted.network.hosts, is_host_pattern, "host, *.domain or host:port"));
  TRY(check_all(wanted.programs(), is_word, "a program's name"));
  TRY(check_all(wanted.secrets, is_word, "a secret's name"));
  std::set<std::string_view> names;
  for (const SkillTool& each : manifest.tools) {
    TRY(check_all(
        {each.name}, [&](const std::string& name) { return is_word(name) && names.insert(each.name).second; },
        "one word that no other tool has"));
  }
  return manifest;
}

Result<const SkillTool*> Manifest::tool(std::string_view wanted) const {
  std::vector<std::string_view> names;
  for (const SkillTool& each : tools) {
    if (names.emplace_back(each.name) == wanted) return &each;
  }
  return fail(codes::not_found, "The skill {} has no tool {}, but: {}.", name,
              json::quote(text::abridge(wanted, 100)), fmt::join(names, ", "));
}

std::string Manifest::in_words() const {
  const auto listed = [](const std::vector<std::string>& items) {
    return items.empty() ? "none" : fmt::to_string(fmt::join(items, ", "));
  };
  const auto& [files, shell, network, secrets, git] = permissions;
  const std::string folders =
      files.folders.empty() ? "the paths that each call names" : listed(files.folders);
  std::string words = fmt::format("Files: {}\nPrograms: {}\nNetwork: {}\nSecrets: {}\n",
                                  files.mode == Use::none
                                      ? "none"
                                      : (files.mode == Use::read ? "read " : "read and change ") + folders +
                                            (git == Use::write ? ", and their git history" : ""),
                                  listed(permissions.programs()),
                                  network.mode == NetworkMode::all    ? "every host"
                                  : network.mode == NetworkMode::none ? "none"
                                                                      : listed(network.hosts),
                                  listed(secrets));
  for (const SkillTool& each : tools) words += fmt::format("Tool {}, at risk {}\n", each.name, each.risk);
  return words;
}

}  // namespace deskhand::tools::skills
