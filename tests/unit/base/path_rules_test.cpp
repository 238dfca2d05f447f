#define CAF_SUITE path_rules

#include "base/os/path_rules.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;
using os::Access;

namespace {

struct Fixture : Scratch {
  os::PathPolicy policy{root,
                        {{"/", Access::read_only}, {path("work"), Access::writable}},
                        {{path("work/keys"), Access::hidden}, {path("work/own"), Access::hidden, "", false}}};

  bool gives(Access access, std::string_view name, std::vector<os::PathRule> grants = {}) const {
    return os::PathRules(policy).with(std::move(grants)).rule_for(path(name)).access == access;
  }
};

}  // namespace

CAF_TEST_FIXTURE_SCOPE(rules, Fixture)

CAF_TEST(a rule covers whole names only) {
  CAF_CHECK(gives(Access::hidden, "work/keys/a"));
  CAF_CHECK(gives(Access::writable, "work/keys2"));
  CAF_CHECK(gives(Access::read_only, "workshop"));
}

CAF_TEST(an area below a guard does not open it) {
  policy.areas.push_back({path("work/keys/sub"), Access::writable});
  CAF_CHECK(gives(Access::hidden, "work/keys/sub/a"));
}

CAF_TEST(a grant lifts what it names and nothing below) {
  CAF_CHECK(gives(Access::read_only, "work/keys/a", {{path("work/keys/a"), Access::read_only}}));
  CAF_CHECK(gives(Access::hidden, "work/keys/b", {{path("work/keys/a"), Access::read_only}}));
  CAF_CHECK(gives(Access::hidden, "work/keys/a", {{path("work"), Access::writable}}));
  CAF_CHECK(gives(Access::hidden, "work/own/a", {{path("work/own/a"), Access::writable}}));
}

CAF_TEST(a guard follows the links of a dotfile manager) {
  const std::string target = write("work/dotfiles/id", "dummy");
  std::filesystem::create_directory(path("work/keys"));
  std::filesystem::create_symlink(target, path("work/keys/id"));
  CAF_CHECK(gives(Access::hidden, "work/dotfiles/id"));
  CAF_CHECK(gives(Access::writable, "work/dotfiles/other"));
}

CAF_TEST(a link that a caller could plant widens no area) {
  write("elsewhere/file", "");
  write("work/file", "");
  std::filesystem::create_symlink(path("elsewhere"), path("work/inner"));
  policy.areas.push_back({path("work/inner"), Access::writable});
  CAF_CHECK(gives(Access::read_only, "elsewhere/file"));
  std::filesystem::create_symlink(path("elsewhere"), path("owners"));
  policy.areas.push_back({path("owners"), Access::writable});
  CAF_CHECK(gives(Access::writable, "elsewhere/file"));
}

CAF_TEST_FIXTURE_SCOPE_END()
