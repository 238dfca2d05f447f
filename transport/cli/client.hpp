#pragma once

#include "actors/gateway.hpp"
#include "base/text/lines.hpp"

namespace deskhand::transport {

/// The owner's connection to the gateway of one home.
class OwnerClient {
 public:
  OwnerClient(Home home, std::vector<Family> families)
      : home_(std::move(home)), families_(std::move(families)) {}

  const Home& home() const { return home_; }
  const std::vector<Family>& families() const { return families_; }

  /// Connects, if a gateway is running.
  bool is_running();

  /// Starts one in the background unless one is running.
  Result<> start(std::optional<int64_t> port = std::nullopt);

  /// Returns when the gateway has let go of the home.
  Result<> stop(bool cancel_jobs);

  /// With no gateway running, it opens the home itself, until this object goes.
  Result<json::Document> call(std::string_view operation, const std::string& arguments = "{}");

  /// Closes the home if `call` opened it, so that a gateway can start.
  void let_go() { embedded_.reset(); }

  /// A connection that speaks MCP, to a gateway started if need be.
  Result<os::Fd> connect_as_caller();

 private:
  Home home_;
  std::vector<Family> families_;
  os::Fd socket_;
  text::LineSplitter lines_;
  std::unique_ptr<Gateway> embedded_;
};

}  // namespace deskhand::transport
