#pragma once

#include "tools/browser/page.hpp"

/// What a person's hands do to a page. Its scripts cannot tell the difference.
namespace deskhand::tools::browser {

Task<> hover(const Page& page, Located at);
Task<> click(const Page& page, Located at, std::string button = "left", int64_t count = 1);

/// Replaces what the field holds.
Task<> type_into(const Page& page, Located field, std::string text);

/// As in `Enter`, `a` or `Control+Shift+ArrowLeft`.
Task<> press(const Page& page, std::string chord);

/// `real` has passed the path rules. With `sha256`, no other content is sent.
Task<> upload(const Page& page, Located input, std::string real, std::string sha256 = {});

}  // namespace deskhand::tools::browser
