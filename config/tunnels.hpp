#pragma once

#include "base/os/path_rules.hpp"
#include "base/os/process.hpp"
#include "config/settings.hpp"

namespace deskhand {

/// How to run one tunnel program. In its texts, `{name}` stands for a setting or a secret.
struct TunnelRecipe {
  TunnelProvider provider;
  /// The placeholder that must have a value for this recipe to be the provider's.
  std::string_view chosen_by;
  std::string_view program;
  std::string_view install;
  /// Whether its URL is the same after a restart, even without a domain of the owner's.
  bool is_stable = false;
  /// Separated by spaces. One that starts with `?` is left out where its placeholder has no value.
  std::string_view arguments;
  /// Likewise, as NAME=VALUE. Secrets go only here, since anyone can read a command line.
  std::vector<std::string_view> variables;
  /// A regex of the output that says it is up. Its group, if any, is the public URL.
  std::string_view ready;
  std::string_view url;
};

struct TunnelCommand {
  std::vector<std::string> arguments;
  os::Environment environment;
  std::string ready;
  std::string url;
};

/// The values of placeholders that are no tunnel settings: `port`, `token`, and the vault's names.
using TunnelValues = std::map<std::string, std::string, std::less<>>;

/// Those to try, in order. Empty if the tunnel is off, or the owner has a public URL of their own.
std::vector<TunnelProvider> tunnel_chain(const Settings::Tunnel& settings);

const TunnelRecipe& tunnel_recipe(const Settings::Tunnel& settings, TunnelProvider provider);

/// The program's path. It runs outside the sandbox, so it must be one that callers cannot change.
Result<std::string> tunnel_program(const Settings::Tunnel& settings, TunnelProvider provider,
                                   std::string_view search_path, const os::PathRules& rules);

/// Without the program's own name. Fails, naming what to set, if a value is missing.
Result<TunnelCommand> tunnel_command(const Settings::Tunnel& settings, TunnelProvider provider,
                                     TunnelValues values);

/// The origin of a public URL, which may end in /mcp.
Result<std::string> public_origin(std::string_view url);

Result<> check_tunnel_programs(const Settings::Tunnel& settings);

/// For when they are set. In a file, a wrong one stops only the tunnel.
Result<> check_tunnel_names(const Settings::Tunnel& settings);

}  // namespace deskhand
