#pragma once

#include "config/settings.hpp"

namespace deskhand {

/// What the owner has taken from one credential. They only ever narrow the settings.
struct Limits {
  std::optional<Profile> profile;
  /// A real path.
  std::optional<std::string> folder;
  bool read_only = false;

  void describe(json::Fields& fields) {
    fields.optional("profile", profile);
    fields.optional("folder", folder);
    fields.optional("readOnly", read_only);
  }
};

}  // namespace deskhand
