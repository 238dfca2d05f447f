#pragma once

#include "actors/road/call.hpp"

namespace deskhand {

/// Output from `begin` to `end`, redacted and cut between characters.
struct Excerpt {
  std::string text;
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Starts later than `offset` if that part was dropped. `state` bounds it, so that text and status agree.
Result<Excerpt> excerpt(const Call& call, const os::Spool& spool, const os::SpoolHeader& state,
                        uint64_t offset, size_t most);

/// Up to `most` bytes from the end.
Result<std::string> last_output(const Call& call, const os::Spool& spool, const os::SpoolHeader& state,
                                size_t most);

/// What the sandbox may have had to do with a failure that printed this; empty if nothing.
std::string sandbox_hint(const Call& call, std::string_view output, bool has_failed = true);

}  // namespace deskhand
