#include "tools/skills/scaffold.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"

namespace deskhand::tools::skills {
namespace {

std::vector<std::string> all_matches(const std::string& text, const RE2& pattern) {
  std::set<std::string> found;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) found.insert(match);
  return {found.begin(), found.end()};
}

int64_t risk_of(const Permissions& permissions) {
  if (permissions.network.mode != NetworkMode::none || !permissions.programs().empty()) return 3;
  return permissions.files.mode == Use::write ? 2 : 1;
}

}  // namespace

Permissions inferred_permissions(const std::string& prompt) {
  static const RE2 url_host(R"(https?://([\w-]+(?:\.[\w-]+)*(?::\d+)?))");
  static const RE2 bare_host(R"((?:^|[\s(])((?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|app|ai|jp))\b)");
  static const RE2 secret(R"(\b([A-Z][A-Z0-9_]*_(?:TOKEN|KEY|SECRET|PASSWORD))\b)");
  static const RE2 folder(R"((?:^|[\s(`"'])(~?/[\pL\pN._/-]*[\pL\pN]))");
  static const RE2 program(R"(\b(ffmpeg|ffprobe|pandoc|tar|unzip|jq|curl|sqlite3|python3)\b)");
  static const RE2 files(R"((?i)\b(files?|folders?|director(y|ies)|repo(sitory)?)\b|ファイル|フォルダ)");
  static const RE2 writing(
      R"((?i)\b(writ|sav|creat|mov|renam|delet|edit|organi[sz]|convert|commit)(e|es|s|ing)?\b|保存|書|作成|移動|整理)");
  static const RE2 git(R"((?i)\bgit\b)");
  Permissions wanted;
  wanted.network.hosts = all_matches(prompt, url_host);
  for (std::string& host : all_matches(prompt, bare_host)) {
    if (std::ranges::count(wanted.network.hosts, host) == 0) wanted.network.hosts.push_back(std::move(host));
  }
  if (!wanted.network.hosts.empty()) wanted.network.mode = NetworkMode::allowlist;
  wanted.secrets = all_matches(prompt, secret);
  wanted.shell.commands = all_matches(prompt, program);
  if (!wanted.shell.commands.empty()) wanted.shell.mode = ShellMode::allowed;
  const Use use = RE2::PartialMatch(prompt, writing) ? Use::write : Use::read;
  if (RE2::PartialMatch(prompt, git)) wanted.git = use;
  wanted.files.folders = all_matches(prompt, folder);
  wanted.files.mode =
      wanted.files.folders.empty() && wanted.git == Use::none && !RE2::PartialMatch(prompt, files) ? Use::none
                                                                                                   : use;
  return wanted;
}

std::map<std::string, std::string> scaffold(const std::string& name, const std::string& description,
                                            const std::vector<std::string>& requirements,
                                            const Permissions& permissions, std::optional<int64_t> risk) {
  const std::string tool = text::replace_all(name, "-", "_");
  const Manifest manifest{name,
                          "0.1.0",
                          description,
                          "src/index.ts",
                          permissions,
                          {{tool,
                            description,
                            risk.value_or(risk_of(permissions)),
                            {R"({"type":"object","properties":{"text":{"type":"string"}}})"}}}};
  std::string readme = fmt::format("# {}\n\n{}\n", name, description);
  for (const std::string& requirement : requirements) readme += "\n- " + requirement;
  return {{"skill.json",
           json::Document::parse(json::to_text(manifest)).value_or(json::Document()).root().pretty() + "\n"},
          {"README.md", readme + (requirements.empty() ? "" : "\n")},
          {"src/index.ts", fmt::format(R"(import {{ defineSkill, z }} from "@localant/skill-sdk";

export default defineSkill({{
  name: "{}",
  tools: {{
    "{}": {{
      inputSchema: z.object({{ text: z.string().default("") }}),
      // The second argument has getSecret, workspaceDir and log.
      handler: async (input) => ({{ received: input.text }}),
    }},
  }},
}});
)",
                                       name, tool)},
          {"tests/skill.test.ts", R"(import assert from "node:assert/strict";
import test from "node:test";
import manifest from "../skill.json";
import skill from "../src/index.ts";

test("the source has the manifest's tools", () => {
  assert.deepEqual(Object.keys(skill.tools).sort(), manifest.tools.map(({ name }) => name).sort());
});
)"}};
}

}  // namespace deskhand::tools::skills
