#pragma once

#include "base/net/http_client.hpp"
#include "config/redactor.hpp"
#include "config/settings.hpp"

/// Rewriting what passes between a server and a client.
namespace deskhand::downstream {

using Keys = std::initializer_list<std::string_view>;

/// Writes an object's members, less `left_out`. Images and opaque states pass the writer's filter untouched.
void write_members(json::Writer& out, json::View object, Keys left_out = {});
void write_value(json::Writer& out, json::View value);
/// The object as JSON, by `write_members`.
std::string redacted(json::View object, const Redactor& redactor, Keys left_out = {});

/// A tool's entry in a list, under `name`, with the hints that follow from the owner's risk.
void write_tool(json::Writer& out, json::View tool, std::string_view name, const Settings::McpServer& server);

/// Those of a client's capabilities that can be relayed.
std::string relayed_capabilities(json::View capabilities);

/// What a modern request repeats in its headers. `tools` say which arguments.
net::Headers request_headers(std::string_view method, json::View params, json::View tools);

/// A modern HTTP client must drop a tool whose `x-mcp-header` marks are wrong.
bool has_valid_header_marks(json::View tool);

}  // namespace deskhand::downstream
