#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools::video {

Tool publish_tool();

}  // namespace deskhand::tools::video
