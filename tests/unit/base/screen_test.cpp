#define CAF_SUITE screen

#include "base/text/screen.hpp"
#include "base/text/utf8.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

CAF_TEST(the screen is what a person would see) {
  CAF_CHECK_EQUAL(text::render_screen("\x1B]0;title\x07\x1B[0;1;3;4;38;2;1;2;3;48;2;4;5;6;58;2;7;8;9m10%\r99%"
                                      "\r\n\x1B[5b語e\u0301x\x1B[D\x1B[K",
                                      4, 20),
                  "99%\n語e\u0301");
}

CAF_TEST(only lines that scrolled off since the offset come with it) {
  CAF_CHECK_EQUAL(text::render_screen("1\r\n2\r\n3\r\n4\r\n5", 2, 20), "1\n2\n3\n4\n5");
  CAF_CHECK_EQUAL(text::render_screen("1\r\n2\r\n3\r\n4\r\n5", 2, 20, 9), "3\n4\n5");
}

CAF_TEST(no output harms the terminal) {
  CAF_CHECK(holds([] {
    std::string output;
    for (int part = 0; part < 200; ++part) {
      output += one_of({"a",     "語",     "\u0301",      "😀",          "\u200D",   "\t",     "\b",
                        "\r",    "\n",     "\xFF",        "\xC2\x9B",    "\x1B",     "\0337",  "\0338",
                        "\x1BM", "\x1B#6", "\x1B[?1049h", "\x1B[?1049l", "\x1B[?7l", "\x1B[4h"});
      const std::vector<std::string> numbers = {"", "0", "1", "2", "5", "10", "999"};
      output += "\x1B[" + one_of(numbers) + one_of({"", ";" + one_of(numbers)}) + *rc::gen::inRange('@', 't');
    }
    RC_ASSERT(text::is_utf8(text::render_screen(output, 5, 10)));
  }));
}
