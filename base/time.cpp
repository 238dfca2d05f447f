#include "base/time.hpp"

#include <fmt/format.h>

#include <ctime>

namespace deskhand {

int64_t epoch_ms() {
  return std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string iso_time(int64_t ms) {
  const std::chrono::sys_time<Millis> time{Millis(ms)};
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

std::optional<int64_t> local_time_ms(const std::string& text, const char* format, int64_t now_ms) {
  const std::time_t now = now_ms / 1000;
  std::tm parts{};
  localtime_r(&now, &parts);
  parts.tm_sec = 0;
  parts.tm_isdst = -1;
  if (strptime(text.c_str(), format, &parts) == nullptr) return std::nullopt;
  return int64_t{std::mktime(&parts)} * 1000;
}

}  // namespace deskhand
