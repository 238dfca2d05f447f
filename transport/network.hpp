#pragma once

#include <functional>
#include <memory>

#include "base/os/fd.hpp"
#include "base/time.hpp"

namespace deskhand::transport {

/// The one thread that does a gateway's socket work. This header keeps Asio from its users.
class Network {
 public:
  enum class Ending : bool { leave_jobs, cancel_jobs };

  /// From now on SIGINT ends `run` with `cancel_jobs`, and SIGTERM and SIGHUP with `leave_jobs`.
  Network();
  ~Network();

  Ending run();
  /// Safe on any thread.
  void end(Ending ending);
  /// Runs `work` on this thread later, unless the loop has ended by then. Safe on any thread.
  void after(Millis delay, std::function<void()> work);
  /// Sends what is still queued, as far as the clients take it.
  void flush();

  /// Defined in link.hpp.
  struct Loop;
  Loop& loop() { return *loop_; }

 private:
  std::unique_ptr<Loop> loop_;
};

}  // namespace deskhand::transport
