#include "base/mcp/tool_result.hpp"

namespace deskhand::mcp {

std::string content_of(std::string_view text, const Image* image) {
  json::Writer out;
  out.begin_array().begin_object().key("type").string("text").key("text").string(text).end_object();
  if (image != nullptr) {
    out.begin_object().key("type").string("image").key("mimeType").string(image->mime_type);
    out.key("data").string(image->base64).end_object();
  }
  return out.end_array().take();
}

std::string error_json(const Error& error, json::Writer::Filter filter) {
  json::Writer out(std::move(filter));
  out.begin_object()
      .key("error")
      .begin_object()
      .key("code")
      .string(error.code)
      .key("message")
      .string(error.message);
  return out.end_object().end_object().take();
}

ToolResult error_result(const Error& error) {
  std::string data = error_json(error);
  return {content_of(data), std::move(data), {}, true};
}

}  // namespace deskhand::mcp
