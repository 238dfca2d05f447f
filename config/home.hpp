#pragma once

#include "base/os/paths.hpp"
#include "base/os/process.hpp"

namespace deskhand {

/// Where things are, as real paths.
struct Home {
  /// The owner's home folder.
  std::string user;
  /// DESKHAND_HOME, as given and resolved. Hidden from callers.
  std::string given_root;
  std::string root;
  /// This gateway's state: `root`, or a folder in it in single-workspace mode.
  std::string state;

  static Result<Home> from(const os::Environment& environment);

  std::string config() const { return os::join(root, "config.json"); }
  std::string token() const { return os::join(state, "token"); }
  std::string dashboard_token() const { return os::join(state, "dashboard-token"); }
  std::string browser_key() const { return os::join(state, "browser.key"); }
  std::string skills() const { return os::join(state, "skills"); }
  std::string skill_data() const { return os::join(state, "skill-data"); }
  std::string browsers() const { return os::join(state, "browsers"); }
  std::string browser_profile() const { return os::join(state, "browser-profile"); }
  std::string android() const { return os::join(state, "android"); }
  std::string key() const { return os::join(state, "vault.key"); }
  std::string lock() const { return os::join(state, "lock"); }
  std::string log() const { return os::join(state, "gateway.log"); }
  std::string older_log() const { return os::join(state, "gateway.1.log"); }
  std::string workspaces() const { return os::join(root, "workspaces"); }
  std::string store() const { return os::join(state, "store"); }
  std::string changes() const { return os::join(state, "changes"); }
  std::string contents() const { return os::join(state, "contents"); }
  std::string jobs() const { return os::join(state, "jobs"); }
  std::string owner_socket() const { return os::join(state, "owner.sock"); }
  std::string mcp_socket() const { return os::join(state, "mcp.sock"); }

  /// All of the above.
  std::vector<std::string> entries() const {
    return {skill_data(),      browsers(),    browser_profile(), android(),  config(), token(),
            dashboard_token(), browser_key(), skills(),          key(),      log(),    older_log(),
            workspaces(),      store(),       changes(),         contents(), jobs(),   owner_socket(),
            mcp_socket(),      lock()};
  }
};

}  // namespace deskhand
