#define CAF_SUITE line_finder

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "tests/unit/support/testing.hpp"
#include "tools/search/line_finder.hpp"

using namespace deskhand;
using namespace deskhand::testing;

CAF_TEST(the fast paths find the lines that a plain search finds) {
  CAF_CHECK(holds([](bool is_regex, bool ignore_case) {
    const std::string text = *text_of({"foo", "FOO", "bar", "Été", "été", " ", "1", "\n", "\n", "\r\n"});
    const std::string query = one_of({"foo", "foo bar", "été", "^foo", "bar$", "foo|\\d", "(foo|bar)1", "^$",
                                      "o\\s+b", "f.*r", "x*", "[^a]bar"});
    RE2::Options options;
    options.set_literal(!is_regex);
    options.set_case_sensitive(!ignore_case);
    const RE2 plain(query, options);
    std::vector<size_t> expected;
    for (std::string_view line : text::split(text, '\n')) {
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (RE2::PartialMatch(std::string(line), plain)) expected.push_back(line.data() - text.data());
    }
    std::vector<size_t> found;
    tools::LineFinder::compile(query, is_regex, ignore_case)
        ->find(text, 0, [&](const tools::LineFinder::Hit& hit) {
          found.push_back(hit.line_begin);
          return true;
        });
    RC_ASSERT(found == expected);
  }));
}
