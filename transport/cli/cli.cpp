#include "transport/cli/cli.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "base/version.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport {
namespace {

/// Spells out the commands, and notes which one was given.
class Grammar {
 public:
  explicit Grammar(const Toolbox& toolbox) {
    options.toolbox = toolbox;
    app.set_version_flag("--version", std::string(version()));
    app.require_subcommand(1);
    lifecycle();
    workspace();
    settings();
    oversight();
    undo();
    agents();
    servers();
  }

  CLI::App app{"Lets an MCP client work on this computer, behind a sandbox, approvals and an audit log.",
               "deskhand"};
  cli::Options options;
  cli::Command chosen = nullptr;

 private:
  CLI::App* group(const char* name, const char* help) {
    return app.add_subcommand(name, help)->require_subcommand(1);
  }

  /// `first` and `second` name the required arguments, if it has any.
  CLI::App* add(CLI::App* parent, const char* name, cli::Command command, const char* help,
                const char* first = nullptr, const char* second = nullptr) {
    CLI::App* added = parent->add_subcommand(name, help)->callback([this, command] { chosen = command; });
    if (first != nullptr) added->add_option(first, options.name)->required();
    if (second != nullptr) added->add_option(second, options.value)->required();
    return added;
  }

  CLI::App* shows(CLI::App* command) {
    command->add_flag("--json", options.json, "Print JSON");
    return command;
  }

  CLI::App* listens(CLI::App* command) {
    command->add_option("--port", options.serve.port, "The MCP port; 0 picks a free one")
        ->check(CLI::Range(0, 65535));
    return command;
  }

  void lifecycle() {
    listens(add(&app, "setup", cli::setup, "Start the gateway and show how to connect a client"))
        ->add_flag("--yes", options.flag, "Ask nothing");
    listens(add(&app, "serve", cli::serve, "Run the gateway in the foreground"))
        ->add_option("--dashboard-port", options.serve.dashboard_port, "The port of the owner's API")
        ->check(CLI::Range(0, 65535));
    shows(listens(add(&app, "start", cli::start, "Start the gateway in the background")));
    add(&app, "stop", cli::stop, "Cancel all jobs and stop the gateway");
    shows(add(&app, "restart", cli::restart, "Restart the gateway; jobs go on"));
    shows(add(&app, "status", cli::status, "Show whether and where the gateway runs"));
    add(&app, "stdio", cli::stdio, "Speak MCP on standard input and output, starting the gateway if needed");
  }

