#include "tools/skills/runtime.hpp"

#include <filesystem>
#include <mutex>

#include "base/crypto.hpp"
#include "base/embed.hpp"
#include "base/os/entries.hpp"
#include "base/os/saving.hpp"

DESKHAND_EMBED(skill_files, "skills.json");

namespace deskhand::tools::skills {

Result<std::string> runtime_folder(const Home& home) {
  constexpr std::string_view prefix = ".runtime-";
  static const std::string name =
      fmt::format("{}{}", prefix, crypto::hex(crypto::digest({skill_files()})).substr(0, 12));
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::string folder = os::join(home.skill_data(), name);
  if (os::inspect(folder)) return folder;
  for (const os::Entry& entry : os::list_folder(home.skill_data())) {
    if (entry.name.starts_with(prefix)) TRY(os::remove_entry(os::join(home.skill_data(), entry.name), true));
  }
  const Staging staging = TRY(Staging::make(home));
  const json::Document files = TRY(json::Document::parse(std::string(skill_files())));
  for (const auto& [path, content] : files.root().members())
    TRY(os::create_file(os::join(staging.path(), path), content.text()));
  TRY(os::move_entry(staging.path(), folder, false));
  return folder;
}

Result<Staging> Staging::make(const Home& home) {
  Staging staging(os::join(home.skill_data(), ".new-" + crypto::random_hex(6)));
  TRY(os::make_folders(staging.path_, os::private_folder));
  return staging;
}

Staging::~Staging() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace deskhand::tools::skills
