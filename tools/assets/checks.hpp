#pragma once

#include "base/image/raster.hpp"

namespace deskhand::tools::assets {

struct Picture {
  std::string_view mime_type;
  /// Zero for an SVG.
  image::Size size;
};

/// What these bytes are, by their content. An SVG that could run or load anything is refused.
Result<Picture> examine(std::string_view bytes);

/// Whether a file's ending suits the type.
Result<> check_ending(std::string_view path, std::string_view mime_type);

}  // namespace deskhand::tools::assets
