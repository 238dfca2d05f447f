#pragma once

#include <vector>

#include "base/os/fd.hpp"

/// Unix sockets. A socket's path may be longer than the kernel's 108 bytes.
namespace deskhand::os {

enum class Framing : bool { stream, packets };

/// Takes the place of a socket file that is there already.
Result<Fd> listen_at(const std::string& path, Framing framing);
Result<Fd> connect_to(const std::string& path, Framing framing);
Result<std::pair<Fd, Fd>> packet_pair();
Result<std::pair<Fd, Fd>> stream_pair();

/// Whether a server could listen on it at 127.0.0.1.
bool is_port_free(uint16_t port);

void finish_sending(const Fd& socket);
/// What has arrived can still be read, and then the stream ends.
void finish_receiving(const Fd& socket);

/// As much as a stream takes without waiting. Returns the count.
size_t send_at_once(const Fd& socket, std::string_view bytes);

struct Packet {
  /// Empty when the other end is gone.
  std::string bytes;
  std::vector<Fd> fds;
};

inline constexpr size_t max_packet_bytes = 1 << 15;

enum class Patience : bool { wait, give_up };

/// `bytes` must not be empty.
Result<> send_packet(int socket, std::string_view bytes, const std::vector<int>& fds = {},
                     Patience patience = Patience::wait);
Packet receive_packet(int socket);

}  // namespace deskhand::os
