#pragma once

#include "base/net/proxy.hpp"
#include "base/os/poller.hpp"
#include "base/os/sandbox/launcher.hpp"

namespace deskhand {

class Call;

/// Puts a call's programs where its rules and grants say. Safe on any thread.
class Programs {
 public:
  explicit Programs(const std::string& own_program) : launcher_(own_program) {}

  /// Completes the program's environment, and returns the connection to its keeper.
  Result<os::Fd> launch(const Call& call, os::Program program, const os::JobFiles& files,
                        const std::vector<std::string>& logins, bool is_exempt);

  /// Waits on the keepers.
  os::Poller poller;

 private:
  void make_toolchain_folders(const Call& call);
  Result<std::shared_ptr<const os::PrivateNetwork>> network_for(const Call& call, os::Program& program);

  os::Launcher launcher_;
  std::mutex mutex_;
  /// The rules under which the folders were last made.
  std::shared_ptr<const os::PathRules> prepared_;
  std::unique_ptr<net::Proxy> proxy_;
  /// By allowed directory.
  std::map<std::string, std::shared_ptr<const os::PrivateNetwork>> networks_;
};

}  // namespace deskhand
