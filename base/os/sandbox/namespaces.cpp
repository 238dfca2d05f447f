#include "base/os/sandbox/namespaces.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <functional>

#include "base/os/sockets.hpp"

namespace deskhand::os {
namespace {

Result<> put(const char* path, std::string_view value) {
  const Fd file = TRY(own(open(path, O_WRONLY | O_CLOEXEC), "open", path));
  return check(write(file.get(), value.data(), value.size()), "write", path);
}

Result<int> open_namespace(const char* path) {
  return TRY(own(open(path, O_RDONLY), "open", path)).release();
}

Result<int> enter_user_namespace(uint32_t uid, uint32_t gid) {
  const std::string uid_map = fmt::format("{} {} 1", uid, geteuid());
  const std::string gid_map = fmt::format("{} {} 1", gid, getegid());
  prctl(PR_SET_DUMPABLE, 1);  // or the maps would belong to root
  TRY(check(unshare(CLONE_NEWUSER), "create", "a user namespace"));
  TRY(put("/proc/self/setgroups", "deny"));
  TRY(put("/proc/self/uid_map", uid_map));
  TRY(put("/proc/self/gid_map", gid_map));
  return open_namespace("/proc/self/ns/user");
}

/// Runs `make` in a short-lived child, and returns the descriptors that it made.
Result<std::vector<Fd>> made_by_child(const std::function<Result<std::vector<int>>()>& make) {
  auto [ours, theirs] = TRY(packet_pair());
  const pid_t child = fork();
  TRY(check(child, "start", "a helper process"));
  if (child == 0) {
    const auto made = make();
    std::ignore =
        made ? send_packet(theirs.get(), "made", *made) : send_packet(theirs.get(), made.error().message);
    _exit(0);
  }
  theirs = {};
  Packet answer = receive_packet(ours.get());
  if (answer.fds.empty()) return fail(codes::no_sandbox, "{}", answer.bytes);
  return std::move(answer.fds);
}

Result<int> listen_on_loopback() {
  Fd listener = TRY(own(socket(AF_INET, SOCK_STREAM, 0), "create", "a socket"));
  ifreq device{.ifr_ifrn = {"lo"}, .ifr_ifru = {.ifru_flags = IFF_UP | IFF_RUNNING}};
  TRY(check(ioctl(listener.get(), SIOCSIFFLAGS, &device), "bring up", "the loopback"));
  const sockaddr_in address{AF_INET, htons(proxy_port), {htonl(INADDR_LOOPBACK)}, {}};
  TRY(check(bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind",
            "the proxy"));
  TRY(check(listen(listener.get(), SOMAXCONN), "listen on", "the proxy's port"));
  return listener.release();
}

}  // namespace

Result<Fd> make_program_namespace(uint32_t uid, uint32_t gid) {
  auto fds = TRY(made_by_child([&]() -> Result<std::vector<int>> {
    const int user = TRY(enter_user_namespace(uid, gid));
    TRY(put("/proc/sys/user/max_mnt_namespaces", "0"));
    return std::vector{user};
  }));
  return std::move(fds[0]);
}

Result<PrivateNetwork> make_private_network() {
  auto fds = TRY(made_by_child([]() -> Result<std::vector<int>> {
    const int user = TRY(enter_user_namespace(geteuid(), getegid()));
    TRY(check(unshare(CLONE_NEWNET), "create", "a network namespace"));
    const int net = TRY(open_namespace("/proc/self/ns/net"));
    return std::vector{user, net, TRY(listen_on_loopback())};
  }));
  return PrivateNetwork{std::move(fds[0]), std::move(fds[1]), std::move(fds[2])};
}

}  // namespace deskhand::os
