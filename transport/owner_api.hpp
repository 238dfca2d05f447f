#pragma once

#include "actors/gateway.hpp"

namespace deskhand::transport {

/// Runs an owner operation. `respond` gets its JSON, or {"error":...}, on another thread.
void call_as_owner(Gateway& gateway, std::string way, std::string operation, std::string arguments,
                   std::function<void(bool succeeded, std::string json)> respond);

/// The same, waiting for the answer.
std::string call_as_owner(Gateway& gateway, std::string operation, std::string arguments);

}  // namespace deskhand::transport