  void workspace() {
    constexpr int64_t most_bytes = 16 << 20;
    CLI::App* command =
        listens(add(&app, "workspace", cli::workspace, "Serve one folder with GPT Web Agent's tools"));
    Workspace& flags = options.workspace;
    command->add_option("--root", flags.root, "The folder")->required();
    command->add_option("--transport", options.transport)
        ->check(CLI::IsMember({"stdio", "http"}))
        ->capture_default_str();
    CLI::Option* read_only = command->add_flag("--read-only", flags.read_only, "Offer no tool that writes");
    command->add_flag("--allow-host-exec", flags.allow_host_exec, "Offer commands, confined to the folder")
        ->excludes(read_only);
    command->add_flag("--allow-codex", flags.allow_codex, "Offer start_codex")->excludes(read_only);
    command->add_option("--codex-bin", flags.codex_program)->capture_default_str();
    command->add_option("--max-seconds", flags.max_seconds)
        ->check(CLI::Range(1, 86'400))
        ->capture_default_str();
    command->add_option("--max-concurrent", flags.max_concurrent)
        ->check(CLI::Range(1, 16))
        ->capture_default_str();
    command->add_option("--max-output-bytes", flags.max_output_bytes)
        ->check(CLI::Range(int64_t{1024}, most_bytes))
        ->capture_default_str();
    command->add_option("--max-file-bytes", flags.max_file_bytes)
        ->check(CLI::Range(int64_t{1024}, most_bytes))
        ->capture_default_str();
    command->add_flag_callback(
        "--no-auth", [this] { options.serve.needs_token = false; },
        "Let any local program use the HTTP endpoint");
    command->add_flag("--print-token", options.flag, "Print this folder's HTTP token and exit");
  }

  void settings() {
    CLI::App* token = group("token", "The token of MCP clients");
    shows(add(token, "show", cli::token_show, "Print it"));
    shows(add(token, "rotate", cli::token_rotate, "Replace it, and print the new one"));
    CLI::App* config = group("config", "Settings");
    shows(add(config, "show", cli::config_show, "Print all of them"));
    add(config, "set", cli::config_set, "Change one; VALUE is JSON or a bare string", "KEY", "VALUE");
    CLI::App* tools = group("tools", "What callers can do");
    shows(add(tools, "list", cli::tools_list, "List the tools that are turned on"));
    add(tools, "profile", cli::tools_profile, "Show or choose the profile")
        ->add_option("NAME", options.name, "minimal, coding or full");
    shows(add(tools, "call", cli::tools_call, "Call a tool as a client would", "NAME"))
        ->add_option("JSON", options.value, "Its arguments");
    CLI::App* secrets = group("secrets", "The vault");
    add(secrets, "set", cli::secrets_set, "Store a value from standard input or a hidden prompt", "NAME");
    shows(add(secrets, "list", cli::secrets_list, "List the names"));
    add(secrets, "remove", cli::secrets_remove, "Remove one", "NAME");
    add(secrets, "release", cli::secrets_release,
        "Let commands that start with these words use one; * for all", "NAME", "COMMAND")
        ->add_flag("--withdraw", options.flag, "Take that back");
  }

  void oversight() {
    CLI::App* approvals = group("approvals", "Calls that wait for you");
    shows(add(approvals, "list", cli::approvals_list, "Show what each would do"))
        ->add_flag("--all", options.flag, "Past requests too");
    add(approvals, "approve", cli::approvals_approve, "Approve one; risk 4 takes this twice", "ID")
        ->add_flag("--session", options.flag, "Also free this tool for the conversation");
    add(approvals, "deny", cli::approvals_deny, "Deny one", "ID")
        ->add_option("--reason", options.value, "For the caller");
    CLI::App* audit = group("audit", "The record of calls");
    for (CLI::App* listing :
         {add(audit, "list", cli::audit_search, "List the newest"),
          add(audit, "search", cli::audit_search, "List those that hold all these words", "TEXT")}) {
      shows(listing)
          ->add_option("-n,--limit", options.limit)
          ->check(CLI::PositiveNumber)
          ->capture_default_str();
    }
    shows(add(audit, "show", cli::audit_show, "Show one in full", "ID"));
    shows(add(audit, "export", cli::audit_export, "Print all as JSON Lines, oldest first"));
    shows(add(audit, "verify", cli::audit_verify, "Check that none was changed or removed"));
    CLI::App* jobs = group("jobs", "Commands that callers have started");
    shows(add(jobs, "list", cli::jobs_list, "List them"));
    add(jobs, "tail", cli::jobs_tail, "Print a job's output until it ends", "ID");
    add(jobs, "attach", cli::jobs_attach, "The same, and type into it", "ID");
    add(jobs, "stop", cli::jobs_stop, "Cancel one", "ID");
  }

  void agents() {
    CLI::App* agents = group("agents", "Coding agents and autopilot runs");
    shows(add(agents, "list", cli::agents_list, "Show the chain and the runs"));
    shows(add(agents, "detect", cli::agents_detect, "Show which known agents are installed"));
    shows(add(agents, "test", cli::agents_test, "Give each agent of the chain a tiny read-only task"))
        ->add_option("AGENT", options.name, "Only this one");
    CLI::App* run = shows(add(agents, "run", cli::agents_run, "Start a run and follow it", "TASK"));
    run->add_option("--mode", options.agents.mode, "plan, review, execute, fix or pr")->capture_default_str();
    run->add_option("--cwd", options.agents.folder)->capture_default_str();
    run->add_option("--agent", options.value, "In place of the chain");
    shows(add(agents, "logs", cli::agents_logs, "Follow a run, and show its result", "ID"));
    shows(add(agents, "stop", cli::agents_stop, "Cancel a run; its work is kept", "ID"));
    shows(add(agents, "apply", cli::agents_apply, "Apply a run's changes to your files", "ID"));
    shows(add(agents, "discard", cli::agents_discard, "Remove a run's worktree and branch", "ID"));
  }

  void servers() {
    CLI::App* mcp = group("mcp", "Other MCP servers");
    cli::Options::Server& given = options.server;
    CLI::App* adding = add(mcp, "add", cli::mcp_add, "Add one: NAME -- COMMAND..., or NAME URL", "NAME");
    adding->add_option("COMMAND", given.command)->required();
    adding->add_option("-e,--env", given.variables, "NAME=VALUE")->allow_extra_args(false);
    adding->add_option("-H,--header", given.headers, "NAME: VALUE")->allow_extra_args(false);
    adding->add_option("--cwd", given.settings.folder);
    adding->add_option("--risk", given.settings.risk, "Of its tools")
        ->check(CLI::Range(0, 4))
        ->capture_default_str();
    adding->add_option("--expose", given.settings.expose, "A tool to list among Deskhand's own; * for all")
        ->allow_extra_args(false);
    adding->add_option("--host", given.settings.hosts, "One that it may reach in strict mode")
        ->allow_extra_args(false);
    adding->add_flag_callback(
        "--no-sandbox", [&given] { given.settings.sandbox = Switch::off; }, "Run it with all your rights");
    shows(add(mcp, "list", cli::mcp_list, "List them"));
    shows(add(mcp, "test", cli::mcp_test, "Start one and show its tools", "NAME"));
    add(mcp, "enable", cli::mcp_enable, "Turn one on", "NAME");
    add(mcp, "disable", cli::mcp_disable, "Turn one off", "NAME");
    add(mcp, "remove", cli::mcp_remove, "Remove one", "NAME");
    shows(add(mcp, "import-all", cli::mcp_import, "Add, disabled, those of Claude, Codex and opencode"));
  }

  void undo() {
    CLI::App* command = shows(add(&app, "undo", cli::undo, "Take back what a call changed in files"));
    cli::Options::Undo& flags = options.undo;
    command->add_option("ID", options.name, "Its checkpoint; the newest call's unless given")
        ->check([](const std::string& id) { return id.empty() ? "It is empty" : ""; });
    CLI::Option* since = command->add_flag("--since", flags.since, "All later calls too");
    CLI::Option* force = command->add_flag("--force", flags.force, "Even files that have changed since");
    command->add_flag("--list", flags.list, "Only list the checkpoints")->excludes(since, force);
    command->add_flag("--diff", flags.diff, "Only show what it changed")->excludes(since, force);
    command->add_option("-n,--limit", options.limit, "How many to list")
        ->check(CLI::Range(1, 200))
        ->capture_default_str();
  }
};

Result<> run(int argc, char** argv, const Toolbox& toolbox) {
  Grammar grammar(toolbox);
  try {
    grammar.app.parse(argc, argv);
  } catch (const CLI::Success& asked_for_help) {
    grammar.app.exit(asked_for_help);
    return {};
  } catch (const CLI::ParseError& error) {
    const auto given = grammar.app.get_subcommands();
    const auto unknown = grammar.app.remaining(true);
    return fail(codes::invalid, "{}. See `deskhand {}--help`.",
                unknown.empty() ? error.what() : "Unknown argument " + unknown[0],
                given.empty() ? "" : given[0]->get_name() + " ");
  }
  OwnerClient client(TRY(Home::from(os::own_environment())), toolbox.gateway());
  return grammar.chosen(client, grammar.options);
}

}  // namespace

int run_cli(int argc, char** argv, const Toolbox& toolbox) {
  // Standard output may be carrying MCP.
  spdlog::set_default_logger(spdlog::stderr_logger_mt("deskhand"));
  spdlog::flush_on(spdlog::level::info);
  Result<> outcome;
  try {
    outcome = run(argc, argv, toolbox);
  } catch (const std::exception& exception) {
    outcome = fail(codes::internal, "{}", exception.what());
  }
  if (outcome) return EXIT_SUCCESS;
  std::ignore = os::write_all(
      2, fmt::format("deskhand: {}\n",
                     text::replace_all(text::make_visible(outcome.error().message), "\n", " ")));
  return EXIT_FAILURE;
}

}  // namespace deskhand::transport
