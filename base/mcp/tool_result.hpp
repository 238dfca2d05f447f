#pragma once

#include "base/json/shape.hpp"

namespace deskhand::mcp {

/// `result` and `error` are a downstream server's: `structured` is then the whole of that member of the
/// response.
enum class Form : uint8_t { parts, result, error };
DESKHAND_ENUM_NAMES(Form, "parts", "result", "error");

/// The parts of a tool's result as finished JSON, so that a transport only copies them.
struct ToolResult {
  std::string content = "[]";
  /// Empty for none.
  std::string structured;
  /// For `_meta.deskhand`; empty for none.
  std::string meta;
  bool is_error = false;
  Form form = Form::parts;
};

struct Image {
  std::string mime_type;
  std::string base64;
};

std::string content_of(std::string_view text, const Image* image = nullptr);

/// {"error":{"code":...,"message":...}}
std::string error_json(const Error& error, json::Writer::Filter filter = {});
ToolResult error_result(const Error& error);

}  // namespace deskhand::mcp
