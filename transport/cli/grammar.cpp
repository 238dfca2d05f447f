#include "transport/cli/grammar.hpp"

#include <CLI/CLI.hpp>

#include "base/version.hpp"
#include "transport/cli/manual.hpp"
#include "transport/cli/skills.hpp"

namespace deskhand::transport::cli {
namespace {

/// Spells out the commands, and notes which one was given. A footer holds examples.
class Grammar {
 public:
  Grammar() {
    app.set_version_flag("--version", std::string(version()), "Print the version");
    app.require_subcommand(0, 1)->footer("setup\ndashboard\napprovals list\nundo --list\ntunnel --help");
    heading_ = "Running";
    lifecycle();
    workspace();
    heading_ = "Connecting";
    tunnel();
    clients();
    heading_ = "Overseeing";
    oversight();
    undo();
    heading_ = "Configuring";
    settings();
    agents();
    servers();
    skills();
    heading_ = "Upkeep";
    upkeep();
  }

  CLI::App app{"Lets an MCP client work on this computer, behind a sandbox, approvals and an audit log.",
               "deskhand"};
  Options options;
  Command chosen = nullptr;

 private:
  CLI::App* group(const char* name, const char* help) {
    return app.add_subcommand(name, help)->require_subcommand(1)->group(heading_);
  }

  /// `first` and `second` name the required arguments, if it has any.
  CLI::App* add(CLI::App* parent, const char* name, Command command, const char* help,
                const char* first = nullptr, const char* second = nullptr) {
    CLI::App* added = parent->add_subcommand(name, help)->callback([this, command] { chosen = command; });
    added->group(parent == &app ? heading_ : "Commands");
    if (first != nullptr) added->add_option(first, options.name)->required();
    if (second != nullptr) added->add_option(second, options.value)->required();
    return added;
  }

  CLI::App* shows(CLI::App* command) {
    command->add_flag("--json", options.json, "Print JSON");
    return command;
  }

  CLI::App* asks(CLI::App* command) {
    command->add_flag("-y,--yes", options.assumes_yes, "Answer yes to every question");
    return command;
  }

  CLI::App* listens(CLI::App* command) {
    command->add_option("--port", options.serve.port, "The MCP port; 0 picks a free one")
        ->check(CLI::Range(0, 65535));
    return command;
  }

  CLI::App* limits(CLI::App* command) {
    command->add_option("--profile", options.limits.profile, "At most these tools: minimal, coding or full");
    command->add_option("--folder", options.limits.folder, "Only this folder");
    command->add_flag("--read-only", options.limits.read_only, "Only tools that read");
    return command;
  }

  void lifecycle() {
    CLI::App* setup =
        shows(asks(listens(add(&app, "setup", cli::setup, "Start the gateway and connect a client"))));
    setup->footer("setup\nsetup --yes --no-tunnel --no-open");
    CLI::Option* provider = setup->add_option("--tunnel", options.name, "Use this provider");
    setup->add_flag("--no-tunnel", options.setup.skips_tunnel, "Open no tunnel")->excludes(provider);
    setup->add_flag("--no-open", options.setup.skips_browser, "Open no browser");
    setup->add_flag("--no-autostart", options.setup.skips_autostart, "Do not start at login");
    shows(listens(add(&app, "start", cli::start, "Start the gateway in the background")));
    add(&app, "stop", cli::stop, "Cancel all jobs and stop the gateway");
    shows(add(&app, "restart", cli::restart, "Restart the gateway; jobs go on"));
    shows(add(&app, "status", cli::status, "Show whether and where the gateway runs"));
    listens(add(&app, "serve", cli::serve, "Run the gateway in the foreground"))
        ->add_option("--dashboard-port", options.serve.dashboard_port, "The dashboard's port")
        ->check(CLI::Range(0, 65535));
    add(&app, "stdio", cli::stdio, "Speak MCP on standard input and output, starting the gateway if needed");
    CLI::App* autostart = group("autostart", "Start at login, as a systemd user unit");
    add(autostart, "enable", autostart_enable, "Install the unit, and hand the gateway over to it");
    add(autostart, "disable", autostart_disable, "Remove the unit; the gateway goes on");
    shows(add(autostart, "status", autostart_status, "Show whether it is installed"));
  }

