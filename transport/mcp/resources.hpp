#pragma once

#include "base/json/json.hpp"

namespace deskhand::transport {

/// The response to a request about Deskhand's one resource, the panels' document. Nothing for other methods.
std::optional<std::string> answer_about_resources(const std::string& id, std::string_view method,
                                                  json::View params, bool is_modern);

}  // namespace deskhand::transport
