// libFuzzer targets for every parser written here. FUZZ names the one to run; see ./dev fuzz.
#include "actors/agent/transcript.hpp"
#include "base/json/schema.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "base/tree/sieve.hpp"
#include "base/tree/wildcard.hpp"
#include "config/command_screen.hpp"
#include "config/redactor.hpp"
#include "tools/assets/checks.hpp"
#include "tools/files/patch/patch.hpp"
#include "transport/mcp/envelope.hpp"

namespace deskhand {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

/// An input of two parts has this between them.
constexpr char divider = '\f';

void envelope(std::string_view input) {
  const auto document = json::Document::parse(std::string(text::take_until(input, divider)));
  if (!document) return;
  const json::View message = document->root();
  require(json::Document::parse(message.dump(), json::Origin::own).has_value());
  const transport::McpHeaders headers{"2026-07-28", "tools/call", std::string(input)};
  if (const auto refusal =
          transport::check_modern(message["id"].dump(), message["method"].text(), message["params"], headers))
    require(json::Document::parse(refusal->body, json::Origin::own).has_value());
}

void patch(std::string_view input) {
  const auto files = tools::parse_patch(text::take_until(input, divider));
  std::vector<std::string> notes;
  for (const tools::FilePatch& file : files.value_or(std::vector<tools::FilePatch>()))
    std::ignore = tools::apply_hunks(input, file.hunks, notes);
}

void command(std::string_view input) {
  std::ignore = screen_command(input, {});
  std::ignore = command_starts_with(input, "git status");
}

void ignore(std::string_view input) {
  static const std::string folder = os::working_folder();
  static const os::PathRules rules(os::PathPolicy{folder, {{"/", os::Access::writable}}});
  const std::string_view content = text::take_until(input, divider);
  require(os::put_file(os::join(folder, ".gitignore"), content, 0600).has_value());
  tree::Sieve sieve = tree::Sieve::of_project(rules);
  sieve.enter(folder, {{".gitignore", os::Kind::file}});
  if (input.empty() || input.ends_with('/')) return;
  sieve.judge(os::join(folder, input), {std::string(os::name_in(input)), os::Kind::file});
  if (const auto globs = tree::WildcardSet::of({std::string(content)}))
    std::ignore = globs->matches(input, os::name_in(input)) || globs->could_match_below(input);
}

void agent_events(std::string_view input) {
  for (size_t format = 0; format < names_of(AgentFormat()).size(); ++format) {
    agent::Reader reader(static_cast<AgentFormat>(format), "task", "/");
    reader.take(input.substr(0, input.size() / 2));
    reader.take(input.substr(input.size() / 2));
    reader.finish();
  }
}

void redactor(std::string_view input) {
  static const std::string secret = "dummy-secret-value";
  static const Redactor known({{"KEPT", secret}});
  std::ignore = dotenv_secrets(input);
  const std::string before(text::take_until(input, divider));
  const std::string text = before + secret + std::string(input);
  require(!known.apply(text).contains(secret));
  require(!known.apply(text, 0, before.size() + 10).ends_with(secret.substr(0, 10)));
}

void picture(std::string_view input) {
  std::ignore = tools::assets::examine(input);
}

void schema(std::string_view input) {
  const auto rules = json::Document::parse(std::string(text::take_until(input, divider)));
  const auto value = json::Document::parse(std::string(input));
  if (rules && value) std::ignore = json::check_against(rules->root(), value->root(), "input");
}

}  // namespace
}  // namespace deskhand

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  using namespace deskhand;
  static const auto target =
      std::map<std::string, void (*)(std::string_view)>{
          {"envelope", envelope},  {"patch", patch},       {"command", command}, {"ignore", ignore},
          {"agent", agent_events}, {"redactor", redactor}, {"picture", picture}, {"schema", schema}}
          .at(os::variable("FUZZ"));
  target({bytes, size});
  return 0;
}
