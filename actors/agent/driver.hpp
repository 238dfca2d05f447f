#pragma once

#include "actors/context.hpp"
#include "base/async/task.hpp"

namespace deskhand::agent {

/// Takes a run from wherever its record stands to its end, storing each step and announcing it by RunMoved.
/// `cancel` ends it as cancelled. When the gateway closes it returns, and leaves the run to the next one.
Task<> drive(Context& context, storage::RunRecord run, std::stop_source cancel,
             std::shared_ptr<Workers> workers);

}  // namespace deskhand::agent
