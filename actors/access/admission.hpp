#pragma once

#include "actors/access/browsers.hpp"
#include "actors/access/credentials.hpp"
#include "actors/access/sign_ins.hpp"

namespace deskhand {

/// Who may come in over HTTP.
struct Admission {
  Admission(Context& context, std::unique_ptr<Credentials> known)
      : credentials(std::move(known)), sign_ins(*context.news), browsers(context.home) {}

  std::unique_ptr<Credentials> credentials;
  SignIns sign_ins;
  Browsers browsers;
};

}  // namespace deskhand
