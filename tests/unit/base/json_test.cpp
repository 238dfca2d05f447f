#define CAF_SUITE json

#include "base/json/shape.hpp"
#include "base/text/utf8.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

struct Sample {
  std::string path;
  int64_t count = 3;
  std::vector<std::string> names;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.optional("maxResults", count, "How many.").within(1, 10);
    fields.optional("names", names);
  }
};

std::string complaint(const std::string& text) {
  return json::from_text<Sample>(text).error().message;
}

}  // namespace

CAF_TEST(nesting stops at the limit) {
  const auto nested = [](size_t depth) {
    return json::Document::parse(std::string(depth, '[') + std::string(depth, ']'));
  };
  CAF_CHECK(nested(128).has_value());
  CAF_CHECK(nested(129).error().message.contains("nesting"));
  CAF_CHECK(nested(1'000'000).error().message.contains("nesting"));
}

CAF_TEST(a syntax error names its line) {
  CAF_CHECK(complaint("{\r\n\"path\": \"a\",\r\n}").contains("line 3"));
}

CAF_TEST(a wrong argument is named) {
  CAF_CHECK(complaint(R"({"path":"a","max_results":1})").contains("Did you mean \"maxResults\""));
  CAF_CHECK(complaint(R"({"path":"a","maxResults":11})").contains("from 1 to 10"));
  CAF_CHECK(complaint(R"({"path":"a","names":["x",1]})").contains("names[1]"));
  CAF_CHECK(complaint(R"({"path":"a","path":"b"})").contains("twice"));
  CAF_CHECK(complaint("{}").contains("\"path\" is required"));
}

CAF_TEST(the schema follows the declaration) {
  CAF_CHECK_EQUAL(
      json::schema_of<Sample>(),
      R"({"type":"object","properties":{"path":{"type":"string"},"maxResults":{"type":"integer","minimum":1,)"
      R"("maximum":10,"description":"How many.","default":3},"names":{"type":"array","items":{"type":"string"}}},)"
      R"("required":["path"]})");
}

CAF_TEST(any bytes are written as JSON that reads back) {
  CAF_CHECK(holds([](const std::string& bytes) {
    const auto document = json::Document::parse(json::quote(bytes));
    RC_ASSERT(document.has_value());
    RC_ASSERT(std::string(document->root().text()) == text::repair_utf8(bytes));
  }));
}
