#pragma once

#include "storage/runs.hpp"

namespace deskhand::agent {

/// For the run's last step. An agent that does not go on with a session of its own is told all that happened.
std::string prompt_for(const storage::RunRecord& run);

/// A title, an empty line and a body: the agent's draft in pr mode, else from the instruction.
std::string commit_message(const storage::RunRecord& run, std::string_view said);

}  // namespace deskhand::agent
