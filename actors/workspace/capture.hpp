#pragma once

#include "base/os/path_rules.hpp"
#include "storage/checkpoints.hpp"
#include "storage/contents.hpp"

namespace deskhand {

/// Finds what names hold, and keeps a copy of each file.
struct Capturer {
  const os::PathRules& paths;
  storage::Contents::Lease& lease;
  int64_t max_file_bytes;

  /// What lies behind a link counts as absent, and so do pipes, sockets and devices.
  Result<storage::BaselineEntry> capture(const std::string& real) const;

  /// On all cores if they are many. Fails if `should_stop`.
  Result<std::vector<storage::BaselineEntry>> capture_all(const std::vector<std::string>& reals,
                                                          const std::function<bool()>& should_stop) const;
};

}  // namespace deskhand
