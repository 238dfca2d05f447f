#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "transport/cli/commands.hpp"
#include "transport/stdio/pump.hpp"

namespace deskhand::transport::cli {

Result<> serve(OwnerClient& client, const Options& options) {
  return transport::serve(client.home(), client.families(), options.serve);
}

Result<> workspace(OwnerClient& client, const Options& options) {
  constexpr uint16_t default_port = 8788;
  ServeOptions serving = options.serve;
  Workspace& flags = serving.workspace.emplace(options.workspace);
  Home home = client.home();
  flags.root = TRY(os::real_path(os::absolute(flags.root, os::working_folder(), home.user)));
  TRY(os::open_folder(flags.root));
  home.state = os::join(home.workspaces(), crypto::sha256_hex(flags.root).substr(0, 16));
  if (options.flag) {
    TRY(os::make_folders(home.state, os::private_folder));
    say(TRY(load_key(home.token())));
    return {};
  }
  serving.on_stdio = options.transport == "stdio";
  serving.port = serving.port.value_or(default_port);
  return transport::serve(home, options.toolbox.workspace(flags), serving);
}

Result<> start(OwnerClient& client, const Options& options) {
  TRY(client.start(options.serve.port));
  return status(client, options);
}

Result<> stop(OwnerClient& client, const Options&) {
  const bool was_running = client.is_running();
  TRY(client.stop(true));
  say(was_running ? "Deskhand has stopped." : "Deskhand was not running.");
  return {};
}

Result<> restart(OwnerClient& client, const Options& options) {
  // A gateway that could not start again must not be stopped.
  TRY(load_settings(client.home()));
  const auto port =
      client.is_running() ? TRY(client.call("gateway.status")).root()["chosenPort"].integer() : std::nullopt;
  TRY(client.stop(false));
  TRY(client.start(port));
  return status(client, options);
}

Result<> status(OwnerClient& client, const Options& options) {
  if (!client.is_running()) {
    if (options.json) say(R"({"pid": null, "mcpUrl": null, "dashboardUrl": null})");
    return fail(codes::not_found, "Deskhand is not running. Start it with `deskhand start`.");
  }
  const json::Document document = TRY(client.call("gateway.status"));
  const json::View facts = document.root();
  if (options.json) {
    say(facts.pretty());
    return {};
  }
  say(fmt::format("Deskhand {} is running at {} (pid {}; mode {}, profile {}, sandbox {}).",
                  facts["version"].text(), facts["mcpUrl"].text(), facts["pid"].dump(), facts["mode"].text(),
                  facts["profile"].text(), facts["sandbox"].text()));
  if (facts["publicUrl"].string()) say(fmt::format("Its public URL is {}", facts["publicUrl"].text()));
  if (facts["paused"].boolean() == true) say("All callers are paused until `deskhand resume`.");
  for (const json::View warning : facts["warnings"].items())
    say(fmt::format("{} {}", styled(Style::doubtful, "Warning:"), one_line(warning.text(), 4000)));
  return {};
}

Result<> stdio(OwnerClient& client, const Options&) {
  return pump_stdio([&] { return client.connect_as_caller(); });
}

}  // namespace deskhand::transport::cli
