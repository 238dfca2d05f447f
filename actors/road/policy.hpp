#pragma once

#include <mutex>

#include "actors/news.hpp"
#include "base/lru_map.hpp"
#include "base/time.hpp"
#include "config/home.hpp"
#include "config/redactor.hpp"
#include "config/workspace.hpp"
#include "storage/database.hpp"

namespace deskhand {

struct VaultEntry {
  std::string value;
  std::vector<std::string> released_to;
};

/// The settings and secrets at one moment, and what follows from them. A call keeps one throughout.
struct Snapshot {
  Settings settings;
  /// Why config.json is not in force; the last good settings then are.
  std::string config_problem;
  std::shared_ptr<const os::PathRules> paths;
  os::Environment program_environment;
  std::string token;
  std::string dashboard_token;
  std::map<std::string, VaultEntry> vault;
  std::shared_ptr<const Redactor> redactor;
  /// Without the values of .env files, which a caller could plant to hide text from the owner.
  std::shared_ptr<const Redactor> owners_redactor;
};

/// A file that a person has saved, in the encoding that its mark names; an empty object if there is none.
Result<std::string> json_file_text(const std::string& path);
Result<json::Document> read_json_file(const std::string& path);

inline Result<json::Document> read_config(const Home& home) {
  return read_json_file(home.config());
}
Result<Settings> load_settings(const Home& home);

/// A secret kept in a file as hex, which is made on first use.
Result<std::string> load_key(const std::string& path);

/// Publishes snapshots. Safe on any thread.
class Policy {
 public:
  using Current = std::shared_ptr<const Snapshot>;

  /// `settings` are those of config.json, and hold until it is read again.
  static Result<std::unique_ptr<Policy>> open(const Home& home, const std::optional<Workspace>& workspace,
                                              const Settings& settings, const storage::Database& database,
                                              News& news, std::string vault_key);

  Current latest() const;

  /// First catches up with what had happened by `time` to config.json and the links that the path rules
  /// depend on. Calls that queue up so share one look at the disk.
  Current refreshed(Instant time = Clock::now());

  /// After a token or the vault has changed.
  Result<> reload_secrets();

  /// From now on, redacts the secrets in the .env files at or above these real paths.
  void learn_dotenv(const std::vector<std::string>& paths, Instant time = Clock::now());
  /// The same for those in the nearest few hundred folders below one.
  void learn_dotenv_below(const std::string& folder);

  const std::string& vault_key() const { return vault_key_; }

 private:
  struct DotenvFolder {
    os::Witnesses witnesses;
    std::set<std::string> other_names;
    Instant checked;
    std::vector<text::Secret> secrets;
  };

  Policy(Home home, std::optional<Workspace> workspace, const storage::Database& database, News& news,
         std::string vault_key);
  void apply(Snapshot& next, const Settings& settings) const;
  void publish(Snapshot next);
  /// Returns whether it found a new secret.
  bool learn_folder(const std::string& folder, std::string_view name, Instant time);

  Home home_;
  std::optional<Workspace> workspace_;
  const storage::Database& database_;
  News& news_;
  std::string vault_key_;
  std::atomic<Current> latest_;

  std::mutex updating_;
  Instant checked_;
  std::optional<os::Witnesses> config_witness_;
  LruMap<DotenvFolder> dotenv_folders_{4096};
};

}  // namespace deskhand
