#include "actors/agent/confinement.hpp"
#include "actors/job/step.hpp"
#include "base/os/sandbox/spawner.hpp"
#include "base/os/sockets.hpp"
#include "base/text/utf8.hpp"
#include "tools/control/operations.hpp"
#include "tools/control/tunnel.hpp"

namespace deskhand::tools {
namespace {

enum class Health : uint8_t { ok, warning, problem };
DESKHAND_ENUM_NAMES(Health, "ok", "warning", "problem");

struct Check {
  std::string name;
  Health status = Health::ok;
  std::string detail;
  std::string fix;

  void describe(json::Fields& fields) {
    fields.required("name", name);
    fields.required("status", status);
    fields.required("detail", detail);
    fields.required("fix", fix);
  }
};

Check check_settings(const Call& call) {
  const Settings& settings = call.settings();
  if (const std::string& problem = call.snapshot().config_problem; !problem.empty())
    return {"settings", Health::problem, "config.json is broken, so the last good settings are in force.",
            call.request->caller.is_owner ? problem : "The owner sees why with `deskhand doctor`."};
  if (settings.gateway.paused)
    return {"settings", Health::warning, "All callers are paused.", "Run `deskhand resume`."};
  return {"settings", Health::ok,
          fmt::format("Mode {}, profile {}, {} tools.", name_of(settings.security.mode),
                      name_of(settings.tools.profile),
                      call.context.catalog.listed(settings, *call.request->caller.limits).size())};
}

Task<Check> check_sandbox(Call& call) {
  if (call.settings().security.sandbox == Switch::off) {
    co_return Check{"sandbox", Health::warning, "It is off: programs run with all the owner's rights.",
                    "Run `deskhand config set security.sandbox on`."};
  }
  const auto ran =
      co_await run_step(call, {.program = {.arguments = {"/bin/sh", "-c", ":"}, .folder = "/"}}, codes::io);
  if (!ran) co_return Check{"sandbox", Health::problem, "No program can run.", ran.error().message};
  if (os::can_scope_sockets() || call.settings().security.mode == Mode::strict)
    co_return Check{"sandbox", Health::ok, "Programs run confined."};
  co_return Check{"sandbox", Health::warning,
                  "It works, but on this kernel programs can reach abstract sockets, such as X11's.",
                  "Use Linux 6.12 or later, or strict mode."};
}

Check check_ports(const Call& call) {
  const Presence& presence = call.context.presence;
  const Settings& settings = call.settings();
  if (presence.mcp_url.empty()) {
    if (os::is_port_free(static_cast<uint16_t>(settings.gateway.port)))
      return {"ports", Health::warning, "Deskhand is not running.", "Run `deskhand start`."};
    return {"ports", Health::problem,
            fmt::format("Deskhand is not running, and another program has port {}.", settings.gateway.port),
            "Stop that program, or run `deskhand config set gateway.port N`."};
  }
  const std::string detail =
      fmt::format("MCP is at {}, and the dashboard is {}.", presence.mcp_url,
                  presence.dashboard_url.empty() ? "off" : "at " + presence.dashboard_url);
  if (settings.gateway.port == 0 || presence.mcp_url.contains(fmt::format(":{}/", settings.gateway.port)))
    return {"ports", Health::ok, detail};
  return {"ports", Health::warning, fmt::format("{} gateway.port is {}.", detail, settings.gateway.port),
          "If clients expect that port, free it and run `deskhand stop` and `deskhand start`."};
}

Task<Check> check_tunnel(Call& call) {
  const auto tunnel = call.context.tunnel.load();
  if (tunnel->stage == TunnelState::Stage::off)
    co_return Check{"tunnel", Health::ok, "None is open, so only this computer can connect."};
  if (tunnel->stage == TunnelState::Stage::starting)
    co_return Check{"tunnel", Health::warning, fmt::format("{} is starting.", tunnel->provider),
                    "Look again shortly."};
  const auto url = co_await test_connection(call);
  if (!url)
    co_return Check{"tunnel", Health::problem, url.error().message,
                    "Mend that, then run `deskhand tunnel restart`."};
  co_return Check{"tunnel", Health::ok,
                  tunnel->origin.empty() ? tunnel->provider + " is up." : *url + " leads to this gateway."};
}

Task<Check> check_store(Call& call) {
  constexpr uintmax_t little_bytes = 200 << 20;
  constexpr const char* make_room = "Make room on the disk that holds DESKHAND_HOME.";
  if (const auto flushed = co_await call.ask(Write{{}, Sync::readable}); !flushed)
    co_return Check{"store", Health::problem, flushed.error().message, make_room};
  const uintmax_t room = std::filesystem::space(call.context.home.state).available;
  co_return Check{"store", room < little_bytes ? Health::warning : Health::ok,
                  fmt::format("It is open, with {} MB free.", room >> 20),
                  room < little_bytes ? make_room : ""};
}

Check check_programs(const Call& call) {
  struct Need {
    std::string_view program;
    std::string_view package;
    bool is_vital = false;
  };
  constexpr auto needs = std::to_array<Need>({{"bash", "bash", true},
                                              {"git", "git", true},
                                              {"gh", "gh"},
                                              {"pdftotext", "poppler-utils"},
                                              {"docx2txt", "docx2txt"},
                                              {"xlsx2csv", "xlsx2csv"}});
  Check check{"programs", Health::ok, "All are installed."};
  std::vector<std::string_view> programs;
  std::vector<std::string_view> packages;
  for (const Need& need : needs) {
    if (!os::find_program(need.program, call.snapshot().program_environment.at("PATH")).empty()) continue;
    check.status = std::max(check.status, need.is_vital ? Health::problem : Health::warning);
    programs.push_back(need.program);
    packages.push_back(need.package);
  }
  if (programs.empty()) return check;
  check.detail = fmt::format("The tools that need these do not work: {}.", fmt::join(programs, ", "));
  check.fix = fmt::format("Run `sudo apt install {}`, or set shell.path.", fmt::join(packages, " "));
  return check;
}

Check check_agents(const Call& call) {
  std::vector<std::string> states;
  bool has_one = false;
  for (const std::string& id : agent_chain(call.settings())) {
    const int64_t until = agent::resting_until(call.context, id);
    const bool is_installed = !agent::program_of(call, agent_named(call.settings(), id).value()).empty();
    has_one = has_one || (is_installed && until == 0);
    states.push_back(fmt::format("{} is {}.", id,
                                 !is_installed ? "not installed"
                                 : until > 0   ? "at its limit until " + iso_time(until)
                                               : "installed"));
  }
  return {
      "agents", has_one ? Health::ok : Health::warning,
      states.empty() ? "None is in the chain." : fmt::to_string(fmt::join(states, " ")),
      has_one ? "" : "For autopilot, install a coding agent, log in to it, and run `deskhand agents test`."};
}

/// Those that are the machine's or Deskhand's fault, not a caller's.
Result<Check> check_errors(const Call& call) {
  constexpr auto faults = std::to_array({codes::internal, codes::disk_full, codes::no_sandbox,
                                         codes::deadline, codes::server, codes::language_server});
  std::vector<json::Raw> entries;
  TRY(call.context.database().read([&](const storage::Transaction& view) {
    entries = storage::AuditLog::find(view, {.most_records = 1000, .most_bytes = 8 << 20});
  }));
  const std::string yesterday = iso_time(epoch_ms() - 86'400'000);
  std::map<std::string, int> counts;
  std::string newest;
  for (const json::Raw& text : entries) {
    const json::Document entry = TRY(json::Document::parse(text.json, json::Origin::own));
    const std::string_view code = entry.root()["errorCode"].text();
    if (entry.root()["time"].text() < yesterday || std::ranges::count(faults, code) == 0) continue;
    ++counts[fmt::format("{} in {}", code, entry.root()["tool"].text())];
    if (newest.empty()) newest = entry.root()["id"].dump();
  }
  if (counts.empty()) return Check{"errors", Health::ok, "None in the latest calls of the past day."};
  std::vector<std::string> kinds;
  kinds.reserve(counts.size());
  for (const auto& [kind, count] : counts) kinds.push_back(fmt::format("{} ({})", kind, count));
  return Check{
      "errors", Health::warning,
      fmt::format("In the latest calls: {}.", text::abridge(fmt::to_string(fmt::join(kinds, ", ")), 1000)),
      fmt::format("See `deskhand audit show {}` and `deskhand logs`.", newest)};
}

struct Doctor {
  static constexpr ToolInfo info{"doctor", Risk::read, Profile::minimal,
                                 "Find Deskhand's problems, each with its fix."};

  struct Report {
    std::vector<Check> checks;
    void describe(json::Fields& fields) { fields.required("checks", checks); }
  };

  void describe(json::Fields&) {}

  static Task<Report> run(Call& call) {
    Report report{{check_settings(call), check_ports(call)}};
    report.checks.push_back(CO_TRY(co_await check_sandbox(call)));
    report.checks.push_back(CO_TRY(co_await check_tunnel(call)));
    report.checks.push_back(CO_TRY(co_await check_store(call)));
    report.checks.insert(report.checks.end(), {check_programs(call), check_agents(call)});
    report.checks.push_back(CO_TRY(check_errors(call)));
    co_return report;
  }
};

}  // namespace

Tool doctor_tool() {
  return declare<Doctor>();
}

}  // namespace deskhand::tools
