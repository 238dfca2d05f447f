#include "config/settings.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "config/agents.hpp"
#include "config/servers.hpp"
#include "config/tunnels.hpp"

namespace deskhand {
namespace {

constexpr int64_t day_ms = 86'400'000;
constexpr int64_t terabyte = int64_t{1} << 40;

Result<> check_each(const std::vector<std::string>& values, const RE2& form, std::string_view name,
                    std::string_view wanted) {
  for (const std::string& value : values) {
    if (!RE2::FullMatch(value, form))
      return fail(codes::invalid, "\"{}\" holds {}, which is not {}.", name, json::quote(value), wanted);
  }
  return {};
}

const RE2& host_form() {
  static const RE2 host(R"(((\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-fA-F:.]+\])(:\d{1,5})?)");
  return host;
}

}  // namespace

bool is_host_pattern(const std::string& text) {
  return RE2::FullMatch(text, host_form());
}

void Settings::Gateway::describe(json::Fields& fields) {
  fields.optional("host", host, "Always 127.0.0.1: the gateway listens on loopback only.");
  fields.optional("port", port, "The MCP port; 0 picks a free one. Read at start.").within(0, 65535);
  fields
      .optional("replyDeadlineMs", reply_deadline_ms,
                "No call holds its reply longer; a command goes on as a job.")
      .within(200, 600'000);
  fields
      .optional("accessTokenTtlMs", access_token_ttl_ms,
                "How long an OAuth access token lasts before it is refreshed.")
      .within(1000, day_ms);
  fields.optional("paused", paused, "Refuse every caller's calls. Jobs go on.");
}

void Settings::Tunnel::describe(json::Fields& fields) {
  fields.optional("enabled", enabled, "Whether the gateway is public. Unset, it is only with a `publicUrl`.");
  fields.optional("provider", provider, "The tunnel program.");
  fields.optional("fallbacks", fallbacks, "The providers to try when it fails, in order.").within(0, 8);
  fields.optional("publicUrl", public_url,
                  "Where a proxy of your own serves the MCP port. No tunnel program then runs.");
  fields.optional("domain", domain, "Your host name with ngrok, or with a named cloudflared tunnel.");
  fields.optional("subdomain", subdomain, "The name to ask localtunnel or serveo for.");
  fields.optional("server", server, "A localtunnel server other than the public one.");
  fields.optional("id", id, "The id of OpenAI's tunnel.");
  fields.optional("funnelPort", funnel_port, "Tailscale's public port: 443, 8443 or 10000.").within(1, 65535);
  fields.optional("programs", programs,
                  "A provider's name and the full path of its program, which callers then cannot change.");
  fields.optional("startTimeoutMs", start_timeout_ms, "How long a tunnel may take to come up.")
      .within(100, 600'000);
  fields.optional("subdomainConfirmed", unused_confirmation, "LocalAnt writes this. It has no use here.");
  fields.tolerate_others();
}

void Settings::Dashboard::describe(json::Fields& fields) {
  fields.optional("enabled", enabled, "Whether the dashboard listens. Read at start.");
  fields.optional("port", port, "Its port; a busy one moves to a free one. Read at start.").within(0, 65535);
}

void Settings::Security::describe(json::Fields& fields) {
  fields.optional("mode", mode, "Which calls need approval, and how much programs can reach.");
  fields.optional("approveRisk1", approve_risk1, "In strict mode, ask at risk 1 too.");
  fields.optional("sandbox", sandbox, "`off` runs programs with all the owner's rights.");
  fields.optional(
      "allowedDirectories", allowed_directories,
      "The only writable folders in strict mode. In other modes they open folders such as /var/www.");
  fields.optional("allowedCommands", allowed_commands,
                  "In strict mode, one plain command that starts with these words is risk 1.");
  fields.optional("blockedCommandTokens", blocked_command_tokens, "Programs refused besides the core list.");
  fields.optional("allowedHosts", allowed_hosts,
                  "What programs reach in strict mode: `host` or `*.domain`, with an optional `:port`.");
  fields.optional("hiddenPaths", hidden_paths,
                  "Hidden from every tool and program, besides the built-in list.");
  fields.optional("readOnlyPaths", read_only_paths,
                  "Never changed by a tool or program, besides the built-in list.");
  fields.optional("approvalTtlMs", approval_ttl_ms, "How long a request, or its unspent approval, lasts.")
      .within(100, day_ms);
  fields
      .optional("maxFileSizeBytes", max_file_size_bytes,
                "The largest file that is edited or converted whole.")
      .within(1024, 1 << 30);
  fields.optional("maxOutputBytes", max_output_bytes, "The default bound of a reply's text.")
      .within(1024, 10'000'000);
  fields.optional("commandTimeoutMs", command_timeout_ms, "The default time limit of `bash`.")
      .within(1, 7 * day_ms);
  fields.optional("logRetentionDays", log_retention_days, "Audit records older than this are dropped.")
      .within(1, 36'500);
  fields.optional("maxAuditBytes", max_audit_bytes, "Beyond this size the oldest audit records are dropped.")
      .within(1 << 16, terabyte);
}

void Settings::Tools::describe(json::Fields& fields) {
  fields.optional("profile", profile, "Which tools are listed and callable.");
  fields.optional("features", features,
                  "A family's name and `true` or `false` adds or removes all its tools.");
}

void Settings::Shell::describe(json::Fields& fields) {
  fields.optional("path", path, "The PATH of programs. Empty means the gateway's own.");
}

void Settings::Jobs::describe(json::Fields& fields) {
  fields.optional("maxConcurrent", max_concurrent, "Further jobs wait in a queue.").within(1, 4096);
  fields.optional("maxSpoolBytes", max_spool_bytes, "Of longer output, the start and the end are kept.")
      .within(1024, terabyte);
  fields.optional("keepCount", keep_count, "How many ended jobs are kept.").within(1, 100'000);
  fields.optional("keepDays", keep_days, "How long an ended job is kept.").within(1, 36'500);
  fields.optional("keepBytes", keep_bytes, "How much output of ended jobs is kept.").within(1024, terabyte);
}

void Settings::Undo::describe(json::Fields& fields) {
  fields.optional("maxFileBytes", max_file_bytes, "No copy is kept of a larger file.").within(1, 1 << 30);
  fields
      .optional("maxProjectFiles", max_project_files,
                "A folder with more files that are not ignored is not covered.")
      .within(1, 500'000);
  fields.optional("maxProjectBytes", max_project_bytes, "Nor is one with more bytes to copy at once.")
      .within(1, terabyte);
  fields.optional("keepDays", keep_days, "How long a checkpoint, and the copy of an unused project, is kept.")
      .within(1, 36'500);
  fields
      .optional("keepBytes", keep_bytes,
                "The disk space for checkpoints. The copies of projects get as much again.")
      .within(1024, terabyte);
}

void Settings::Search::describe(json::Fields& fields) {
  fields
      .optional("maxIndexBytes", max_index_bytes,
                "The memory for grep's index. Files beyond it are read each time.")
      .within(0, terabyte);
}

void Settings::Autopilot::Provider::describe(json::Fields& fields) {
  fields.optional("enabled", enabled);
  fields.tolerate_others();
}

void Settings::Autopilot::FallbackPolicy::describe(json::Fields& fields) {
  constexpr auto keys = std::to_array<std::pair<const char*, const char*>>({
      {"onTimeout", "Whether the next agent tries after one ran out of time,"},
      {"onNonZeroExit", "or failed otherwise,"},
      {"onEmptyOutput", "or said and changed nothing,"},
      {"onNoChanges", "or changed nothing,"},
      {"onRateLimit", "or hit a limit,"},
      {"onCommandNotFound", "or is not installed,"},
      {"onAuthError", "or is logged out,"},
      {"onSafetyBlock", "or refused on safety grounds,"},
      {"onApprovalRequired", "or was denied a permission."},
  });
  for (size_t i = 0; i < keys.size(); ++i) fields.optional(keys[i].first, on.at(i), keys[i].second);
}

void Settings::Autopilot::describe(json::Fields& fields) {
  fields.optional("primary", primary, "The coding agent that is tried first.");
  fields.optional("fallbacks", fallbacks, "Those that follow, in order.").within(0, 16);
  fields.optional("providers", providers, "An agent's id with `{\"enabled\": false}` leaves it out.");
  fields.optional("fallbackPolicy", fallback_policy);
  fields
      .optional("maxFixRounds", max_fix_rounds,
                "How often `fix` gives a failed validation back to the agent.")
      .within(0, 20);
  fields.optional("sharedFolders", shared_folders,
                  "Ignored folders with these names are linked into a run's worktree.");
  fields.tolerate_others();
}

void Settings::CodingAgent::describe(json::Fields& fields) {
  fields.optional("enabled", enabled);
  fields.optional("command", command);
  fields.optional("format", format);
  fields.optional("args", args);
  fields.optional("planArgs", plan_args);
  fields.optional("executeArgs", execute_args);
  fields.optional("resumeArgs", unused_args);
  fields.optional("dangerArgs", unused_args);
  fields.optional("timeoutMs", timeout_ms).within(1, day_ms);
  fields.optional("logins", logins);
  fields.optional("env", environment);
  fields.optional("secrets", secrets);
  fields.optional("hosts", hosts);
  fields.tolerate_others();
}

void Settings::McpServer::describe(json::Fields& fields) {
  fields.optional("command", command);
  fields.optional("args", args);
  fields.optional("env", environment);
  fields.optional("cwd", folder);
  fields.optional("url", url);
  fields.optional("headers", headers);
  fields.optional("bearerTokenSecretName", bearer_secret);
  fields.optional("enabled", enabled);
  fields.optional("description", description);
  fields.optional("sandbox", sandbox);
  fields.optional("hosts", hosts);
  fields.optional("risk", risk).within(0, 4);
  fields.optional("toolRisks", tool_risks);
  fields.optional("expose", expose);
  fields.optional("prefix", prefix);
  fields.optional("startTimeoutMs", start_timeout_ms).within(1, day_ms);
  fields.optional("timeoutMs", timeout_ms).within(1, day_ms);
  fields.optional("idleMs", idle_ms).within(1, 365 * day_ms);
  fields.tolerate_others();  // LocalAnt's `transport` follows from the rest
}

void Settings::ProjectKind::describe(json::Fields& fields) {
  fields.required("name", name);
  fields.required("marker", marker, "A file that such a project has at its top.").within(1, 255);
  fields.required(
      "commands", commands,
      "Shell commands for `tests`, `lint`, `typecheck`, `build`, `format`, `install` and `validation`.");
}

void Settings::LanguageServer::describe(json::Fields& fields) {
  fields.required("name", name);
  fields.required("command", command, "The program and its arguments; it must speak LSP on stdio.")
      .within(1, 100);
  fields.required("languages", languages, "Each file ending, such as `.zig`, and its language id.");
  fields.optional("markers", markers, "Files that mark the top of a project.");
}

void Settings::describe(json::Fields& fields) {
  fields.optional("gateway", gateway);
  fields.optional("dashboard", dashboard);
  fields.optional("tunnel", tunnel);
  fields.optional("security", security);
  fields.optional("tools", tools);
  fields.optional("shell", shell);
  fields.optional("jobs", jobs);
  fields.optional("undo", undo);
  fields.optional("search", search);
  fields.optional("autopilot", autopilot);
  fields.optional("codingAgents", coding_agents,
                  "[Changes to coding agents, and your own](autopilot.md#agents), by id.");
  fields.optional("mcpServers", mcp_servers, "[Other MCP servers](servers.md#settings), by name.");
  fields.optional("browser", browser);
  fields.optional("adb", adb);
  fields.optional("computer", computer);
  fields.optional("skills", skills);
  fields.optional("skillRegistry", skill_registry);
  fields.optional("assets", assets);
  fields.optional("videoStudio", video_studio);
  fields.optional("projects", projects, "Kinds of project, tried before the built-in ones.");
  fields.optional("languageServers", language_servers, "Language servers, tried before the built-in ones.");
  fields.tolerate_others();  // a LocalAnt file has more sections
}

Result<Settings> read_settings(json::View document) {
  static const RE2 path("(~|~?/[^\\x00]*)");
  static const RE2 words(R"(\S.*)");
  Settings settings = TRY(json::read<Settings>(document));
  if (settings.gateway.host != "127.0.0.1" && settings.gateway.host != "localhost") {
    return fail(codes::invalid, "\"gateway.host\" must be 127.0.0.1: the gateway listens on loopback only.");
  }
  const auto& security = settings.security;
  constexpr std::string_view full_path = "a path that starts with / or ~/";
  TRY(check_each(security.allowed_directories, path, "security.allowedDirectories", full_path));
  TRY(check_each(security.hidden_paths, path, "security.hiddenPaths", full_path));
  TRY(check_each(security.read_only_paths, path, "security.readOnlyPaths", full_path));
  TRY(check_each(security.allowed_hosts, host_form(), "security.allowedHosts",
                 "host, *.domain or host:port"));
  TRY(check_each(security.allowed_commands, words, "security.allowedCommands", "a command"));
  for (const auto& [name, server] : settings.mcp_servers) TRY(check_server(name, server));
  TRY(check_agent_settings(settings));
  TRY(check_tunnel_programs(settings.tunnel));
  static const RE2 program("(/[^\\x00]*)?");
  TRY(check_each({settings.browser.program}, program, "browser.program", "a full path"));
  TRY(check_each({settings.adb.program}, program, "adb.program", "a full path"));
  for (const auto& [id, agent] : settings.coding_agents) {
    TRY(check_each(agent.logins, path, fmt::format("codingAgents.{}.logins", id), full_path));
    TRY(check_each(agent.hosts, host_form(), fmt::format("codingAgents.{}.hosts", id),
                   "host, *.domain or host:port"));
  }
  for (const auto* paths : {&security.hidden_paths, &security.read_only_paths}) {
    for (const std::string& entry : *paths) {
      if (entry.contains('*'))
        return fail(codes::invalid, "The protected path {} has a wildcard. Name each file or folder.",
                    json::quote(entry));
    }
  }
  return settings;
}

Result<json::Document> change_setting(const json::Document& document, std::string_view key,
                                      const std::string& value) {
  const auto keys = text::split(key, '.');
  const json::Document known = TRY(json::Document::parse(json::to_text(Settings{})));
  if (keys.empty() || !known.root()[keys[0]].exists()) {
    std::vector<std::string_view> sections;
    for (const auto& [name, section] : known.root().members()) sections.push_back(name);
    return fail(codes::invalid, "Unknown setting \"{}\".{} Run `deskhand config show` for all.", key,
                text::did_you_mean(key.substr(0, key.find('.')), sections));
  }
  const auto parsed = json::Document::parse(value);
  if (!parsed && (value.starts_with('[') || value.starts_with('{'))) return std::unexpected(parsed.error());
  const json::Document given = parsed ? *parsed : TRY(json::Document::parse(json::quote(value)));
  json::Document changed = document.with(keys, given.root());
  const Settings settings = TRY(read_settings(changed.root()));
  if (keys[0] == "tunnel") TRY(check_tunnel_names(settings.tunnel));
  return changed;
}

}  // namespace deskhand
