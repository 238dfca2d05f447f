#pragma once

#include <mutex>

#include "base/lru_map.hpp"
#include "base/os/job/program.hpp"
#include "base/os/job/spool.hpp"
#include "base/os/path_rules.hpp"
#include "base/os/sandbox/namespaces.hpp"

namespace deskhand::os {

/// Where a program runs.
struct Enclosure {
  /// Nothing turns the sandbox off.
  std::optional<PathRules> rules;
  /// Nothing gives the computer's own network.
  std::shared_ptr<const PrivateNetwork> network;
  /// It shares /dev/shm only with others that are apart, and sees the sockets that its rules name.
  bool is_apart = false;

  bool operator==(const Enclosure&) const = default;
};

struct JobFiles {
  const Spool* output = nullptr;
  /// Nothing mixes standard error into `output`.
  const Spool* errors = nullptr;
  /// Where the keeper waits for later gateways. Empty if the job is to end with this one.
  std::string socket_path;
  /// If open, the program's standard input and output.
  std::array<Fd, 2> streams;
};

/// The one way to run a program for a caller. It keeps a few sandboxes warm, and builds a new one when the
/// rules or the folders that they concern have changed. Safe on any thread; it may block.
class Launcher {
 public:
  /// `own_program` must understand `spawner_argument`.
  explicit Launcher(const std::string& own_program);

  /// Returns the connection to a keeper that waits for Order::start.
  Result<Fd> launch(const Program& program, const Enclosure& enclosure, const JobFiles& files);

 private:
  struct Spawner;
  struct Recent {
    Enclosure enclosure;
    Witnesses witnesses;
    std::string signature;
  };

  Result<std::shared_ptr<Spawner>> spawner_for(const Enclosure& enclosure, bool rebuild);

  /// Open from the start, so that keepers match this gateway even after an upgrade.
  Fd own_program_;
  std::mutex mutex_;
  LruMap<std::shared_ptr<Spawner>> warm_{8};
  std::optional<Recent> recent_;
};

}  // namespace deskhand::os
