#include "base/os/poller.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>

namespace deskhand::os {
namespace {

int add(const Fd& epoll, int fd) {
  epoll_event event{EPOLLIN, {.fd = fd}};
  return epoll_ctl(epoll.get(), EPOLL_CTL_ADD, fd, &event);
}

}  // namespace

Poller::Poller() : epoll_(epoll_create1(EPOLL_CLOEXEC)), stop_(eventfd(0, EFD_CLOEXEC)) {
  add(epoll_, stop_.get());
}

Poller::~Poller() {
  eventfd_write(stop_.get(), 1);
  if (thread_.joinable()) thread_.join();
}

Result<> Poller::watch(int fd, Readable readable) {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  TRY(check(add(epoll_, fd), "watch", "a job"));
  watched_[fd] = std::move(readable);
  return {};
}

bool Poller::is_idle() {
  const std::lock_guard lock(mutex_);
  return watched_.empty();
}

void Poller::run() {
  for (;;) {
    epoll_event event{};
    if (epoll_wait(epoll_.get(), &event, 1, -1) != 1) continue;
    const int fd = event.data.fd;
    if (fd == stop_.get()) return;
    std::unique_lock lock(mutex_);
    Readable& readable = watched_.at(fd);
    lock.unlock();
    if (readable()) continue;
    lock.lock();
    epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, fd, nullptr);
    watched_.erase(fd);
  }
}

}  // namespace deskhand::os
