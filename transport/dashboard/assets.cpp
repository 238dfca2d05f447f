#include "transport/dashboard/assets.hpp"

#include "base/embed.hpp"

DESKHAND_EMBED(page, "index.html");
DESKHAND_EMBED(script, "app.js");
DESKHAND_EMBED(style, "app.css");
DESKHAND_EMBED(icon, "icon.svg");
DESKHAND_EMBED(panel, "panel.html");

namespace deskhand::transport {

std::optional<Asset> dashboard_asset(std::string_view path) {
  if (path == "/") return Asset{"text/html; charset=utf-8", page()};
  if (path == "/app.js") return Asset{"text/javascript; charset=utf-8", script()};
  if (path == "/app.css") return Asset{"text/css; charset=utf-8", style()};
  if (path == "/icon.svg") return Asset{"image/svg+xml", icon()};
  return std::nullopt;
}

std::string_view panel_document() {
  return panel();
}

}  // namespace deskhand::transport
