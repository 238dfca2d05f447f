#define CAF_SUITE risk

#include "config/risk.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

namespace {

/// The confirmations needed at risks 0 to 4.
std::string row(Mode mode, bool approve_risk1) {
  std::string counts;
  for (int risk = 0; risk <= 4; ++risk) {
    counts += std::to_string(std::to_underlying(
        requirement_for({.mode = mode, .approve_risk1 = approve_risk1}, static_cast<Risk>(risk))));
  }
  return counts;
}

}  // namespace

CAF_TEST(the approval matrix) {
  CAF_CHECK_EQUAL(row(Mode::strict, false), "00112");
  CAF_CHECK_EQUAL(row(Mode::strict, true), "01112");
  CAF_CHECK_EQUAL(row(Mode::open, true), "00002");
  CAF_CHECK_EQUAL(row(Mode::yolo, true), "00000");
}

CAF_TEST(no circumstance loosens what it must not) {
  CAF_CHECK(holds([](bool approve_risk1, bool asks, bool is_unbounded, bool has_grant) {
    const auto risk = static_cast<Risk>(*rc::gen::inRange(0, 5));
    const Circumstances given{asks, is_unbounded, has_grant};
    const auto needed = [&](Mode mode, Risk at, Circumstances with) {
      return static_cast<int>(requirement_for({.mode = mode, .approve_risk1 = approve_risk1}, at, with));
    };
    RC_ASSERT(needed(Mode::yolo, risk, given) <= needed(Mode::open, risk, given));
    RC_ASSERT(needed(Mode::open, risk, given) <= needed(Mode::strict, risk, given));
    for (const Mode mode : {Mode::open, Mode::strict, Mode::yolo}) {
      if (risk != Risk::destroy)
        RC_ASSERT(needed(mode, risk, given) <=
                  needed(mode, static_cast<Risk>(std::to_underlying(risk) + 1), given));
      if (asks) RC_ASSERT(needed(mode, risk, given) >= 1);
      if (mode != Mode::yolo) RC_ASSERT(needed(mode, Risk::destroy, given) == 2);
      RC_ASSERT(needed(mode, risk, given) <= needed(mode, risk, {asks, is_unbounded, false}));
    }
  }));
}
