#include "base/os/sockets.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/os/files.hpp"
#include "base/os/paths.hpp"

namespace deskhand::os {
namespace {

constexpr size_t max_packet_fds = 8;

struct alignas(cmsghdr) FdSpace {
  std::array<char, CMSG_SPACE(max_packet_fds * sizeof(int))> bytes{};
};

Result<Fd> attach(const std::string& path, Framing framing, int (*operation)(int, const sockaddr*, socklen_t),
                  std::string_view action) {
  const Fd folder = TRY(open_exact(std::string(parent_of(path)), O_PATH));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", folder.get(),
                   name_in(path));
  const int type = framing == Framing::stream ? SOCK_STREAM : SOCK_SEQPACKET;
  Fd made = TRY(own(socket(AF_UNIX, type | SOCK_CLOEXEC, 0), action, path));
  TRY(check(operation(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), action,
            path));
  return made;
}

Result<std::pair<Fd, Fd>> pair_of(int type) {
  std::array<int, 2> ends{};
  TRY(check(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()), "create", "a socket pair"));
  return std::pair(Fd(ends[0]), Fd(ends[1]));
}

}  // namespace

Result<Fd> listen_at(const std::string& path, Framing framing) {
  unlink(path.c_str());
  Fd listener = TRY(attach(path, framing, bind, "listen at"));
  TRY(check(listen(listener.get(), SOMAXCONN), "listen at", path));
  return listener;
}

Result<Fd> connect_to(const std::string& path, Framing framing) {
  return attach(path, framing, connect, "connect to");
}

bool is_port_free(uint16_t port) {
  const Fd probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int yes = 1;
  setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  return bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

Result<std::pair<Fd, Fd>> packet_pair() {
  return pair_of(SOCK_SEQPACKET);
}

Result<std::pair<Fd, Fd>> stream_pair() {
  return pair_of(SOCK_STREAM);
}

void finish_receiving(const Fd& socket) {
  shutdown(socket.get(), SHUT_RD);
}

size_t send_at_once(const Fd& socket, std::string_view bytes) {
  return std::max<ssize_t>(send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT), 0);
}

void finish_sending(const Fd& socket) {
  shutdown(socket.get(), SHUT_WR);
}

Result<> send_packet(int socket, std::string_view bytes, const std::vector<int>& fds, Patience patience) {
  iovec part{const_cast<char*>(bytes.data()), bytes.size()};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  FdSpace space;
  if (!fds.empty()) {
    const size_t size = std::min(fds.size(), max_packet_fds) * sizeof(int);
    message.msg_control = &space;
    message.msg_controllen = CMSG_SPACE(size);
    const cmsghdr header{.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(&space, &header, sizeof header);
    std::memcpy(space.bytes.data() + sizeof header, fds.data(), size);
  }
  const int flags = MSG_NOSIGNAL | (patience == Patience::wait ? 0 : MSG_DONTWAIT);
  return check(TEMP_FAILURE_RETRY(sendmsg(socket, &message, flags)), "send to", "another process");
}

Packet receive_packet(int socket) {
  std::array<char, max_packet_bytes> buffer;
  iovec part{buffer.data(), buffer.size()};
  FdSpace space;
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = &space, .msg_controllen = sizeof space};
  const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
  if (size <= 0) return {};
  Packet packet{{buffer.data(), static_cast<size_t>(size)}};
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
    std::vector<int> fds((header->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(fds.data(), CMSG_DATA(header), fds.size() * sizeof(int));
    for (const int fd : fds) packet.fds.emplace_back(fd);
  }
  return packet;
}

}  // namespace deskhand::os
