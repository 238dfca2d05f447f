#pragma once

#include <set>

#include "base/os/path_rules.hpp"
#include "config/agents.hpp"
#include "config/home.hpp"
#include "config/settings.hpp"

namespace deskhand {

/// The reason of the rules that only strict mode has.
inline constexpr std::string_view outside_allowed_directories = "outside security.allowedDirectories";

/// What is hidden, read-only and writable under these settings. `environment` is the gateway's own, which
/// may move sockets and logins from their usual places.
os::PathPolicy path_policy(const Settings& settings, const Home& home, const os::Environment& environment,
                           const std::string& own_program);

/// The variables that the policy depends on, but for those of one login session.
std::set<std::string> path_variables(const Settings& settings);

/// Caps that leave a program only the system and toolchains to read, and a /tmp of its own.
std::vector<os::PathRule> bare_caps(const Settings& settings, const Home& home,
                                    const os::Environment& environment, std::string_view why);

/// The same with package caches and one real folder, for a caller who is limited to that.
std::vector<os::PathRule> folder_caps(const std::string& folder, const Settings& settings, const Home& home,
                                      const os::Environment& environment);

/// Whether callers can change neither a path nor a link on the way to it.
bool is_beyond_callers(std::string_view path, const os::PathRules& rules);

/// The folders of a PATH that callers cannot change.
std::string trusted_search_path(std::string_view search_path, const os::PathRules& rules);

/// The program of that name in one of them, if callers cannot change it either; otherwise empty.
std::string trusted_program(std::string_view name, std::string_view search_path, const os::PathRules& rules);

/// The program that `setting` pins, or else the first of `names` that is trusted. A failure says what to do.
Result<std::string> pinned_or_trusted(const std::string& pinned, std::string_view setting,
                                      const std::vector<std::string_view>& names, std::string_view install,
                                      std::string_view search_path, const os::PathRules& rules);

/// The absolute path, and the same where the owner's XDG variables have moved it.
std::vector<std::string> with_moved_places(std::string_view path, const std::string& home,
                                           const os::Environment& environment);

std::vector<std::string> login_paths(const Agent& agent, const std::string& home,
                                     const os::Environment& environment);

/// Folders that a toolchain makes on first use. Programs cannot add entries to the home folder or its
/// settings folders, so the gateway makes these beforehand.
struct ToolchainFolder {
  /// Needed if this program is installed; empty for always.
  std::string_view program;
  std::string_view path;
  /// A cache of downloads, writable in strict mode too.
  bool is_cache = true;
};

std::span<const ToolchainFolder> toolchain_folders();

}  // namespace deskhand
