#define CAF_SUITE diff

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "tests/unit/support/testing.hpp"
#include "tools/files/diff.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

/// Applies a diff strictly: at the lines that it names, with all its context.
std::string patched(std::string_view text, const std::string& diff) {
  static const RE2 header(R"(@@ -(\d+),(\d+) .*)");
  constexpr std::string_view no_newline = "\\ No newline at end of file\n";
  std::string result;
  size_t line = 0;
  for (std::string_view rest = diff; !rest.empty();) {
    std::string step(text::take_until(rest, '\n'));
    if (size_t first = 0, count = 0; RE2::FullMatch(step, header, &first, &count)) {
      for (; line + (count > 0 ? 1 : 0) < first; ++line)
        result.append(text::take_until(text, '\n')).append("\n");
      continue;
    }
    if (rest.starts_with(no_newline)) {
      rest.remove_prefix(no_newline.size());
    } else {
      step += '\n';
    }
    if (step[0] != '-') result += step.substr(1);
    if (step[0] == '+') continue;
    RC_ASSERT(text.starts_with(step.substr(1)));
    text.remove_prefix(step.size() - 1);
    ++line;
  }
  return result.append(text);
}

}  // namespace

CAF_TEST(a diff turns the one text into the other) {
  CAF_CHECK(holds([] {
    const auto lines = text_of({"a\n", "b\n", "c\n", "\n", "d"});
    const std::string start = *lines;
    const std::string middle = *lines;
    const std::string end = *lines;
    const std::string before = start + *lines + middle + *lines + end;
    const std::string after = start + *lines + middle + end;
    RC_ASSERT(patched(before, tools::unified_diff(before, after)) == after);
  }));
}

CAF_TEST(far changes get a hunk each with three lines around) {
  CAF_CHECK_EQUAL(
      tools::unified_diff("0\n1\n2\n3\nx\n4\n5\n6\n7\n8\n9\n0\ny", "0\n1\n2\n3\nX\n4\n5\n6\n7\n8\n9\n0\n"),
      "@@ -2,7 +2,7 @@\n 1\n 2\n 3\n-x\n+X\n 4\n 5\n 6\n@@ -10,4 +10,3 @@\n 8\n 9\n 0\n-y\n\\ No newline at "
      "end of file\n");
}
