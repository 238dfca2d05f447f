#pragma once

#include <string>

namespace deskhand::tools::browser {

/// JavaScript for a member of in-page/main.ts, which it loads if need be.
std::string in_page(std::string_view member);

}  // namespace deskhand::tools::browser
