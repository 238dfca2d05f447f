#include "actors/road/catalog.hpp"

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand {

Catalog::Catalog(std::vector<Family> families) : families_(std::move(families)) {
  for (size_t family = 0; family < families_.size(); ++family) {
    for (const Tool& tool : families_[family].tools) tools_[tool.info.name] = {&tool, family};
    for (const Tool& tool : families_[family].owner_operations)
      owner_operations_[tool.info.name] = {&tool, family};
  }
}

std::optional<Catalog::Entry> Catalog::find(std::string_view name, bool is_owner) const {
  const auto& entries = is_owner ? owner_operations_ : tools_;
  const auto found = entries.find(name);
  return found == entries.end() ? std::nullopt : std::optional(found->second);
}

bool Catalog::is_listed(Entry entry, const Settings& settings) const {
  const auto feature = settings.tools.features.find(std::string(families_[entry.family].name));
  if (feature != settings.tools.features.end()) return feature->second;
  return !families_[entry.family].is_opt_in && entry.tool->info.profile <= settings.tools.profile;
}

std::string_view Catalog::barrier(Entry entry, const Limits& limits) const {
  const ToolInfo& tool = entry.tool->info;
  if (limits.read_only && tool.risk != Risk::read) return "reading";
  if (tool.profile > limits.profile.value_or(tool.profile)) return "a smaller profile";
  if (limits.folder && families_[entry.family].reach == Reach::anywhere) return "one folder";
  return {};
}

Result<const Tool*> Catalog::callable(std::string_view name, const Caller& caller,
                                      const Settings& settings) const {
  const auto entry = find(name, caller.is_owner);
  if (entry && (caller.is_owner || is_listed(*entry, settings))) {
    const std::string_view limit = barrier(*entry, *caller.limits);
    if (limit.empty()) return entry->tool;
    return fail(codes::unknown_tool,
                "The owner has limited this client to {}, which leaves out the tool \"{}\".", limit, name);
  }
  if (entry) {
    return fail(codes::unknown_tool,
                "The tool \"{}\" is turned off by tools.profile or tools.features.{}. Only the owner can "
                "change that.",
                name, families_[entry->family].name);
  }
  std::vector<std::string_view> names;
  for (const Tool* tool : listed(settings, *caller.limits)) names.push_back(tool->info.name);
  return fail(codes::unknown_tool, "Unknown tool \"{}\".{}", text::abridge(name, 128),
              text::did_you_mean(name, names));
}

std::vector<const Tool*> Catalog::listed(const Settings& settings, const Limits& limits) const {
  std::vector<const Tool*> tools;
  for (size_t family = 0; family < families_.size(); ++family) {
    for (const Tool& tool : families_[family].tools) {
      if (tool.info.is_listed && is_listed({&tool, family}, settings) &&
          barrier({&tool, family}, limits).empty())
        tools.push_back(&tool);
    }
  }
  return tools;
}

std::string Catalog::listing(const Settings& settings, const Limits& limits) const {
  json::Writer out;
  out.begin_array();
  for (const Tool* tool : listed(settings, limits)) {
    out.begin_object().key("name").string(tool->info.name).key("description").string(tool->info.description);
    write_annotations(out.key("inputSchema").raw(input_schema(*tool)), tool->info.risk);
    if (!tool->info.meta.empty()) out.key("_meta").raw(tool->info.meta);
    out.end_object();
  }
  return out.end_array().take();
}

void write_annotations(json::Writer& out, Risk risk) {
  out.key("annotations").begin_object();
  out.key("readOnlyHint").boolean(risk == Risk::read).key("destructiveHint").boolean(risk >= Risk::change);
  out.key("openWorldHint").boolean(risk >= Risk::execute).end_object();
}

std::string input_schema(const Tool& tool) {
  json::Writer out;
  tool.prepare()->fields().schema(out.begin_object());
  return out.end_object().take();
}

}  // namespace deskhand
