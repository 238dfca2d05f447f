#pragma once

#include "base/net/proxy.hpp"
#include "base/os/poller.hpp"
#include "base/os/sandbox/launcher.hpp"

namespace deskhand {

class Call;

/// How one program's confinement differs from its call's.
struct Confinement {
  /// Hidden paths that it may read, in place of the conversation's grants. It is then apart too.
  std::vector<std::string> logins;
  /// It gets a sandbox that no caller's job shares, the sockets that its rules name, and the computer's
  /// network, so it must run nothing that a caller can change.
  bool is_apart = false;
  /// The owner has freed it from the sandbox.
  bool is_exempt = false;
  /// In any mode, it reaches these hosts and nothing else.
  std::optional<std::vector<std::string>> only_hosts;
};

/// The allowed directory whose programs share a network in strict mode; empty if `folder` is in none.
std::string network_of(const Call& call, const std::string& folder);

/// Puts a call's programs where its rules and grants say. Safe on any thread.
class Programs {
 public:
  explicit Programs(const std::string& own_program) : launcher_(own_program) {}

  /// Completes the program's environment, and returns the connection to its keeper.
  Result<os::Fd> launch(const Call& call, os::Program program, const os::JobFiles& files,
                        const Confinement& confinement);

  /// Waits on the keepers.
  os::Poller poller;

 private:
  void make_toolchain_folders(const Call& call);
  Result<std::shared_ptr<const os::PrivateNetwork>> network_for(const Call& call, os::Program& program,
                                                                const Confinement& confinement);

  os::Launcher launcher_;
  std::mutex mutex_;
  /// The rules under which the folders were last made.
  std::shared_ptr<const os::PathRules> prepared_;
  std::unique_ptr<net::Proxy> proxy_;
  /// By allowed directory.
  std::map<std::string, std::shared_ptr<const os::PrivateNetwork>> networks_;
};

}  // namespace deskhand
