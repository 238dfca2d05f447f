#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools {

/// Adds or replaces a value, and puts it in force.
Task<json::Nothing> store_secret(Call& call, std::string name, std::string value);

}  // namespace deskhand::tools
