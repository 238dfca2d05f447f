#pragma once

#include "base/result.hpp"

namespace deskhand::image {

/// The MIME type of a PNG, JPEG, GIF or WebP that starts so; otherwise empty.
std::string_view type_of(std::string_view start);

struct Size {
  int width = 0;
  int height = 0;

  /// Of the same shape, with no side longer than `most`.
  Size within(int most) const;
  bool operator==(const Size&) const = default;
};

/// Three bytes a pixel.
struct Raster {
  Size size;
  std::string pixels;

  /// A PNG, a PPM or an X window dump that a trusted program made.
  static Result<Raster> decode(std::string_view bytes);
  Raster resized(Size wanted) &&;
  std::string png() const;
  std::string jpeg() const;
};

}  // namespace deskhand::image
