#pragma once

#include "actors/access/sign_ins.hpp"
#include "transport/http/site.hpp"

/// What the owner's browser shows during a sign-in. No page can give consent, and none has a script.
namespace deskhand::transport::oauth {

inline constexpr std::string_view wait_path = "/oauth/wait";

/// It goes on to `wait_path` at once, and stays in view while that waits.
HttpResponse code_page(const SignIn& request);

HttpResponse problem_page(std::string_view words);

}  // namespace deskhand::transport::oauth
