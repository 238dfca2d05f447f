#include "transport/serve.hpp"

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

#include "actors/access/admission.hpp"
#include "base/os/saving.hpp"
#include "base/os/sockets.hpp"
#include "base/text/strings.hpp"
#include "base/version.hpp"
#include "transport/dashboard/site.hpp"
#include "transport/http/mcp_site.hpp"
#include "transport/owner_api.hpp"
#include "transport/stdio/pump.hpp"
#include "transport/stdio/socket_server.hpp"
#include "transport/tunnel/tunnel.hpp"

namespace deskhand::transport {
namespace {

constexpr size_t log_file_bytes = 4 << 20;
constexpr Millis patience{15'000};

Result<> listen_on_sockets(Network& network, Gateway& gateway, McpServer& mcp) {
  const Home& home = gateway.context().home;
  TRY(serve_lines(network, home.mcp_socket(), [&mcp](const std::string& line, LineReply reply) {
    const auto respond = [finish = std::move(reply.finish)](McpResponse response) {
      finish(std::move(response.body));
    };
    mcp.receive(line, {{"stdio", "local", reply.connection},
                       reply.connection + " ",
                       std::nullopt,
                       std::move(reply.notify),
                       respond,
                       reply.gone});
  }));
  // A separate socket, since `deskhand stdio` passes on whatever a caller sends. A line is a name, a space
  // and JSON.
  return serve_lines(network, home.owner_socket(), [&gateway](const std::string& line, LineReply reply) {
    std::string_view arguments = line;
    const std::string_view operation = text::take_until(arguments, ' ');
    call_as_owner(gateway, "cli", std::string(operation), std::string(arguments),
                  [finish = std::move(reply.finish)](bool, std::string json) { finish(std::move(json)); });
  });
}

Result<> listen_for_owner(Network& network, Context& context, Site& site, const ServeOptions& options) {
  const Settings::Dashboard settings = context.policy->latest()->settings.dashboard;
  if (!settings.enabled) return {};
  auto port = serve_http(network, options.dashboard_port.value_or(settings.port), site);
  if (!port) {
    // Whatever has the port may have shown the owner's browser a page that took its key.
    context.admission->browsers.sign_all_out();
    if (options.dashboard_port)
      return fail(codes::busy, "Cannot listen on port {}. Choose another with --dashboard-port.",
                  *options.dashboard_port);
  }
  context.presence.dashboard_url =
      fmt::format("http://127.0.0.1:{}/", port ? *port : TRY(serve_http(network, 0, site)));
  return {};
}

/// Only trouble goes to standard error.
void log_to_file(const Home& home) {
  auto& sinks = spdlog::default_logger()->sinks();
  sinks.front()->set_level(spdlog::level::err);
  sinks.push_back(std::make_shared<spdlog::sinks::rotating_file_sink_mt>(home.log(), log_file_bytes, 1));
}

}  // namespace

Result<std::unique_ptr<Gateway>> open_unless_served(const Home& home,
                                                    const std::optional<Workspace>& workspace,
                                                    const std::vector<Family>& families) {
  for (const Instant limit = Clock::now() + patience;; std::this_thread::sleep_for(Millis(3))) {
    if (os::connect_to(home.owner_socket(), os::Framing::stream)) return nullptr;
    auto gateway = Gateway::open(home, workspace, families);
    if (gateway || gateway.error().code != codes::busy || Clock::now() > limit) return gateway;
  }
}

Result<> serve(const Home& home, const std::vector<Family>& families, const ServeOptions& options) {
  os::forbid_inspection();
  // What the gateway's threads answer goes through the network, so that must be the last to go.
  const auto network = std::make_shared<Network>();
  const std::unique_ptr<Gateway> gateway = TRY(open_unless_served(home, options.workspace, families));
  if (!gateway) {
    return fail(codes::busy, "A gateway is already running on {}. {}",
                options.workspace ? options.workspace->root : home.state,
                options.workspace ? "Stop it first."
                                  : "Run `deskhand stop` first, or set DESKHAND_HOME to another folder.");
  }
  log_to_file(home);
  Context& context = gateway->context();
  const auto server = std::make_shared<McpServer>(*gateway);
  McpServer& mcp = *server;
  McpSite mcp_site(context, *network, mcp, options.needs_token);
  DashboardSite dashboard_site(*gateway, *network);
  // Actors may call these until the gateway has ended.
  context.presence.tools_changed = std::bind_front(&McpServer::announce_tools_changed, server);
  context.presence.server_spoke = std::bind_front(&McpServer::announce, server);
  context.presence.has_listeners = std::bind_front(&McpServer::has_listeners, server);
  context.presence.request_exit = [&network](bool cancel_jobs) {
    network->end(static_cast<Network::Ending>(cancel_jobs));
  };
  context.presence.chosen_port = options.port;
  context.presence.instance = crypto::random_hex(8);
  std::shared_ptr<Tunnel> tunnel;
  if (!options.on_stdio) {
    const uint16_t port = TRY(serve_http(
        *network, options.port.value_or(context.policy->latest()->settings.gateway.port), mcp_site));
    context.presence.mcp_url = fmt::format("http://127.0.0.1:{}/mcp", port);
    TRY(listen_for_owner(*network, context, dashboard_site, options));
    tunnel = std::make_shared<Tunnel>(context, port);
    context.presence.restart_tunnel = [weak = std::weak_ptr(tunnel)] {
      if (const auto running = weak.lock()) running->review(true);
    };
  }
  TRY(listen_on_sockets(*network, *gateway, mcp));
  if (options.on_stdio) {
    // Nothing can interrupt its read of standard input, so it may outlive this function.
    std::thread([socket = home.mcp_socket(), loop = std::weak_ptr(network)] {
      std::ignore = pump_stdio([&] { return os::connect_to(socket, os::Framing::stream); });
      if (const auto running = loop.lock()) running->end(Network::Ending::cancel_jobs);
    }).detach();
  } else {
    std::ignore = os::write_all(1, fmt::format("{}{}\n", ready_line, context.presence.mcp_url));
    os::announce_ready();
  }
  spdlog::info("Deskhand {} has started {}", version(), context.presence.mcp_url);

  const bool cancels_jobs = network->run() == Network::Ending::cancel_jobs || options.workspace;
  os::remove_file(home.owner_socket());
  os::remove_file(home.mcp_socket());
  if (cancels_jobs) call_as_owner(*gateway, "jobs.stop_all", "");
  gateway->drain();
  // A call in flight may have started one more.
  if (cancels_jobs) call_as_owner(*gateway, "jobs.stop_all", "");
  network->flush();
  gateway->drain();
  spdlog::info("Deskhand has stopped; jobs {}", cancels_jobs ? "were cancelled" : "go on");
  return {};
}

}  // namespace deskhand::transport