  void workspace() {
    constexpr int64_t most_bytes = 16 << 20;
    CLI::App* command =
        listens(add(&app, "workspace", cli::workspace, "Serve one folder with GPT Web Agent's tools"))
            ->footer("workspace --root . --allow-host-exec");
    Workspace& flags = options.workspace;
    command->add_option("--root", flags.root, "The folder")->required()->type_name("DIR");
    command->add_option("--transport", options.transport, "stdio or http")
        ->check(CLI::IsMember({"stdio", "http"}))
        ->capture_default_str();
    CLI::Option* read_only = command->add_flag("--read-only", flags.read_only, "Offer no tool that writes");
    command->add_flag("--allow-host-exec", flags.allow_host_exec, "Offer commands, confined to the folder")
        ->excludes(read_only);
    command->add_flag("--allow-codex", flags.allow_codex, "Offer start_codex")->excludes(read_only);
    command->add_option("--codex-bin", flags.codex_program, "Codex's program")->capture_default_str();
    command->add_option("--max-seconds", flags.max_seconds, "Of one command")
        ->check(CLI::Range(1, 86'400))
        ->capture_default_str();
    command->add_option("--max-concurrent", flags.max_concurrent, "Commands at once")
        ->check(CLI::Range(1, 16))
        ->capture_default_str();
    command->add_option("--max-output-bytes", flags.max_output_bytes, "Kept of one command")
        ->check(CLI::Range(int64_t{1024}, most_bytes))
        ->capture_default_str();
    command->add_option("--max-file-bytes", flags.max_file_bytes, "The largest file")
        ->check(CLI::Range(int64_t{1024}, most_bytes))
        ->capture_default_str();
    command->add_flag_callback(
        "--no-auth", [this] { options.serve.needs_token = false; },
        "Let any local program use the HTTP endpoint");
    command->add_flag("--print-token", options.flag, "Print this folder's HTTP token and exit");
  }

  void tunnel() {
    CLI::App* tunnel = group("tunnel", "The public URL, for hosted clients such as ChatGPT");
    shows(add(tunnel, "status", tunnel_status, "Show it, and which providers are installed"));
    shows(asks(add(tunnel, "start", tunnel_start, "Make the gateway public, now and at each start")))
        ->footer("tunnel start tailscale")
        ->add_option("PROVIDER", options.name);
    add(tunnel, "stop", tunnel_stop, "Make it local again");
    shows(add(tunnel, "restart", tunnel_restart, "Start the tunnel's program afresh"));
    shows(add(tunnel, "test", tunnel_test, "Test the URL from outside in"));
  }

  void clients() {
    CLI::App* clients = group("clients", "Who may connect");
    shows(add(clients, "list", clients_list, "List the credentials"));
    limits(asks(add(clients, "approve", clients_approve,
                    "Let in the client whose sign-in page shows this code", "CODE")))
        ->footer("clients approve KQ7M-2XHD");
    add(clients, "deny", clients_deny, "Refuse it", "CODE");
    limits(add(clients, "limit", clients_limit, "Replace a credential's limits; no flag lifts them", "ID"))
        ->footer("clients limit token --folder ~/work --read-only");
    add(clients, "revoke", clients_revoke, "End a credential and its calls in flight", "ID");
    CLI::App* token = group("token", "The token of clients that do not use OAuth");
    shows(add(token, "show", token_show, "Print it"));
    shows(add(token, "rotate", token_rotate, "Replace it, and print the new one"));
  }

  void settings() {
    CLI::App* config = group("config", "Settings");
    shows(add(config, "show", cli::config_show, "Print all of them"));
    add(config, "set", cli::config_set, "Change one; VALUE is JSON or a bare string", "KEY", "VALUE")
        ->footer("config set security.mode strict\nconfig set security.allowedDirectories '[\"~/work\"]'");
    CLI::App* tools = group("tools", "What callers can do");
    shows(add(tools, "list", cli::tools_list, "List the tools that are turned on"));
    add(tools, "profile", cli::tools_profile, "Show or choose the profile")
        ->add_option("NAME", options.name, "minimal, coding or full");
    shows(add(tools, "call", cli::tools_call, "Call a tool as a client would", "NAME"))
        ->add_option("JSON", options.value, "Its arguments");
    tools->get_subcommand("call")->footer(R"(tools call read '{"path": "~/notes.txt"}')");
    CLI::App* secrets = group("secrets", "The vault");
    add(secrets, "set", cli::secrets_set, "Store a value from standard input or a hidden prompt", "NAME");
    shows(add(secrets, "list", cli::secrets_list, "List the names"));
    add(secrets, "remove", cli::secrets_remove, "Remove one", "NAME");
    add(secrets, "release", cli::secrets_release,
        "Let commands that start with these words use one; * for all", "NAME", "COMMAND")
        ->footer("secrets release NPM_TOKEN 'npm publish'")
        ->add_flag("--withdraw", options.flag, "Take that back");
  }

  void oversight() {
    CLI::App* dashboard =
        shows(add(&app, "dashboard", cli::dashboard, "Sign in to the dashboard with a one-time link"));
    dashboard->add_flag("--no-open", options.setup.skips_browser, "Only print the link");
    dashboard->add_flag("--sign-out", options.flag, "Sign every browser out instead");
    CLI::App* approvals = group("approvals", "Calls that wait for you");
    shows(add(approvals, "list", cli::approvals_list, "Show what each would do"))
        ->add_flag("--all", options.flag, "Past requests too");
    add(approvals, "approve", cli::approvals_approve, "Approve one; risk 4 takes this twice", "ID")
        ->footer("approvals approve ID --session")
        ->add_flag("--session", options.flag, "Also free this tool for the conversation");
    add(approvals, "deny", cli::approvals_deny, "Deny one", "ID")
        ->add_option("--reason", options.value, "For the caller");
    CLI::App* audit = group("audit", "The record of calls");
    for (CLI::App* listing :
         {add(audit, "list", cli::audit_search, "List the newest"),
          add(audit, "search", cli::audit_search, "List those that hold all these words", "TEXT")
              ->footer("audit search 'bash denied'")}) {
      shows(listing)
          ->add_option("-n,--limit", options.limit, "How many")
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
    CLI::App* desktop = group("desktop", "Control of your screen, mouse and keyboard");
    asks(add(desktop, "on", desktop_on, "Allow it for a time"))
        ->footer("desktop on --minutes 10")
        ->add_option("--minutes", options.minutes, "How long")
        ->check(CLI::Range(1, 24 * 60))
        ->capture_default_str();
    add(desktop, "off", desktop_off, "End it now");
    shows(add(desktop, "status", desktop_status, "Show whether it is allowed"));
    add(&app, "pause", cli::pause, "Refuse every caller's calls; jobs go on");
    add(&app, "resume", cli::resume, "Take calls again");
  }

  void agents() {
    CLI::App* agents = group("agents", "Coding agents and autopilot runs");
    shows(add(agents, "list", cli::agents_list, "Show the chain and the runs"));
    shows(add(agents, "detect", cli::agents_detect, "Show which known agents are installed"));
    shows(add(agents, "test", cli::agents_test, "Give each agent of the chain a tiny read-only task"))
        ->add_option("AGENT", options.name, "Only this one");
    CLI::App* run = shows(add(agents, "run", cli::agents_run, "Start a run and follow it", "TASK"))
                        ->footer("agents run 'Fix the failing test' --mode fix");
    run->add_option("--mode", options.agents.mode, "plan, review, execute, fix or pr")->capture_default_str();
    run->add_option("--cwd", options.agents.folder, "The project")->capture_default_str();
    run->add_option("--agent", options.value, "In place of the chain");
    shows(add(agents, "logs", cli::agents_logs, "Follow a run, and show its result", "ID"));
    shows(add(agents, "stop", cli::agents_stop, "Cancel a run; its work is kept", "ID"));
    shows(add(agents, "apply", cli::agents_apply, "Apply a run's changes to your files", "ID"));
    shows(add(agents, "discard", cli::agents_discard, "Remove a run's worktree and branch", "ID"));
  }

  void servers() {
    CLI::App* mcp = group("mcp", "Other MCP servers");
    cli::Options::Server& given = options.server;
    CLI::App* adding = add(mcp, "add", cli::mcp_add, "Add one: NAME -- COMMAND..., or NAME URL", "NAME")
                           ->footer("mcp add files -- mcp-server-filesystem ~/notes");
    adding->add_option("COMMAND", given.command)->required();
    adding->add_option("-e,--env", given.variables, "NAME=VALUE")->allow_extra_args(false);
    adding->add_option("-H,--header", given.headers, "NAME: VALUE")->allow_extra_args(false);
    adding->add_option("--cwd", given.settings.folder, "Where it runs");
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
    CLI::App* command = shows(add(&app, "undo", cli::undo, "Take back what a call changed in files"))
                            ->footer("undo\nundo --list --diff");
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

  void skills() {
    CLI::App* skills = group("skills", "Extensions, each held to its permissions");
    shows(add(skills, "list", skills_list, "List them"));
    shows(add(skills, "info", skills_info, "Show one's permissions and tools", "NAME"));
    asks(add(skills, "enable", skills_enable, "Review one, and approve it as it is now", "NAME"));
    add(skills, "disable", skills_disable, "Turn one off", "NAME");
    add(skills, "run", skills_run, "Run one's tool", "NAME", "TOOL")
        ->footer(R"(skills run hello-world hello '{"name": "you"}')")
        ->add_option("JSON", options.input);
    shows(add(skills, "new", skills_new, "Start one from a template", "NAME"))
        ->add_option("DESCRIPTION", options.value);
    shows(add(skills, "generate", skills_generate, "The same, with the permissions that the words name",
              "NAME", "PROMPT"));
    shows(add(skills, "validate", skills_validate, "Check one, and run its tests", "NAME"));
    shows(add(skills, "install", skills_install, "Install one from git, disabled", "URL"));
    shows(add(skills, "search", skills_search, "Search the registries"))->add_option("WORDS", options.name);
    add(skills, "publish", skills_publish, "Commit one to a repository of its own", "NAME", "DIR")
        ->add_option("--remote", options.remote, "The URL for origin");
    add(skills, "uninstall", skills_uninstall, "Remove one", "NAME");
  }

  void upkeep() {
    shows(add(&app, "doctor", doctor, "Find problems, each with its fix"));
    CLI::App* log = add(&app, "logs", logs, "Print the gateway's log")->footer("logs -f");
    log->add_option("-n,--lines", options.limit, "How many")
        ->check(CLI::NonNegativeNumber)
        ->capture_default_str();
    log->add_flag("-f,--follow", options.flag, "And what comes after");
    shows(add(group("import", "Bring over another program's data"), "localant", import_localant,
              "Settings, secrets, MCP servers and skills"))
        ->add_option("--from", options.name, "LocalAnt's folder; $LOCALANT_HOME or ~/.localant by default");
    asks(add(&app, "uninstall", uninstall, "Stop the gateway and remove its autostart"))
        ->add_flag("--purge", options.flag, "Also delete settings, secrets, the audit and undo history");
    add(&app, "api", api, "Call an operation of the owner's API", "NAME")
        ->footer("api tools.catalog")
        ->add_option("JSON", options.value);
    add(&app, "completion", nullptr, "Print completion for bash, zsh or fish", "SHELL")
        ->footer("completion bash >> ~/.bashrc")
        ->get_option("SHELL")
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
    add(&app, "man", nullptr, "Print the man page")->footer("man | man -l -");
  }

  const char* heading_ = "";
};

CommandDoc document(const CLI::App& app) {
  CommandDoc doc{app.get_name(), app.get_name(), app.get_description(), app.get_group()};
  const CLI::App* parent = app.get_parent();
  // A command inherits its parent's footer.
  if (parent == nullptr || parent->get_footer() != app.get_footer()) doc.examples = app.get_footer();
  for (; parent != nullptr; parent = parent->get_parent()) doc.path.insert(0, parent->get_name() + " ");
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    if (option->get_positional()) {
      doc.arguments += fmt::format(fmt::runtime(option->get_required() ? "{}{}" : "{}[{}]"),
                                   doc.arguments.empty() ? "" : " ", option->get_name());
      continue;
    }
    CommandDoc::Flag& flag = doc.flags.emplace_back(CommandDoc::Flag{.help = option->get_description()});
    for (const std::string& name : option->get_snames()) flag.names.push_back("-" + name);
    flag.names.push_back(option->get_name());
    if (option->get_items_expected_max() > 0)
      flag.value = option->get_type_name().contains("INT") ? "N" : "TEXT";
    if (!option->get_default_str().empty())
      flag.help += fmt::format(" (default: {})", option->get_default_str());
  }
  for (const CLI::App* inner : app.get_subcommands({})) doc.commands.push_back(document(*inner));
  return doc;
}

const CLI::App& deepest_given(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : deepest_given(*app.get_subcommands()[0]);
}

}  // namespace

Result<Invocation> parse_command_line(int argc, char** argv) {
  Grammar grammar;
  CLI::App& app = grammar.app;
  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForVersion&) {
    return Invocation{.text = std::string(version())};
  } catch (const CLI::Success&) {
    const CommandDoc given = document(deepest_given(app));
    const auto unknown = app.remaining(true);
    if (unknown.empty() || given.commands.empty()) return Invocation{.text = help_text(given)};
    return fail(codes::invalid, "{} See `{} --help`.", complaint_about(given, unknown[0]), given.path);
  } catch (const CLI::ParseError& error) {
    const CommandDoc given = document(deepest_given(app));
    const auto unknown = app.remaining(true);
    if (unknown.empty() && !given.commands.empty()) {
      std::vector<std::string_view> names;
      names.reserve(given.commands.size());
      for (const CommandDoc& inner : given.commands) names.emplace_back(inner.name);
      return fail(codes::invalid, "`{0}` needs one of: {1}. See `{0} --help`.", given.path,
                  fmt::join(names, ", "));
    }
    return fail(codes::invalid, "{} See `{} --help`.",
                unknown.empty() ? fmt::format("{}.", error.what()) : complaint_about(given, unknown[0]),
                given.path);
  }
  if (grammar.chosen != nullptr) return Invocation{grammar.chosen, std::move(grammar.options)};
  const CommandDoc root = document(app);
  if (app.got_subcommand("man")) return Invocation{.text = man_page(root)};
  return Invocation{.text = app.got_subcommand("completion") ? completion_script(root, grammar.options.name)
                                                             : help_text(root)};
}

}  // namespace deskhand::transport::cli
