#define CAF_SUITE layering

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;

namespace {

/// Whether a file may include a header, both named from the top of the repository.
bool may_include(std::string_view file, std::string_view header) {
  static const std::map<std::string_view, int> layers = {{"base", 0},   {"config", 1}, {"storage", 2},
                                                         {"actors", 3}, {"tools", 4},  {"transport", 4}};
  static const std::map<std::string_view, std::string_view> confined = {
      {"rapidjson/", "base/json/"},    {"caf/", "actors/"},
      {"lmdb.h", "storage/"},          {"boost/beast", "transport/http/"},
      {"sodium", "base/crypto"},       {"sys/", "base/os/"},
      {"linux/", "base/os/"},          {"unistd.h", "base/os/"},
      {"actors/actor.hpp", "actors/"}, {"actors/interfaces.hpp", "actors/"}};
  for (const auto& [library, home] : confined) {
    if (header.starts_with(library)) return file.starts_with(home);
  }
  const std::string_view from = text::take_until(file, '/');
  const std::string_view to = text::take_until(header, '/');
  return to != "tests" && (!layers.contains(to) || from == to || layers.at(to) < layers.at(from));
}

}  // namespace

CAF_TEST(the rule refuses what it should) {
  CAF_CHECK(may_include("tools/git/git.cpp", "actors/context.hpp"));
  CAF_CHECK(!may_include("tools/git/git.cpp", "transport/serve.hpp"));
  CAF_CHECK(!may_include("transport/serve.cpp", "tools/families.hpp"));
  CAF_CHECK(!may_include("config/home.cpp", "storage/store.hpp"));
  CAF_CHECK(!may_include("tools/git/git.cpp", "caf/all.hpp"));
}

CAF_TEST(every include keeps to its layer) {
  const RE2 include(R"re((?m)^#include [<"]([^>"]+))re");
  size_t includes = 0;
  for (const char* folder : {"base", "config", "storage", "actors", "tools", "transport"}) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(os::join(DESKHAND_SOURCE, folder))) {
      if (!entry.path().native().ends_with("pp")) continue;
      const std::string file(os::relative_to(entry.path().native(), DESKHAND_SOURCE));
      const std::string content = os::read_trusted(entry.path()).value();
      re2::StringPiece rest(content);
      for (std::string header; RE2::FindAndConsume(&rest, include, &header); ++includes) {
        if (!may_include(file, header)) CAF_ERROR(file << " includes " << header);
      }
    }
  }
  CAF_CHECK_GREATER(includes, 300U);
}
