#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace deskhand {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Millis = std::chrono::milliseconds;

/// Milliseconds since the Unix epoch: the form in which times are stored.
int64_t epoch_ms();

/// UTC, as in 2027-01-04T18:49:25.123Z. Such texts sort by time.
std::string iso_time(int64_t ms);

}  // namespace deskhand
