#include "base/version.hpp"

namespace deskhand {

std::string_view version() {
  return DESKHAND_VERSION;
}

}  // namespace deskhand
