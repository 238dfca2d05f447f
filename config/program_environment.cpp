#include "config/program_environment.hpp"

#include <re2/re2.h>

namespace deskhand {

os::Environment program_environment(const Settings& settings, const os::Environment& own) {
  static const RE2 allowed(
      "HOME|USER|LOGNAME|PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ|XDG_(CONFIG|DATA|CACHE|STATE)_HOME|VIRTUAL_ENV|"
      "CONDA_PREFIX|(JAVA|CARGO|RUSTUP|PNPM|VOLTA|ANDROID)_HOME|GOPATH|GOROOT|NVM_DIR|PYENV_ROOT|"
      "SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_CONFIG_GLOBAL|(?i:(https?|no)_proxy)");
  os::Environment environment = {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                                 {"LANG", "C.UTF-8"},
                                 {"SHELL", "/bin/bash"},
                                 {"TERM", "dumb"},
                                 {"PAGER", "cat"},
                                 {"GIT_PAGER", "cat"},
                                 {"EDITOR", "false"},
                                 {"VISUAL", "false"},
                                 {"GIT_EDITOR", "true"},
                                 {"GIT_TERMINAL_PROMPT", "0"}};
  for (const auto& [name, value] : own) {
    const bool holds_login = value.contains('@') && (name.ends_with("_proxy") || name.ends_with("_PROXY"));
    if (RE2::FullMatch(name, allowed) && !holds_login) environment[name] = value;
  }
  if (!settings.shell.path.empty()) environment["PATH"] = settings.shell.path;
  return environment;
}

os::Environment session_environment(const os::Environment& own) {
  os::Environment session;
  for (const char* name : {"SSH_AUTH_SOCK", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR",
                           "DBUS_SESSION_BUS_ADDRESS"}) {
    if (const auto found = own.find(name); found != own.end() && !found->second.empty())
      session.insert(*found);
  }
  return session;
}

}  // namespace deskhand
