#pragma once

#include <string_view>

namespace deskhand {

std::string_view version();

}  // namespace deskhand
