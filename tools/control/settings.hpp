#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools {

/// Replaces config.json, if this is valid, and puts it in force. Hold the turn "config" from reading it on.
Task<> save_config(Call& call, json::Document config);

/// Changes settings in one step. Each is a dotted key and its value, as `change_setting` takes them.
Task<json::Nothing> set_settings(Call& call, std::map<std::string, std::string> changes);

}  // namespace deskhand::tools
