#include "actors/downstream/shaping.hpp"

#include <re2/re2.h>

#include "actors/road/catalog.hpp"
#include "base/crypto.hpp"
#include "base/text/strings.hpp"

namespace deskhand::downstream {
namespace {

constexpr std::string_view mark = "x-mcp-header";

std::string header_value(json::View value) {
  static const RE2 plain(R"(([!-~]([ -~]*[!-~])?)?)");
  const std::string text = value.string() ? std::string(value.text()) : value.dump();
  return RE2::FullMatch(text, plain) && !text.starts_with("=?base64?")
             ? text
             : fmt::format("=?base64?{}?=", crypto::base64(text));
}

/// Visits each marked property, with the argument that it describes.
void visit_marks(json::View schema, json::View argument,
                 const std::function<void(json::View, json::View)>& visit) {
  for (const auto& [name, property] : schema["properties"].members()) {
    if (property[mark].exists()) visit(property, argument[name]);
    visit_marks(property, argument[name], visit);
  }
}

}  // namespace

void write_value(json::Writer& out, json::View value) {
  if (value.is_object()) {
    write_members(out.begin_object(), value);
    out.end_object();
  } else if (value.is_array()) {
    out.begin_array();
    for (const json::View item : value.items()) write_value(out, item);
    out.end_array();
  } else {
    out.value(value);
  }
}

void write_members(json::Writer& out, json::View object, Keys left_out) {
  const std::string_view type = object["type"].text();
  for (const auto& [key, value] : object.members()) {
    if (std::ranges::count(left_out, key) > 0) continue;
    // By chance, a piece of these can look like a key.
    const bool is_opaque = (key == "data" && (type == "image" || type == "audio")) ||
                           (key == "blob" && object["uri"].exists()) || key == "requestState" ||
                           key == "nextCursor";
    if (is_opaque && value.string()) {
      out.key(key).raw(value.dump());
    } else {
      write_value(out.key(key), value);
    }
  }
}

std::string redacted(json::View object, const Redactor& redactor, Keys left_out) {
  json::Writer out(redactor.filter());
  write_members(out.begin_object(), object, left_out);
  return out.end_object().take();
}

void write_tool(json::Writer& out, json::View tool, std::string_view name,
                const Settings::McpServer& server) {
  write_members(out.begin_object().key("name").string(name), tool, {"name", "annotations", "execution"});
  write_annotations(out, static_cast<Risk>(server.risk_of(tool["name"].text())));
  out.end_object();
}

std::string relayed_capabilities(json::View capabilities) {
  json::Writer out;
  out.begin_object();
  for (const char* key : {"elicitation", "sampling", "roots"}) {
    if (capabilities[key].exists()) out.key(key).value(capabilities[key]);
  }
  return out.end_object().take();
}

net::Headers request_headers(std::string_view method, json::View params, json::View tools) {
  net::Headers headers;
  const json::View name = params[method == "resources/read" ? "uri" : "name"];
  if (name.string()) headers["Mcp-Name"] = header_value(name);
  if (method != "tools/call") return headers;
  for (const json::View tool : tools.items()) {
    if (tool["name"].text() != name.text()) continue;
    visit_marks(tool["inputSchema"], params["arguments"], [&](json::View property, json::View argument) {
      if (argument.exists() && !argument.is_null())
        headers[fmt::format("Mcp-Param-{}", property[mark].text())] = header_value(argument);
    });
  }
  return headers;
}

bool has_valid_header_marks(json::View tool) {
  static const RE2 token(R"([\w!#$%&'*+.^`|~-]+)");
  std::set<std::string> names;
  bool is_valid = true;
  visit_marks(tool["inputSchema"], {}, [&](json::View property, json::View) {
    const std::string name = text::ascii_lower(property[mark].text());
    const std::string_view type = property["type"].text();
    is_valid = is_valid && RE2::FullMatch(name, token) && names.insert(name).second &&
               (type == "string" || type == "integer" || type == "boolean");
  });
  return is_valid;
}

}  // namespace deskhand::downstream
