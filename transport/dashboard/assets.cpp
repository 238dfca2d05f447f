#include "transport/dashboard/assets.hpp"

// The assembler reads the file, since compiling it as an array would take seconds.
#define DESKHAND_EMBED(name, file)                                                           \
  asm(".pushsection .rodata\n" #name "_begin: .incbin \"" DESKHAND_WEB "/" file "\"\n" #name \
      "_end:\n.popsection");                                                                 \
  extern "C" const char name##_begin[], name##_end[]

DESKHAND_EMBED(page, "index.html");
DESKHAND_EMBED(script, "app.js");
DESKHAND_EMBED(style, "app.css");
DESKHAND_EMBED(icon, "icon.svg");
DESKHAND_EMBED(panel, "panel.html");

namespace deskhand::transport {

std::optional<Asset> dashboard_asset(std::string_view path) {
  if (path == "/") return Asset{"text/html; charset=utf-8", {page_begin, page_end}};
  if (path == "/app.js") return Asset{"text/javascript; charset=utf-8", {script_begin, script_end}};
  if (path == "/app.css") return Asset{"text/css; charset=utf-8", {style_begin, style_end}};
  if (path == "/icon.svg") return Asset{"image/svg+xml", {icon_begin, icon_end}};
  return std::nullopt;
}

std::string_view panel_document() {
  return {panel_begin, panel_end};
}

}  // namespace deskhand::transport
