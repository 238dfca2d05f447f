#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools {

/// A folder's entries by name, without those that are hidden from this call.
Result<std::vector<os::Entry>> visible_entries(const Call& call, const std::string& real,
                                               const os::Fd& folder);

}  // namespace deskhand::tools
