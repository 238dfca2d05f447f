#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "base/os/fd.hpp"

namespace deskhand::os {

/// One thread, started on demand, that waits on many descriptors.
class Poller {
 public:
  /// Runs on that thread while the descriptor is readable, until it returns false. It must own the
  /// descriptor.
  using Readable = std::move_only_function<bool()>;

  Poller();
  ~Poller();

  Result<> watch(int fd, Readable readable);

  bool is_idle();

 private:
  void run();

  Fd epoll_;
  Fd stop_;
  std::mutex mutex_;
  std::map<int, Readable> watched_;
  std::thread thread_;
};

}  // namespace deskhand::os
