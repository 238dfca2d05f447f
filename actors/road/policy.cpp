#include "actors/road/policy.hpp"

#include <spdlog/spdlog.h>

#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "base/text/encoding.hpp"
#include "base/text/strings.hpp"
#include "config/program_environment.hpp"
#include "config/protected_paths.hpp"
#include "storage/records.hpp"

namespace deskhand {
namespace {

constexpr std::string_view usual_dotenv_names =
    ".env .env.local .env.dev .env.development .env.development.local .env.prod .env.production "
    ".env.production.local .env.staging .env.test .dev.vars";
constexpr size_t max_dotenv_bytes = 1 << 18;
constexpr size_t max_secrets_per_folder = 400;
constexpr size_t max_folders_below = 300;

Result<std::string> as_text(std::string bytes) {
  const text::Encoding encoding = text::marked_encoding(bytes);
  return text::decode(std::move(bytes), encoding);
}

std::unexpected<Error> damaged(const std::string& path, const Error& cause) {
  return fail(codes::invalid, "{}: {} Fix that file; it was left as it is.", path, cause.message);
}

}  // namespace

Result<std::string> json_file_text(const std::string& path) {
  if (!os::inspect(path)) return "{}";
  auto text = as_text(TRY(os::read_trusted(path)));
  if (!text) return damaged(path, text.error());
  return text;
}

Result<json::Document> read_json_file(const std::string& path) {
  auto document = json::Document::parse(TRY(json_file_text(path)));
  if (!document) return damaged(path, document.error());
  return document;
}

Result<Settings> load_settings(const Home& home) {
  const json::Document document = TRY(read_config(home));
  auto settings = read_settings(document.root());
  if (!settings) return damaged(home.config(), settings.error());
  return settings;
}

Result<std::string> load_key(const std::string& path) {
  if (!os::inspect(path)) TRY(os::save_private(path, crypto::random_hex(crypto::key_bytes) + "\n"));
  std::string key(text::trim(TRY(os::read_trusted(path))));
  if (key.size() < crypto::key_bytes)
    return fail(codes::invalid, "{} is damaged. Restore it, or remove it to get a new one.", path);
  return key;
}

Policy::Policy(Home home, std::optional<Workspace> workspace, const storage::Database& database, News& news,
               std::string vault_key)
    : home_(std::move(home)),
      workspace_(std::move(workspace)),
      database_(database),
      news_(news),
      vault_key_(std::move(vault_key)) {}

Result<std::unique_ptr<Policy>> Policy::open(const Home& home, const std::optional<Workspace>& workspace,
                                             const Settings& settings, const storage::Database& database,
                                             News& news, std::string vault_key) {
  std::unique_ptr<Policy> policy(new Policy(home, workspace, database, news, std::move(vault_key)));
  Snapshot first;
  policy->apply(first, settings);
  policy->latest_ = std::make_shared<const Snapshot>(std::move(first));
  TRY(policy->reload_secrets());
  return policy;
}

Policy::Current Policy::latest() const {
  return latest_.load();
}

void Policy::apply(Snapshot& next, const Settings& settings) const {
  next.settings = workspace_ ? workspace_->settings(settings) : settings;
  next.program_environment = program_environment(next.settings, os::own_environment());
  next.paths = std::make_shared<os::PathRules>(
      path_policy(next.settings, home_, os::own_environment(), os::own_program()));
}

Policy::Current Policy::refreshed(Instant time) {
  const std::lock_guard lock(updating_);
  Current now = latest();
  if (checked_ > time) return now;
  checked_ = Clock::now();
  const bool config_changed = !config_witness_ || config_witness_->changed();
  if (!config_changed && !now->paths->is_stale()) return now;
  Snapshot next = *now;
  Settings settings = now->settings;
  if (config_changed) {
    config_witness_.emplace().add(home_.config());
    // An editor may move the file away for a moment, and that must not loosen anything.
    auto loaded = os::inspect(home_.config()) ? load_settings(home_) : settings;
    next.config_problem = loaded ? "" : loaded.error().message;
    if (!loaded && next.config_problem != now->config_problem) spdlog::error("{}", next.config_problem);
    if (loaded) settings = std::move(*loaded);
  }
  apply(next, settings);
  const bool is_news = config_changed && (next.config_problem != now->config_problem ||
                                          json::to_text(next.settings) != json::to_text(now->settings));
  now = std::make_shared<const Snapshot>(std::move(next));
  latest_ = now;
  if (is_news) news_.tell(Topic::settings);
  return now;
}

Result<> Policy::reload_secrets() {
  const std::lock_guard lock(updating_);
  Snapshot next = *latest();
  next.token = TRY(load_key(home_.token()));
  next.dashboard_token = TRY(load_key(home_.dashboard_token()));
  next.vault.clear();
  std::vector<text::Secret> secrets = {{std::string(gateway_token_label), next.token},
                                       {std::string(gateway_token_label), next.dashboard_token}};
  for (storage::VaultRecord& record : TRY(database_.all<storage::VaultRecord>(storage::Table::vault))) {
    const auto value =
        crypto::unseal(crypto::from_base64(record.sealed).value_or(""), record.name, vault_key_);
    if (!value)
      return fail(codes::io, "{} does not open the vault. Restore the key that sealed it.", home_.key());
    secrets.push_back({record.name, *value});
    next.vault[record.name] = {*value, std::move(record.released_to)};
  }
  next.owners_redactor = std::make_shared<Redactor>(secrets);
  publish(std::move(next));
  news_.tell(Topic::secrets);
  return {};
}

void Policy::publish(Snapshot next) {
  std::vector<text::Secret> found;
  for (const auto& [path, folder] : dotenv_folders_)
    found.insert(found.end(), folder.secrets.begin(), folder.secrets.end());
  next.redactor =
      found.empty() ? next.owners_redactor : std::make_shared<Redactor>(*next.owners_redactor, found);
  latest_ = std::make_shared<const Snapshot>(std::move(next));
}

void Policy::learn_dotenv(const std::vector<std::string>& paths, Instant time) {
  const Instant began = Clock::now();
  const std::lock_guard lock(updating_);
  bool has_news = false;
  for (const std::string& path : paths) {
    const bool is_folder = os::inspect(path).value_or(os::FileInfo{}).kind == os::Kind::directory;
    std::string_view name = is_folder ? "" : os::name_in(path);
    for (std::string folder(is_folder ? path : os::parent_of(path)); folder != "/";
         folder.resize(os::parent_of(folder).size())) {
      has_news = learn_folder(folder, std::exchange(name, ""), std::min(time, began)) || has_news;
      if (folder == home_.user) break;
    }
  }
  if (has_news) publish(*latest());
}

void Policy::learn_dotenv_below(const std::string& folder) {
  const Current now = latest();
  std::vector<std::string> folders = {folder};
  std::vector<std::string> files;
  for (size_t i = 0; i < std::min(folders.size(), max_folders_below); ++i) {
    for (const os::Entry& entry : os::list_folder(folders[i])) {
      if (is_dotenv_name(entry.name)) files.push_back(os::join(folders[i], entry.name));
      if (entry.kind != os::Kind::directory || entry.name.starts_with('.') || entry.name == "node_modules")
        continue;
      std::string inner = os::join(folders[i], entry.name);
      if (now->paths->rule_for(inner).access >= os::Access::read_only) folders.push_back(std::move(inner));
    }
  }
  learn_dotenv(files);
}

bool Policy::learn_folder(const std::string& folder, std::string_view name, Instant time) {
  DotenvFolder* known = dotenv_folders_.find(folder);
  const bool is_new = known == nullptr;
  if (is_new) known = &dotenv_folders_.put(folder, {});
  const bool has_new_name = is_dotenv_name(name) && known->other_names.emplace(name).second;
  if (!has_new_name && known->checked > time) return false;
  known->checked = Clock::now();
  if (!is_new && !has_new_name && !known->witnesses.changed()) return false;
  known->witnesses = {};
  known->witnesses.add(folder);
  std::vector<std::string_view> names = text::split(usual_dotenv_names, ' ');
  names.insert(names.end(), known->other_names.begin(), known->other_names.end());
  bool has_news = false;
  for (const std::string_view candidate : names) {
    const std::string path = os::join(folder, candidate);
    if (!os::inspect(path)) continue;
    known->witnesses.add(path);
    const std::string real = os::real_path(path).value_or(path);
    const auto file = os::open_file(real);
    // Through a planted link, redaction would confirm guesses at a hidden file.
    if (!file || (real != path && latest()->paths->rule_for(real).access < os::Access::read_only)) continue;
    auto found =
        dotenv_secrets(as_text(os::read_at(file->fd.get(), 0, max_dotenv_bytes).value_or("")).value_or(""));
    found.resize(std::min(found.size(), max_secrets_per_folder));
    // Values that have left the file stay known, as they are still in diffs and old output.
    for (text::Secret& secret : found) {
      if (std::ranges::count(known->secrets, secret) > 0) continue;
      if (known->secrets.size() == max_secrets_per_folder) known->secrets.erase(known->secrets.begin());
      known->secrets.push_back(std::move(secret));
      has_news = true;
    }
  }
  return has_news;
}

}  // namespace deskhand
