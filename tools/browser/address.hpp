#pragma once

#include "tools/browser/page.hpp"

namespace deskhand::tools::browser {

/// The URL that a caller means by an address or a path, if the rules let the browser open it.
Result<std::string> checked_url(Call& call, const std::string& given);

/// Returns once the page has loaded, or has taken long.
Task<> navigate(Page& page, std::string url);

}  // namespace deskhand::tools::browser
