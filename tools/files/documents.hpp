#pragma once

#include "tools/files/page.hpp"

namespace deskhand::tools {

/// Whether a converter gives the text of a file with this name.
bool is_document(std::string_view path);

/// Runs that converter in the sandbox.
Task<Text<PageFacts>> read_document(Call& call, std::string real, PageRequest request);

}  // namespace deskhand::tools
