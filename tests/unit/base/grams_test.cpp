#define CAF_SUITE grams

#include "base/tree/grams.hpp"
#include "base/text/strings.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;
using tree::Grams;

CAF_TEST(no piece of a text is ever ruled out in any case) {
  CAF_CHECK(holds([] {
    const std::string text = *text_of({"a", "Bc", "_x9", "[", " ", "\n", "é", std::string(300, 'z')}) + "end";
    const std::string piece =
        text.substr(*rc::gen::inRange<size_t>(0, text.size()), *rc::gen::inRange<size_t>(1, 40));
    const Grams grams(text);
    RC_ASSERT(grams.may_hold(Grams::Probe(piece)));
    RC_ASSERT(grams.may_hold(Grams::Probe(text::ascii_lower(piece))));
  }));
}

CAF_TEST(a filter takes under a tenth of its text and rules out what is absent) {
  std::string text;
  for (int i = 0; i < 20'000; ++i) text += fmt::format("const value{} = compute({});\n", i, i * 7);
  const size_t before = Grams::total_bytes();
  {
    const Grams grams(text);
    CAF_CHECK_LESS(Grams::total_bytes() - before, text.size() / 10);
    CAF_CHECK(!grams.may_hold(Grams::Probe("anotherIdentifier")));
  }
  CAF_CHECK_EQUAL(Grams::total_bytes(), before);
}
