#pragma once

#include <variant>

#include "config/settings.hpp"
#include "storage/runs.hpp"

namespace deskhand::agent {

/// Whether the owner's policy lets the next agent try after this.
bool falls_through(const Settings::Autopilot& settings, storage::Verdict verdict);

/// The agents that the latest instruction has not yet been given to, in order.
std::vector<std::string> agents_left(const storage::RunRecord& run);

/// What follows the steps so far, all of which have ended: another step, or the run's end.
std::variant<storage::RunStep, storage::RunStatus> what_follows(const storage::RunRecord& run,
                                                                const Settings::Autopilot& settings);

}  // namespace deskhand::agent
