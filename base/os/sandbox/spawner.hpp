#pragma once

#include <string_view>

namespace deskhand::os {

/// `deskhand` runs as a spawner when this is its first argument, and `spawner_confined` or not its second.
inline constexpr std::string_view spawner_argument = "--spawner";
inline constexpr std::string_view spawner_confined = "confined";
inline constexpr int spawner_socket = 3;
/// The spawner's first packet; any other is the reason why it cannot work.
inline constexpr std::string_view spawner_ready = "ready";

/// Lives in a warm sandbox and keeps one keeper forked ahead, which takes the next request from
/// `spawner_socket`. It ends when the gateway closes that socket; the keepers go on.
[[noreturn]] void run_spawner(bool confined);

/// Whether this kernel can keep programs from abstract sockets, which no mount hides.
bool can_scope_sockets();

}  // namespace deskhand::os
