#pragma once

#include <functional>

#include "base/os/fd.hpp"

namespace deskhand::transport {

/// Carries MCP between standard input and output and a gateway, until the input ends and is answered. If the
/// gateway goes, the calls in flight get an error and are not resent, and the next message connects again.
Result<> pump_stdio(const std::function<Result<os::Fd>()>& connect);

}  // namespace deskhand::transport
