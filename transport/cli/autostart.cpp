#include "transport/cli/commands.hpp"
#include "transport/cli/user_unit.hpp"

namespace deskhand::transport::cli {

Result<> autostart_enable(OwnerClient& client, const Options& options) {
  if (!UserUnit::is_possible())
    return fail(codes::not_ready,
                "This session has no systemd. Have your own start-up run `deskhand start`.");
  // A gateway that could not start again must not be stopped.
  TRY(load_settings(client.home()));
  TRY(UserUnit(client.home()).install());
  TRY(client.stop(false));
  TRY(client.start());
  if (!options.json)
    say("Deskhand starts when you log in. To keep it running after you log out: loginctl enable-linger");
  return {};
}

Result<> autostart_disable(OwnerClient& client, const Options&) {
  TRY(UserUnit(client.home()).remove());
  say("Deskhand no longer starts when you log in.");
  return {};
}

Result<> autostart_status(OwnerClient& client, const Options& options) {
  const UserUnit unit(client.home());
  if (options.json) {
    say(json::object_of("enabled", unit.is_installed(), "unit", unit.path()));
  } else {
    say(unit.is_installed() ? "Enabled: " + unit.path() : "Disabled.");
  }
  return {};
}

}  // namespace deskhand::transport::cli
