#define CAF_SUITE lines

#include "base/text/lines.hpp"
#include "base/text/strings.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

CAF_TEST(lines come out the same however the stream is cut) {
  CAF_CHECK(holds([] {
    constexpr size_t limit = 6;
    const std::string stream = *text_of({"a", "bcd", "\n"});
    std::vector<std::string> expected;
    for (const std::string_view line : text::split(stream, '\n')) {
      if (!line.empty()) expected.emplace_back(line.size() > limit ? "too long" : line);
    }
    text::LineSplitter splitter(limit);
    std::vector<std::string> lines;
    for (std::string_view rest = stream; !splitter.has_ended();) {
      const std::string_view piece = rest.substr(0, *rc::gen::inRange<size_t>(1, 10));
      rest.remove_prefix(piece.size());
      splitter.feed(piece);
      while (const auto line = splitter.next()) lines.push_back(line->is_too_long ? "too long" : line->text);
    }
    RC_ASSERT(lines == expected);
  }));
}
