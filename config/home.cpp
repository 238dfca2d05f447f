#include "config/home.hpp"

namespace deskhand {

Result<Home> Home::from(const os::Environment& environment) {
  const auto user = environment.find("HOME");
  if (user == environment.end() || !user->second.starts_with('/')) {
    return fail(codes::invalid, "HOME must be set to your home folder.");
  }
  const auto chosen = environment.find("DESKHAND_HOME");
  const bool is_chosen = chosen != environment.end() && !chosen->second.empty();
  Home home{TRY(os::real_path(user->second))};
  home.given_root = os::absolute(is_chosen ? chosen->second : "~/.deskhand",
                                 is_chosen ? os::working_folder() : "/", home.user);
  home.state = home.root = TRY(os::real_path(home.given_root));
  if (os::is_within(home.user, home.root)) {
    return fail(codes::invalid,
                "DESKHAND_HOME is hidden from callers, so it cannot hold your home folder. Choose another.");
  }
  return home;
}

}  // namespace deskhand
