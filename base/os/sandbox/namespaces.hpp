#pragma once

#include "base/os/fd.hpp"

namespace deskhand::os {

/// The id that root has in the sandbox, so that no program believes that it may do anything.
inline constexpr uint32_t root_stand_in = 1000;

inline constexpr uint16_t proxy_port = 3128;

/// A user namespace in which this process's ids appear as `uid` and `gid`. It allows no mount namespace, from
/// which a program could rename what the sandbox has pinned.
Result<Fd> make_program_namespace(uint32_t uid, uint32_t gid);

/// A network with nothing but a loopback. It lasts as long as these descriptors or a process in it.
struct PrivateNetwork {
  Fd user_namespace;
  Fd net_namespace;
  /// Listens inside, on `proxy_port`.
  Fd proxy_listener;
};

Result<PrivateNetwork> make_private_network();

}  // namespace deskhand::os
