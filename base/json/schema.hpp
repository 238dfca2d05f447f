#pragma once

#include "base/json/json.hpp"

namespace deskhand::json {

/// Checks a value against someone else's JSON Schema. A keyword that restricts, and that this does not know,
/// fails every value. Patterns run on RE2; the libraries' own engines recurse on the input.
Result<> check_against(View schema, View value, const std::string& name);

}  // namespace deskhand::json
