#pragma once

#include "actors/gateway.hpp"

namespace deskhand::transport {

/// The first words of the line that `serve` prints once it takes calls.
inline constexpr std::string_view ready_line = "Deskhand is listening at ";

struct ServeOptions {
  std::optional<uint16_t> port;
  std::optional<uint16_t> dashboard_port;
  std::optional<Workspace> workspace;
  /// Serve this process's standard input in place of HTTP, and end with it.
  bool on_stdio = false;
  bool needs_token = true;
};

/// Runs a gateway with all its ways in, until it is told to stop.
Result<> serve(const Home& home, const std::vector<Family>& families, const ServeOptions& options);

/// Opens the home, waiting a little while a command or a stopping gateway has it. Null if a gateway serves
/// it.
Result<std::unique_ptr<Gateway>> open_unless_served(const Home& home,
                                                    const std::optional<Workspace>& workspace,
                                                    const std::vector<Family>& families);

}  // namespace deskhand::transport
