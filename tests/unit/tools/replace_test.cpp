#define CAF_SUITE replace

#include "tools/files/replace.hpp"
#include "base/text/strings.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

std::string after(std::string text, const tools::Replacement& replacement) {
  const auto count = tools::replace(text, replacement, 1 << 20);
  return count ? text : count.error().message;
}

std::string with_lf(const std::string& text) {
  return text::replace_all(text, "\r\n", "\n");
}

}  // namespace

CAF_TEST(line endings do not change what an edit means or bytes outside it) {
  CAF_CHECK(holds([] {
    const auto lines = text_of({"a", "b", "\n", "\r\n"});
    const std::string before = *lines;
    const std::string old = "<" + *lines + ">";
    const std::string behind = *lines;
    const std::string fresh = with_lf(*lines);
    const std::string result = after(before + old + behind, {with_lf(old), fresh});
    RC_ASSERT(with_lf(result) == with_lf(before) + fresh + with_lf(behind));
    RC_ASSERT(result.starts_with(before) && result.ends_with(behind));
  }));
}

CAF_TEST(new lines take the ending around them) {
  CAF_CHECK_EQUAL(after("a\r\nb\nc\r\n", {"a\nb\nc", "a\nB\nc\nd"}), "a\r\nB\nc\r\nd\r\n");
  CAF_CHECK_EQUAL(after("a\r\nb", {"b", "b\nc"}), "a\r\nb\r\nc");
  CAF_CHECK_EQUAL(after("a\r\nb\r\n", {"\r\n", "\n", true}), "a\nb\n");
}

CAF_TEST(a failure says where to look) {
  CAF_CHECK(after("x\naaa\n", {"aa", "b"}).contains("lines 2 and 2"));
  CAF_CHECK(after("one\nint total = sum(a, b);\nthree\n", {"int total = sum(a,b);", ""})
                .contains("2\tint total = sum(a, b);"));
}
