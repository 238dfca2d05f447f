#include "tools/skills/shelf.hpp"

#include "base/crypto.hpp"
#include "base/os/entries.hpp"
#include "base/text/strings.hpp"

namespace deskhand::tools::skills {
namespace {

constexpr size_t max_files = 10'000;
constexpr uint64_t max_bytes = 64 << 20;

struct PinRecord {
  std::string digest;
  void describe(json::Fields& fields) { fields.required("digest", digest); }
};

Result<> add_files(Skill& skill, const std::string& folder, uint64_t& bytes) {
  auto entries = TRY(os::list_folder(TRY(os::open_folder(folder))));
  std::ranges::sort(entries, {}, &os::Entry::name);
  for (const os::Entry& entry : entries) {
    const std::string path = os::join(folder, entry.name);
    const std::string name(os::relative_to(path, skill.folder));
    if (name == ".git") continue;
    if (entry.kind == os::Kind::directory) {
      TRY(add_files(skill, path, bytes));
      continue;
    }
    // What it leads to would not be pinned.
    if (entry.kind == os::Kind::symlink &&
        (os::link_target(path).starts_with('/') || !os::is_within(TRY(os::real_path(path)), skill.folder)))
      return fail(codes::invalid, "Its link {} leads out of its folder.", name);
    const auto file = entry.kind == os::Kind::symlink ? os::OpenFile() : TRY(os::open_file(path));
    bytes += file.info.size;
    if (bytes > max_bytes || skill.files.size() == max_files)
      return fail(codes::too_large, "A skill has at most {} files and {} MB.", max_files, max_bytes >> 20);
    skill.digest =
        crypto::digest({skill.digest, name, os::link_target(path), file.fd ? TRY(file.read_all()) : ""});
    skill.files.push_back(name);
  }
  return {};
}

Result<std::string> bundled_folder(const Call& call) {
  return os::join(TRY(runtime_folder(call.context.home)), "bundled");
}

}  // namespace

Result<Skill> Skill::in_folder(const std::string& folder) {
  Skill skill{.folder = folder};
  uint64_t bytes = 0;
  TRY(add_files(skill, folder, bytes));
  skill.digest = crypto::hex(skill.digest);
  const auto needs = [&](const std::string& name) {
    return os::inspect(os::real_path(os::join(folder, name)).value_or("")).value_or(os::FileInfo()).kind ==
                   os::Kind::file
               ? Result<>()
               : fail(codes::invalid, "The skill has no {}.", name);
  };
  TRY(needs("skill.json"));
  const auto document =
      json::Document::parse(TRY(json_file_text(os::join(folder, "skill.json"))), json::Origin::person);
  const auto manifest = document ? Manifest::read(document->root()) : std::unexpected(document.error());
  if (!manifest) return fail(codes::invalid, "In skill.json: {}", manifest.error().message);
  skill.manifest = *manifest;
  TRY(needs("README.md"));
  TRY(needs(manifest->entry));
  return skill;
}

Result<Skill> Skill::named(const Call& call, const std::string& name) {
  TRY(check_name(name));
  const std::string installed = os::join(call.context.home.skills(), name);
  const bool is_bundled = !os::inspect(installed);
  const std::string folder =
      is_bundled ? os::join(TRY(bundled_folder(call)), name) : TRY(os::real_path(installed));
  if (!os::inspect(folder)) {
    const auto names = TRY(skill_names(call));
    return fail(codes::not_found, "There is no skill {}.{}", name,
                text::did_you_mean(name, std::vector<std::string_view>(names.begin(), names.end())));
  }
  if (!os::is_within(folder, call.context.home.state))
    return fail(codes::invalid, "{} is a link to where callers could change it. Copy the skill there.",
                installed);
  Skill skill = TRY(in_folder(folder));
  if (skill.manifest.name != name)
    return fail(codes::invalid, "Its folder is called {}, but its skill.json says {}.", name,
                skill.manifest.name);
  skill.is_bundled = is_bundled;
  if (const auto pinned = TRY(call.context.database().find<PinRecord>(storage::Table::skills, name)))
    skill.state = pinned->digest == skill.digest ? State::enabled : State::changed;
  return skill;
}

Result<std::set<std::string>> skill_names(const Call& call) {
  std::set<std::string> names;
  for (const std::string& folder : {call.context.home.skills(), TRY(bundled_folder(call))}) {
    for (os::Entry& entry : os::list_folder(folder)) {
      if (entry.kind != os::Kind::file) names.insert(std::move(entry.name));
    }
  }
  return names;
}

Task<> pin(Call& call, std::string name, std::string digest) {
  const auto record =
      digest.empty() ? std::nullopt : std::optional(json::to_text(PinRecord{std::move(digest)}));
  co_return co_await call.ask(Write{{{storage::Table::skills, std::move(name), record}}, Sync::readable});
}

Task<Skill> shelve(Call& call, const Staging& staged, bool replaces) {
  const std::string name = CO_TRY(Skill::in_folder(staged.path())).manifest.name;
  const std::string place = os::join(call.context.home.skills(), name);
  if (!replaces && CO_TRY(skill_names(call)).contains(name))
    co_return fail(codes::exists, "There is a skill {} already. Uninstall it first.", name);
  if (!replaces) CO_TRY(co_await pin(call, name, ""));
  const Staging old = CO_TRY(Staging::make(call.context.home));
  if (os::inspect(place)) CO_TRY(os::move_entry(place, os::join(old.path(), name), false));
  CO_TRY(os::move_entry(staged.path(), place, false));
  call.context.news->tell(Topic::skills);
  co_return Skill::named(call, name);
}

Task<std::string> unshelve(Call& call, std::string name) {
  CO_TRY(check_name(name));
  const Home& home = call.context.home;
  if (!os::inspect(os::join(home.skills(), name)))
    co_return CO_TRY(skill_names(call)).contains(name)
        ? fail(codes::invalid, "{} is bundled, so it can only be disabled.", name)
        : fail(codes::not_found, "There is no skill {}.", name);
  CO_TRY(co_await pin(call, name, ""));
  const std::string kept = fmt::format("{}/.removed/{}-{}", home.skill_data(), name, epoch_ms());
  CO_TRY(os::move_entry(os::join(home.skills(), name), os::join(kept, "skill"), false));
  if (const std::string data = os::join(home.skill_data(), name); os::inspect(data))
    CO_TRY(os::move_entry(data, os::join(kept, "data"), false));
  call.context.news->tell(Topic::skills);
  co_return kept;
}

}  // namespace deskhand::tools::skills
