#pragma once

#include "actors/job/job_handle.hpp"
#include "tools/video/narration.hpp"

namespace deskhand::tools::video {

/// Writes the captions, and gives the job that makes the video and its thumbnail. It prints its progress.
Result<JobOrder> render_order(Call& call, const Project& project, const std::vector<Speech>& speeches);

}  // namespace deskhand::tools::video
