#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace deskhand {

using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Millis = std::chrono::milliseconds;

/// Milliseconds since the Unix epoch: the form in which times are stored.
int64_t epoch_ms();

/// UTC, as in 2027-01-04T18:49:25.123Z. Such texts sort by time.
std::string iso_time(int64_t ms);

/// A local time in strptime's `format`. What that leaves out is as at `now_ms`, but for the seconds.
std::optional<int64_t> local_time_ms(const std::string& text, const char* format, int64_t now_ms);

}  // namespace deskhand
