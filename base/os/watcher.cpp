#include "base/os/watcher.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace deskhand::os {
namespace {

constexpr uint32_t name_events = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
// A write through a mapping shows only when its file is closed.
constexpr uint32_t all_events =
    name_events | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF;

constexpr uint32_t zfs_magic = 0x2FC12FC1;
constexpr uint32_t bcachefs_magic = 0xCA451A4E;
constexpr auto local_file_systems = std::to_array<uint32_t>(
    {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, TMPFS_MAGIC,
     OVERLAYFS_SUPER_MAGIC, ECRYPTFS_SUPER_MAGIC, zfs_magic, bcachefs_magic});

}  // namespace

Result<Watcher> Watcher::open() {
  Watcher watcher;
  watcher.events_ = TRY(own(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "watch", "files"));
  watcher.mounts_ = TRY(own(::open("/proc/self/mounts", O_RDONLY | O_CLOEXEC), "watch", "the mounts"));
  return watcher;
}

Result<int> Watcher::add(const Fd& folder) const {
  struct statfs system{};
  TRY(check(fstatfs(folder.get(), &system), "inspect", "a file system"));
  if (std::ranges::count(local_file_systems, static_cast<uint32_t>(system.f_type)) == 0)
    return fail(codes::io, "This file system does not report every change.");
  const int watch = inotify_add_watch(events_.get(), fmt::format("/proc/self/fd/{}", folder.get()).c_str(),
                                      all_events | IN_EXCL_UNLINK);
  TRY(check(watch, "watch", "a directory"));
  return watch;
}

void Watcher::remove(int watch) const {
  inotify_rm_watch(events_.get(), watch);
}

void Watcher::wait() const {
  pollfd events{events_.get(), POLLIN};
  poll(&events, 1, -1);
}

bool Watcher::drain(const std::function<void(const Event&)>& hear) const {
  constexpr size_t largest_event = sizeof(inotify_event) + NAME_MAX + 1;
  pollfd mounts{mounts_.get(), POLLPRI};
  bool is_whole = poll(&mounts, 1, 0) == 0;
  alignas(inotify_event) std::array<char, 1 << 16> buffer;
  for (;;) {
    const ssize_t size = read(events_.get(), buffer.data(), buffer.size());
    if (size <= 0) return is_whole && errno == EAGAIN;
    for (ssize_t at = 0; at < size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(buffer.data() + at);
      at += static_cast<ssize_t>(sizeof *event + event->len);
      is_whole = is_whole && (event->mask & IN_Q_OVERFLOW) == 0;
      hear({event->wd, event->len > 0 ? event->name : "", (event->mask & name_events) != 0});
    }
    // With room to spare the queue was empty. Reading on could chase a busy writer for ever.
    if (static_cast<size_t>(size) + largest_event <= buffer.size()) return is_whole;
  }
}

}  // namespace deskhand::os
