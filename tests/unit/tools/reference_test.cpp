#define CAF_SUITE reference

#include "actors/road/catalog.hpp"
#include "base/os/process.hpp"
#include "base/text/strings.hpp"
#include "tests/unit/support/testing.hpp"
#include "tools/families.hpp"

using namespace deskhand;

namespace {

std::string type_of(json::View schema) {
  if (schema["enum"].exists())
    return text::replace_all(schema["enum"].dump().substr(1, schema["enum"].dump().size() - 2), ",", ", ");
  if (schema["items"].exists()) return "list of " + type_of(schema["items"]);
  if (schema["maximum"].exists())
    return fmt::format("{} to {}", schema["minimum"].dump(), schema["maximum"].dump());
  return schema["type"].is_array() ? "string or null" : std::string(schema["type"].text());
}

/// A row for each field. Defaults come from `values` if it exists, else from the schema.
std::string rows_of(json::View schema, const std::string& prefix, json::View values = {}) {
  std::string rows;
  for (const auto& [name, field] : schema["properties"].members()) {
    if (values.exists() && field["properties"].exists()) {
      rows += rows_of(field, fmt::format("{}.", name), values[name]);
      continue;
    }
    const bool is_required = std::ranges::count(schema["required"].items(), name, &json::View::text) > 0;
    const json::View initial = values.exists() ? values[name] : field["default"];
    const std::string shown =
        initial.exists() ? "`" + text::replace_all(initial.dump(), "\",\"", "\", \"") + "`" : "";
    if (name == "idempotencyKey") continue;
    rows += fmt::format("| `{}{}` | {} | {} | {} |\n", prefix, name, type_of(field),
                        is_required ? "required" : shown, field["description"].text());
    rows += rows_of(field["items"], fmt::format("{}[].", name));
  }
  return rows;
}

std::string entries_of(const std::vector<Tool>& tools, bool with_profile) {
  std::string page;
  for (const Tool& tool : tools) {
    if (!tool.info.is_listed) continue;
    page += fmt::format("\n### {}\n\n{} Risk {}{}.\n", tool.info.name, tool.info.description,
                        std::to_underlying(tool.info.risk),
                        with_profile ? fmt::format(", profile `{}`", name_of(tool.info.profile)) : "");
    const std::string rows = rows_of(json::Document::parse(input_schema(tool))->root(), "");
    if (!rows.empty()) page += "\n| Argument | Type | Default | Meaning |\n|---|---|---|---|\n" + rows;
  }
  return page;
}

/// Everything below the marker in the page must be `generated`.
void check_page(std::string_view name, const std::string& generated) {
  constexpr std::string_view marker = "<!-- The rest of this page is written by ./dev docs. -->\n";
  const std::string path = fmt::format("{}/docs/{}", DESKHAND_SOURCE, name);
  const std::string page = os::read_trusted(path).value();
  CAF_REQUIRE(page.contains(marker));
  const std::string fresh = page.substr(0, page.find(marker) + marker.size()) + generated;
  if (!os::variable("DESKHAND_WRITE_DOCS").empty()) std::ofstream(path) << fresh;
  CAF_MESSAGE("if this fails, run ./dev docs");
  CAF_CHECK(os::read_trusted(path).value() == fresh);
}

}  // namespace

CAF_TEST(the page of tools is current) {
  std::string page;
  for (const Family& family : tools::gateway_families())
    page += fmt::format("\n## Family `{}`\n{}", family.name, entries_of(family.tools, !family.is_opt_in));
  check_page("tools.md", page);
}

CAF_TEST(the page of the workspace is current) {
  std::string page;
  for (const Family& family : tools::workspace_families({.allow_host_exec = true, .allow_codex = true}))
    page += entries_of(family.tools, false);
  check_page("workspace.md", page);
}

CAF_TEST(the page of settings is current) {
  check_page("settings.md", "\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n" +
                                rows_of(json::Document::parse(json::schema_of<Settings>())->root(), "",
                                        json::Document::parse(json::to_text(Settings{}))->root()));
}

CAF_TEST(each profile keeps to its size) {
  const Catalog catalog(tools::gateway_families());
  for (const auto& [profile, most] :
       {std::pair{Profile::minimal, 12U << 10}, {Profile::coding, 32U << 10}, {Profile::full, 64U << 10}}) {
    CAF_CHECK_LESS(catalog.listing({.tools = {profile}}).size(), most);
  }
  Settings everything;
  for (const Family& family : catalog.families()) everything.tools.features[std::string(family.name)] = true;
  CAF_CHECK_LESS(catalog.listing(everything).size(), 64U << 10);
}
