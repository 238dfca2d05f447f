#include "transport/cli/user_unit.hpp"

#include "actors/road/policy.hpp"
#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "config/protected_paths.hpp"
#include "transport/cli/desktop.hpp"

namespace deskhand::transport::cli {
namespace {

std::string quoted(std::string word) {
  for (const auto& [from, to] :
       {std::pair{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}, {"\r", "\\r"}, {"%", "%%"}})
    word = text::replace_all(word, from, to);
  return "\"" + word + "\"";
}

}  // namespace

UserUnit::UserUnit(Home home) : home_(std::move(home)) {
  const std::string settings = os::variable("XDG_CONFIG_HOME");
  const bool is_usual = home_.given_root == os::join(home_.user, ".deskhand");
  path_ = fmt::format("{}/systemd/user/deskhand{}.service",
                      settings.starts_with('/') ? settings : os::join(home_.user, ".config"),
                      is_usual ? "" : "-" + crypto::sha256_hex(home_.root).substr(0, 8));
}

bool UserUnit::is_possible() {
  const std::string runtime = os::variable("XDG_RUNTIME_DIR");
  return !runtime.empty() && os::inspect(os::join(runtime, "systemd"));
}

bool UserUnit::is_installed() const {
  return os::inspect(path_).has_value();
}

Result<> UserUnit::control(const char* verb, bool names_unit) const {
  std::vector<std::string> words = {"systemctl", "--user", verb};
  if (names_unit) words.emplace_back(os::name_in(path_));
  return run_trusted(home_, std::move(words));
}

Result<> UserUnit::install() const {
  std::string variables = fmt::format("Environment={}\n", quoted("DESKHAND_HOME=" + home_.given_root));
  // These move what the sandbox hides, and systemd may not have them.
  const auto needed = path_variables(TRY(load_settings(home_)));
  for (const auto& [name, value] : os::own_environment()) {
    if (needed.contains(name))
      variables += fmt::format("Environment={}\n", quoted(fmt::format("{}={}", name, value)));
  }
  const std::string unit = fmt::format(R"([Unit]
Description=Deskhand MCP gateway

[Service]
Type=notify
ExecStart={} serve
{}Restart=on-failure
RestartSec=2
# Jobs outlive the gateway, and its being killed for memory.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
)",
                                       quoted(os::own_program()), variables);
  TRY(control("daemon-reload", false));
  TRY(os::put_file(TRY(os::real_path(path_)), unit, 0644));
  const Result<> enabled = control("enable");
  if (!enabled) TRY(remove());
  return enabled;
}

Result<> UserUnit::remove() const {
  if (!is_installed()) return {};
  // A systemd that cannot be reached finds the unit gone at the next login.
  std::ignore = control("disable");
  std::filesystem::remove(path_);
  std::ignore = control("daemon-reload", false);
  return {};
}

Result<> UserUnit::start() const {
  // systemd may not have seen the last gateway end yet, and `start` would then do nothing.
  return control("restart");
}

}  // namespace deskhand::transport::cli
