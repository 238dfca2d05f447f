#pragma once

#include "base/os/process.hpp"
#include "config/settings.hpp"

namespace deskhand {

/// The few variables of the gateway's `own` that programs get, and those that keep them from waiting for a
/// person.
os::Environment program_environment(const Settings& settings, const os::Environment& own);

/// What a program needs to reach the owner's desktop and ssh agent.
os::Environment session_environment(const os::Environment& own);

}  // namespace deskhand
