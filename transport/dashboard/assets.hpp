#pragma once

#include <optional>
#include <string_view>

/// What the build has made of `web/`, held in the program itself.
namespace deskhand::transport {

struct Asset {
  std::string_view type;
  std::string_view bytes;
};

std::optional<Asset> dashboard_asset(std::string_view path);

/// One HTML document for all panels.
std::string_view panel_document();

}  // namespace deskhand::transport
