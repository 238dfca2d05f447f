#include "base/os/terminal.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {
namespace {

void print_state(json::View tunnel, const Options& options) {
  if (options.json) return say(tunnel.pretty());
  const std::string_view state = tunnel["state"].text();
  if (state == "off") return say("The tunnel is off, so only this computer can connect.");
  say(fmt::format("The tunnel is {} ({}){}{}", state, tunnel["provider"].text(),
                  tunnel["url"].text().empty() ? "." : ": ", tunnel["url"].text()));
  if (!tunnel["problem"].text().empty()) say(one_line(tunnel["problem"].text(), 2000));
}

Result<> report_when_up(OwnerClient& client, const Options& options) {
  print_state(TRY(await_tunnel(client)).root(), options);
  return {};
}

}  // namespace

Result<json::Document> await_tunnel(OwnerClient& client) {
  const Progress progress("Opening the tunnel");
  json::Document tunnel = TRY(client.call("tunnel.status"));
  for (std::string told; tunnel.root()["state"].text() == "starting";
       tunnel = TRY(client.call("tunnel.status"))) {
    if (const std::string_view problem = tunnel.root()["problem"].text();
        std::exchange(told, problem) != problem && !problem.empty())
      TRY(os::write_all(2, fmt::format("{}{}\n", os::is_terminal(2) ? "\n" : "", one_line(problem, 2000))));
    std::this_thread::sleep_for(Millis(20));
  }
  if (tunnel.root()["state"].text() != "up") {
    return fail(codes::not_ready,
                "The tunnel did not open. {} Deskhand keeps trying until `deskhand tunnel stop`.",
                tunnel.root()["problem"].text());
  }
  // A new name takes a while to resolve.
  const Instant limit = Clock::now() + Millis(TRY(load_settings(client.home())).tunnel.start_timeout_ms);
  for (Millis pause(50);; pause = std::min(pause * 2, Millis(1000))) {
    const auto tested = client.call("tunnel.test");
    if (tested) return tunnel;
    if (Clock::now() + pause > limit)
      return fail(codes::io, "The tunnel is open, but its test fails. {} Try `deskhand tunnel test` shortly.",
                  tested.error().message);
    std::this_thread::sleep_for(pause);
  }
}

Result<> tunnel_status(OwnerClient& client, const Options& options) {
  const json::Document tunnel = TRY(client.call("tunnel.status"));
  print_state(tunnel.root(), options);
  if (options.json) return {};
  say("");
  print_table(tunnel.root()["providers"], false, "", {"PROVIDER", "URL", "PROGRAM"},
              [](json::View provider) -> Row {
                return {std::string(provider["id"].text()),
                        provider["stable"].boolean() == true ? "stays" : "changes",
                        one_line(provider["path"].string().value_or(provider["install"].text()), 1000)};
              });
  return {};
}

Result<> tunnel_start(OwnerClient& client, const Options& options) {
  // In a script, the command itself is the owner's word.
  if (!confirm("Put this gateway on the internet? Clients still need your consent or your token.",
               options.assumes_yes || !os::is_terminal(0)))
    return fail(codes::invalid, "Nothing was changed.");
  TRY(client.start());
  TRY(client.call("tunnel.start", options.name.empty() ? "{}" : json::object_of("provider", options.name)));
  return report_when_up(client, options);
}

Result<> tunnel_stop(OwnerClient& client, const Options& options) {
  print_state(TRY(client.call("tunnel.stop")).root(), options);
  return {};
}

Result<> tunnel_restart(OwnerClient& client, const Options& options) {
  TRY(client.start());
  TRY(client.call("tunnel.restart"));
  return report_when_up(client, options);
}

Result<> tunnel_test(OwnerClient& client, const Options& options) {
  const json::Document result = TRY((Progress("Testing"), client.call("tunnel.test")));
  say(options.json ? result.root().pretty()
                   : fmt::format("{} leads to this gateway ({} ms).", result.root()["url"].text(),
                                 result.root()["durationMs"].dump()));
  return {};
}

}  // namespace deskhand::transport::cli
