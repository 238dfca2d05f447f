#include "tools/browser/script.hpp"

#include <fmt/format.h>

#include "base/embed.hpp"

DESKHAND_EMBED(in_page_script, "in-page.js");

namespace deskhand::tools::browser {

std::string in_page(std::string_view member) {
  return fmt::format("(globalThis.deskhand ||= (() => {{ {}; return script }})()).{}", in_page_script(),
                     member);
}

}  // namespace deskhand::tools::browser
