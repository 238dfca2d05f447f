#include "tools/files/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text/strings.hpp"
#include "tools/files/lines.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t context_lines = 3;
constexpr long most_differences = 600;

/// A step for each line of the diff: ' ', '-' or '+'. Myers's algorithm.
std::string steps_between(const Lines& a, const Lines& b) {
  const long a_size = std::ssize(a);
  const long b_size = std::ssize(b);
  // reach[d][(k + d) / 2] is how far into `a` diagonal k gets with d differences.
  std::vector<std::vector<long>> reach;
  const auto at = [&](long d, long k) { return reach[d][(k + d) / 2]; };
  const auto inserts = [&](long d, long k) {
    return k == -d || (k != d && at(d - 1, k - 1) < at(d - 1, k + 1));
  };
  const auto entry = [&](long d, long k) {
    return d == 0 ? 0 : (inserts(d, k) ? at(d - 1, k + 1) : at(d - 1, k - 1) + 1);
  };
  for (long d = 0; d <= most_differences; ++d) {
    reach.emplace_back();
    for (long k = -d; k <= d; k += 2) {
      long x = entry(d, k);
      while (x < a_size && x - k < b_size && a[x] == b[x - k]) ++x;
      reach.back().push_back(x);
      if (x < a_size || x - k < b_size) continue;
      std::string steps;
      for (long depth = d, diagonal = k; depth >= 0; --depth) {
        steps.append(at(depth, diagonal) - entry(depth, diagonal), ' ');
        if (depth == 0) break;
        steps += inserts(depth, diagonal) ? '+' : '-';
        diagonal += steps.back() == '+' ? 1 : -1;
      }
      std::ranges::reverse(steps);
      return steps;
    }
  }
  return std::string(a.size(), '-') + std::string(b.size(), '+');
}

/// Leaves out the lines that both texts start and end with, but for the context. Returns how many went from
/// the start.
size_t trim_common(std::string_view& before, std::string_view& after) {
  auto start = static_cast<size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  const size_t room = std::min(before.size(), after.size()) - start;
  auto end = static_cast<size_t>(
      std::mismatch(before.rbegin(), before.rbegin() + static_cast<long>(room), after.rbegin()).first -
      before.rbegin());
  for (size_t line = 0; line <= context_lines; ++line) {
    start = before.substr(0, start - (line > 0 && start > 0 ? 1 : 0)).rfind('\n') + 1;
    end = before.size() - (std::min(before.find('\n', before.size() - end), before.size() - 1) + 1);
  }
  const size_t skipped = text::count_newlines(before.substr(0, start));
  before = before.substr(start, before.size() - start - end);
  after = after.substr(start, after.size() - start - end);
  return skipped;
}

}  // namespace

std::string unified_diff(std::string_view before, std::string_view after) {
  if (before == after) return {};
  const size_t skipped = trim_common(before, after);
  const Lines a = lines_of(before);
  const Lines b = lines_of(after);
  const std::string steps = steps_between(a, b);
  const std::string gap((2 * context_lines) + 1, ' ');
  std::string diff;
  size_t x = 0;
  size_t y = 0;
  for (size_t done = 0, change = 0; (change = steps.find_first_not_of(' ', done)) != std::string::npos;) {
    const size_t begin = std::max(done + context_lines, change) - context_lines;
    const size_t last = steps.find_last_not_of(' ', steps.find(gap, change));
    const std::string_view hunk = std::string_view(steps).substr(begin, last + 1 + context_lines - begin);
    x += begin - done;
    y += begin - done;
    const auto range = [&](size_t first, char absent) {
      const size_t count = hunk.size() - static_cast<size_t>(std::ranges::count(hunk, absent));
      return fmt::format("{},{}", skipped + first + (count > 0 ? 1 : 0), count);
    };
    diff += fmt::format("@@ -{} +{} @@\n", range(x, '+'), range(y, '-'));
    for (const char step : hunk) {
      diff.append(1, step).append(step == '+' ? b[y] : a[x]);
      if (!diff.ends_with('\n')) diff += "\n\\ No newline at end of file\n";
      x += step == '+' ? 0 : 1;
      y += step == '-' ? 0 : 1;
    }
    done = begin + hunk.size();
  }
  return diff;
}

}  // namespace deskhand::tools
