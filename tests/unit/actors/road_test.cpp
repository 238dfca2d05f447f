#define CAF_SUITE road

#include <future>

#include "actors/gateway.hpp"
#include "actors/road/call.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

struct Throws {
  static constexpr ToolInfo info{"throws", Risk::change, Profile::minimal, ""};
  WritablePath path;
  void describe(json::Fields& fields) { fields.required("path", path); }
  static Result<json::Nothing> run(const Call&) { throw std::runtime_error("on purpose"); }
};

/// Has no guard of its own.
struct Echo {
  static constexpr ToolInfo info{"echo", Risk::change, Profile::minimal, ""};
  WritablePath path;
  void describe(json::Fields& fields) { fields.required("path", path); }
  Result<Text<>> run(const Call& call) const {
    return Text<>{os::join(os::name_in(path.real), call.snapshot().token)};
  }
};

struct Fixture : Scratch {
  std::unique_ptr<Gateway> gateway =
      Gateway::open({root, path("state"), path("state"), path("state")}, std::nullopt,
                    {{"only", 2, {declare<Throws>(), declare<Echo>()}, {declare<Echo>("owner.echo")}}})
          .value();

  std::string call(std::string tool, std::string_view file) const {
    const json::Document arguments = json::Document::parse(fmt::format(R"({{"path":"{}"}})", file)).value();
    const auto answer = std::make_shared<std::promise<std::string>>();
    gateway->call({{}, std::move(tool), arguments, arguments.root()},
                  Reply<mcp::ToolResult>([answer](const Result<mcp::ToolResult>& result) {
                    answer->set_value(result ? result->content : result.error().code);
                  }));
    return answer->get_future().get();
  }
};

}  // namespace

CAF_TEST_FIXTURE_SCOPE(roads, Fixture)

CAF_TEST(an exception fails that call alone and frees its file) {
  CAF_CHECK(call("throws", "a").contains("on purpose"));
  CAF_CHECK(call("echo", "a").contains("\"a/"));
}

CAF_TEST(the road guards and redacts for a tool that does neither) {
  CAF_CHECK(call("echo", "state/token").contains("PATH_DENIED"));
  CAF_CHECK_EQUAL(call("echo", "a"), R"([{"type":"text","text":"a/[REDACTED:gateway-token]"}])");
}

CAF_TEST(an owner operation is no tool) {
  CAF_CHECK_EQUAL(call("owner.echo", "a"), "UNKNOWN_TOOL");
}

CAF_TEST_FIXTURE_SCOPE_END()
