#pragma once

#include "actors/context.hpp"

namespace deskhand::transport {

/// Keeps the tunnel that the settings ask for running, and publishes its state in the context. Its program is
/// a job that ends with the gateway, however that ends. It starts no thread while there is no tunnel.
class Tunnel {
 public:
  Tunnel(Context& context, uint16_t port);
  /// Returns when the program has gone.
  ~Tunnel();

  /// Starts afresh if what the tunnel depends on has changed, or `anyway`. Safe on any thread.
  void review(bool anyway);

 private:
  struct Run;

  Context& context_;
  const uint16_t port_;
  std::mutex mutex_;
  std::string plan_;
  std::stop_source current_;
  /// One run at a time, so that a program has gone before the next starts.
  Workers runner_{1};
  std::shared_ptr<void> subscription_;
};

}  // namespace deskhand::transport
