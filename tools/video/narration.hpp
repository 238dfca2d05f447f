#pragma once

#include "tools/video/project.hpp"

namespace deskhand::tools::video {

/// One scene's speech, as a file in the project's folder.
struct Speech {
  std::string name;
  int64_t duration_ms = 0;
};

Task<bool> has_voicevox(Call& call);

/// What has been spoken is kept, so a call that runs out of time can be repeated.
Task<std::vector<Speech>> narrate(Call& call, const Project& project);

}  // namespace deskhand::tools::video
