#include "tools/assets/checks.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "base/text/xml.hpp"

namespace deskhand::tools::assets {
namespace {

constexpr std::string_view svg_type = "image/svg+xml";
constexpr std::string_view svg_space = "http://www.w3.org/2000/svg";

/// Read from the header alone: decoding a stranger's picture has no place in the gateway. Zero if it is cut
/// short.
image::Size size_of(std::string_view bytes, std::string_view type) {
  const auto byte = [&](size_t at) -> int {
    return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0;
  };
  const auto big = [&](size_t at) { return (byte(at) << 8) | byte(at + 1); };
  const auto little = [&](size_t at) { return byte(at) | (byte(at + 1) << 8); };
  if (type == "image/png")
    return bytes.contains("IEND") && big(16) + big(20) == 0 ? image::Size{big(18), big(22)} : image::Size();
  if (type == "image/gif")
    return bytes.contains(std::string_view("\0;", 2)) ? image::Size{little(6), little(8)} : image::Size();
  if (type == "image/webp") {
    if (bytes.size() < 8 + static_cast<size_t>(little(4)) + (static_cast<size_t>(little(6)) << 16)) return {};
    if (byte(15) == 'X') return {little(24) + (byte(26) << 16) + 1, little(27) + (byte(29) << 16) + 1};
    if (byte(15) == 'L')
      return {(little(21) & 0x3FFF) + 1, (((little(22) >> 6) | (byte(24) << 10)) & 0x3FFF) + 1};
    return {little(26) & 0x3FFF, little(28) & 0x3FFF};
  }
  for (size_t at = 2; byte(at) == 0xFF; at += byte(at + 1) == 0xFF ? 1 : 2 + big(at + 2)) {
    const int marker = byte(at + 1);
    const bool is_frame = marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
    if (is_frame && bytes.substr(at).contains("\xFF\xD9")) return {big(at + 7), big(at + 5)};
  }
  return {};
}

Result<> check_style(std::string_view css) {
  static const RE2 harmless(R"((?i)url\(\s*["']?(#|data:(image/(png|jpeg|gif|webp)|font/\w+);))");
  static const RE2 reaching(R"((?i)\\|@import|(url|image-set|src|expression)\s*\(|javascript:)");
  std::string rest(css);
  RE2::GlobalReplace(&rest, harmless, "");
  return RE2::PartialMatch(rest, reaching) ? fail(codes::image, "its style loads something from elsewhere")
                                           : Result<>();
}

Result<> check_element(const text::XmlElement& element) {
  static const RE2 active("(?i)script|foreignObject|iframe|embed|object|handler|listener");
  static const RE2 inner_link(R"((?is)#.*|data:image/(png|jpeg|gif|webp);.*)");
  static const RE2 web_link("(?is)https?://.*");
  static const RE2 unsafe_to_animate(R"((?i)\s*(.*href|on.*|style)\s*)");
  static const RE2 styling(R"((?is)url\s*\(|\\.*\()");
  // Editors and charts keep words there, formulas too, and no viewer reads them as CSS.
  static const RE2 prose("aria-.*|data-.*|label|title|content");
  if (element.depth == 0 && element.name != "svg") return fail(codes::image, "it is XML, but no SVG");
  if (RE2::FullMatch(std::string(element.name), active) || element.space.ends_with("/xhtml") ||
      element.space.ends_with("/MathML"))
    return fail(codes::image, "it has a <{}> element", element.name);
  // Pasted into HTML, an element without a namespace may be one of HTML's.
  static const RE2 from_html(
      "(?i)img|link|meta|base|form|audio|video|body|frame|frameset|input|button|source");
  if ((element.space.empty() || element.space == svg_space) &&
      RE2::FullMatch(std::string(element.name), from_html))
    return fail(codes::image, "it has a <{}> element", element.name);
  for (const auto& [given, content] : element.attributes) {
    const std::string name = text::ascii_lower(given), value(content);
    if (name.starts_with("on")) return fail(codes::image, "it has the event handler {}", given);
    if (name == "attributename" && RE2::FullMatch(value, unsafe_to_animate))
      return fail(codes::image, "it animates {}", value);
    if ((name == "href" || name == "src" || name == "base") && !RE2::FullMatch(value, inner_link) &&
        (element.name != "a" || !RE2::FullMatch(value, web_link)))
      return fail(codes::image, "its <{}> refers to something outside it", element.name);
    if (name == "style" || (RE2::PartialMatch(value, styling) && !RE2::FullMatch(name, prose)))
      TRY(check_style(value));
  }
  return {};
}

}  // namespace

Result<Picture> examine(std::string_view bytes) {
  if (const std::string_view type = image::type_of(bytes); !type.empty()) {
    const image::Size size = size_of(bytes, type);
    if (size.width == 0 || size.height == 0)
      return fail(codes::image, "The {} is cut short or damaged.", type);
    return Picture{type, size};
  }
  bool is_svg = false;
  const auto read =
      text::read_xml(bytes, {[&](const text::XmlElement& element) {
                               is_svg = is_svg || element.name == "svg";
                               return check_element(element);
                             },
                             [](std::string_view name, std::string_view css) {
                               return text::ascii_lower(name) == "style" ? check_style(css) : Result<>();
                             }});
  if (read) return Picture{svg_type};
  if (!is_svg && !bytes.contains("<svg"))
    return fail(codes::image, "That is not a PNG, JPEG, WebP, GIF or SVG picture.");
  return fail(codes::image, "The SVG is refused: {}.", read.error().message);
}

Result<> check_ending(std::string_view path, std::string_view mime_type) {
  const std::string ending = text::ascii_lower(path.substr(path.rfind('.') + 1));
  const std::string_view usual = mime_type == svg_type ? "svg" : mime_type.substr(mime_type.find('/') + 1);
  if (ending == usual || (ending == "jpg" && usual == "jpeg")) return {};
  return fail(codes::image, "The picture is {}, so its name must end in .{}.", mime_type, usual);
}

}  // namespace deskhand::tools::assets
