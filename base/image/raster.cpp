#include "base/image/raster.hpp"

#include <zlib.h>

#include <bit>

#include "base/text/encoding.hpp"

/// stb's own compression is slow and weak.
static unsigned char* deflate_for_stb(const unsigned char* bytes, int size, int* packed_size,
                                      int /*quality*/) {
  uLongf room = compressBound(size);
  auto* packed = static_cast<unsigned char*>(std::malloc(room));
  compress2(packed, &room, bytes, size, 3);
  *packed_size = static_cast<int>(room);
  return packed;
}

#define STBIW_ZLIB_COMPRESS deflate_for_stb
#define STBI_ONLY_PNG
#define STBI_ONLY_PNM
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

namespace deskhand::image {
namespace {

constexpr int channels = 3;

void append_to(void* text, void* bytes, int size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
}

/// The header is 25 big-endian words, as in X11's XWDFile.h; a table of colours follows it.
Result<Raster> decode_window_dump(std::string_view bytes) {
  enum Word : uint8_t {
    header_size,
    version,
    width = 4,
    height,
    byte_order = 7,
    pixel_bits = 11,
    row_bytes,
    red_mask = 14,
    colours = 19,
    count = 25
  };
  std::array<uint32_t, count> words{};
  bytes.copy(reinterpret_cast<char*>(words.data()), sizeof words);
  for (uint32_t& word : words) word = std::endian::native == std::endian::big ? word : std::byteswap(word);
  const size_t start = words[header_size] + (size_t{words[colours]} * 12);
  const size_t step = words[pixel_bits] / 8;
  if (words[version] != 7 || bytes.size() < start + (size_t{words[row_bytes]} * words[height]) ||
      step * words[width] > words[row_bytes])
    return fail(codes::image, "The screenshot is no picture.");
  if (step < channels || words[red_mask] != 0xFF0000 || words[byte_order] != 0)
    return fail(codes::image, "Only a screen of 24-bit colour can be captured.");
  Raster raster{{static_cast<int>(words[width]), static_cast<int>(words[height])},
                std::string(size_t{words[width]} * words[height] * channels, '\0')};
  char* out = raster.pixels.data();
  for (size_t y = 0; y < words[height]; ++y) {
    const char* in = bytes.data() + start + (y * words[row_bytes]);
    for (size_t x = 0; x < words[width]; ++x, in += step) out = std::reverse_copy(in, in + channels, out);
  }
  return raster;
}

}  // namespace

std::string_view type_of(std::string_view start) {
  if (start.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  if (start.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if ((start.starts_with("GIF87a") || start.starts_with("GIF89a")) && text::looks_binary(start))
    return "image/gif";
  return start.starts_with("RIFF") && start.size() >= 12 && start.substr(8, 4) == "WEBP" ? "image/webp" : "";
}

Size Size::within(int most) const {
  const double scale = std::min(1.0, static_cast<double>(most) / std::max(width, height));
  return {std::max(1, static_cast<int>(std::lround(width * scale))),
          std::max(1, static_cast<int>(std::lround(height * scale)))};
}

Result<Raster> Raster::decode(std::string_view bytes) {
  if (bytes.starts_with('\0')) return decode_window_dump(bytes);
  Raster raster;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                            &raster.size.width, &raster.size.height, nullptr, channels),
      stbi_image_free);
  if (!pixels) return fail(codes::image, "The screenshot is no picture.");
  raster.pixels.assign(reinterpret_cast<const char*>(pixels.get()),
                       static_cast<size_t>(raster.size.width) * raster.size.height * channels);
  return raster;
}

Raster Raster::resized(Size wanted) && {
  if (wanted == size) return std::move(*this);
  Raster smaller{wanted, std::string(static_cast<size_t>(wanted.width) * wanted.height * channels, '\0')};
  stbir_resize_uint8_generic(reinterpret_cast<const unsigned char*>(pixels.data()), size.width, size.height,
                             0, reinterpret_cast<unsigned char*>(smaller.pixels.data()), wanted.width,
                             wanted.height, 0, channels, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP,
                             STBIR_FILTER_TRIANGLE, STBIR_COLORSPACE_LINEAR, nullptr);
  return smaller;
}

std::string Raster::png() const {
  // Trying every filter on every row takes five times as long.
  static const int filter = stbi_write_force_png_filter = 2;
  std::ignore = filter;
  std::string bytes;
  stbi_write_png_to_func(append_to, &bytes, size.width, size.height, channels, pixels.data(), 0);
  return bytes;
}

std::string Raster::jpeg() const {
  std::string bytes;
  stbi_write_jpg_to_func(append_to, &bytes, size.width, size.height, channels, pixels.data(), 85);
  return bytes;
}

}  // namespace deskhand::image
