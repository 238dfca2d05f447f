#pragma once

#include "transport/cli/cli.hpp"
#include "transport/cli/client.hpp"
#include "transport/cli/printing.hpp"
#include "transport/serve.hpp"

/// What the command line's commands do, apart from how they are spelt.
namespace deskhand::transport::cli {

/// The arguments of all commands; each uses a few.
struct Options {
  bool json = false;
  std::string name;
  std::string value;
  std::string input = "{}";
  std::string remote;
  bool flag = false;
  bool assumes_yes = false;
  int64_t limit = 20;
  int64_t minutes = 30;
  struct Setup {
    bool skips_tunnel = false;
    bool skips_browser = false;
    bool skips_autostart = false;
  } setup;
  struct Limits {
    std::optional<std::string> profile;
    std::optional<std::string> folder;
    bool read_only = false;
  } limits;
  struct Undo {
    bool since = false;
    bool force = false;
    bool list = false;
    bool diff = false;
  } undo;
  struct Agents {
    std::string mode = "plan";
    std::string folder = ".";
  } agents;
  struct Server {
    std::vector<std::string> command;
    std::vector<std::string> variables;
    std::vector<std::string> headers;
    Settings::McpServer settings;
  } server;
  ServeOptions serve;
  Workspace workspace;
  std::string transport = "stdio";
  Toolbox toolbox{};
};

using Command = Result<> (*)(OwnerClient& client, const Options& options);

// lifecycle.cpp
Result<> serve(OwnerClient& client, const Options& options);
Result<> workspace(OwnerClient& client, const Options& options);
Result<> start(OwnerClient& client, const Options& options);
Result<> stop(OwnerClient& client, const Options& options);
Result<> restart(OwnerClient& client, const Options& options);
Result<> status(OwnerClient& client, const Options& options);
Result<> stdio(OwnerClient& client, const Options& options);

// setup.cpp
Result<> setup(OwnerClient& client, const Options& options);

// autostart.cpp
Result<> autostart_enable(OwnerClient& client, const Options& options);
Result<> autostart_disable(OwnerClient& client, const Options& options);
Result<> autostart_status(OwnerClient& client, const Options& options);

// tunnel.cpp
Result<> tunnel_status(OwnerClient& client, const Options& options);
Result<> tunnel_start(OwnerClient& client, const Options& options);
Result<> tunnel_stop(OwnerClient& client, const Options& options);
Result<> tunnel_restart(OwnerClient& client, const Options& options);
Result<> tunnel_test(OwnerClient& client, const Options& options);
/// Waits until the tunnel is up and leads here. Returns its status.
Result<json::Document> await_tunnel(OwnerClient& client);

// clients.cpp
Result<> clients_list(OwnerClient& client, const Options& options);
Result<> clients_approve(OwnerClient& client, const Options& options);
Result<> clients_deny(OwnerClient& client, const Options& options);
Result<> clients_limit(OwnerClient& client, const Options& options);
Result<> clients_revoke(OwnerClient& client, const Options& options);
Result<> dashboard(OwnerClient& client, const Options& options);

// upkeep.cpp
Result<> doctor(OwnerClient& client, const Options& options);
Result<> logs(OwnerClient& client, const Options& options);
Result<> import_localant(OwnerClient& client, const Options& options);
Result<> uninstall(OwnerClient& client, const Options& options);
Result<> api(OwnerClient& client, const Options& options);
void print_check(json::View check);

// settings.cpp
Result<> token_show(OwnerClient& client, const Options& options);
Result<> token_rotate(OwnerClient& client, const Options& options);
Result<> config_show(OwnerClient& client, const Options& options);
Result<> config_set(OwnerClient& client, const Options& options);
Result<> tools_list(OwnerClient& client, const Options& options);
Result<> tools_profile(OwnerClient& client, const Options& options);
Result<> tools_call(OwnerClient& client, const Options& options);
Result<> secrets_set(OwnerClient& client, const Options& options);
Result<> secrets_list(OwnerClient& client, const Options& options);
Result<> secrets_remove(OwnerClient& client, const Options& options);
Result<> secrets_release(OwnerClient& client, const Options& options);

// oversight.cpp
Result<> pause(OwnerClient& client, const Options& options);
Result<> resume(OwnerClient& client, const Options& options);
Result<> desktop_on(OwnerClient& client, const Options& options);
Result<> desktop_off(OwnerClient& client, const Options& options);
Result<> desktop_status(OwnerClient& client, const Options& options);
Result<> approvals_list(OwnerClient& client, const Options& options);
Result<> approvals_approve(OwnerClient& client, const Options& options);
Result<> approvals_deny(OwnerClient& client, const Options& options);
Result<> audit_search(OwnerClient& client, const Options& options);
Result<> audit_show(OwnerClient& client, const Options& options);
Result<> audit_export(OwnerClient& client, const Options& options);
Result<> audit_verify(OwnerClient& client, const Options& options);

// undo.cpp
Result<> undo(OwnerClient& client, const Options& options);

// agents.cpp
Result<> agents_list(OwnerClient& client, const Options& options);
Result<> agents_detect(OwnerClient& client, const Options& options);
Result<> agents_test(OwnerClient& client, const Options& options);
Result<> agents_run(OwnerClient& client, const Options& options);
Result<> agents_logs(OwnerClient& client, const Options& options);
Result<> agents_stop(OwnerClient& client, const Options& options);
Result<> agents_apply(OwnerClient& client, const Options& options);
Result<> agents_discard(OwnerClient& client, const Options& options);

// servers.cpp
Result<> mcp_add(OwnerClient& client, const Options& options);
Result<> mcp_list(OwnerClient& client, const Options& options);
Result<> mcp_test(OwnerClient& client, const Options& options);
Result<> mcp_enable(OwnerClient& client, const Options& options);
Result<> mcp_disable(OwnerClient& client, const Options& options);
Result<> mcp_remove(OwnerClient& client, const Options& options);
Result<> mcp_import(OwnerClient& client, const Options& options);

// jobs.cpp
Result<> jobs_list(OwnerClient& client, const Options& options);
Result<> jobs_tail(OwnerClient& client, const Options& options);
Result<> jobs_attach(OwnerClient& client, const Options& options);
Result<> jobs_stop(OwnerClient& client, const Options& options);

}  // namespace deskhand::transport::cli
