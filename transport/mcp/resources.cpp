#include "transport/mcp/resources.hpp"

#include "transport/dashboard/assets.hpp"
#include "transport/mcp/envelope.hpp"

namespace deskhand::transport {
namespace {

constexpr std::string_view panel_uri = "ui://deskhand/panel.html";
constexpr std::string_view panel_type = "text/html;profile=mcp-app";
constexpr std::string_view about =
    "A live view of Deskhand: status, approvals, changes, jobs, servers or an image.";

/// Each in the standard's words, then in ChatGPT's. The panel loads nothing.
json::Raw panel_meta() {
  return {json::object_of(
      "ui", json::Raw{R"({"prefersBorder":true,"csp":{"connectDomains":[],"resourceDomains":[]}})"},
      "openai/widgetPrefersBorder", true, "openai/widgetCSP",
      json::Raw{R"({"connect_domains":[],"resource_domains":[]})"}, "openai/widgetDescription", about)};
}

}  // namespace

std::optional<std::string> answer_about_resources(const std::string& id, std::string_view method,
                                                  json::View params, bool is_modern) {
  const auto list_of = [&](std::string_view name, const std::string& item) {
    return result_response(
        id, is_modern,
        {json::quote(name), ":[", item, "]", is_modern ? R"(,"ttlMs":0,"cacheScope":"private")" : ""});
  };
  if (method == "resources/templates/list") return list_of("resourceTemplates", "");
  if (method == "resources/list") {
    return list_of("resources", json::object_of("uri", panel_uri, "name", "panel", "description", about,
                                                "mimeType", panel_type, "_meta", panel_meta()));
  }
  if (method != "resources/read") return std::nullopt;
  if (params["uri"].text() != panel_uri) {
    return mcp::error_response(id,
                               is_modern ? mcp::RpcError::invalid_params : mcp::RpcError::unknown_resource,
                               "No such resource. Files are read with the tool `read`.");
  }
  return list_of("contents", json::object_of("uri", panel_uri, "mimeType", panel_type, "text",
                                             panel_document(), "_meta", panel_meta()));
}

}  // namespace deskhand::transport
