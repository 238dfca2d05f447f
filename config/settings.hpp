#pragma once

#include <array>

#include "base/json/shape.hpp"

namespace deskhand {

enum class Mode : uint8_t { open, strict, yolo };
DESKHAND_ENUM_NAMES(Mode, "open", "strict", "yolo");

/// Each holds the ones before it.
enum class Profile : uint8_t { minimal, coding, full };
DESKHAND_ENUM_NAMES(Profile, "minimal", "coding", "full");

enum class Switch : bool { off, on };
DESKHAND_ENUM_NAMES(Switch, "off", "on");

/// What a coding agent prints.
enum class AgentFormat : uint8_t { text, acp, claude, codex, opencode, openclaw, antigravity, hermes };
DESKHAND_ENUM_NAMES(AgentFormat, "text", "acp", "claude", "codex", "opencode", "openclaw", "antigravity",
                    "hermes");

enum class TunnelProvider : uint8_t { tailscale, cloudflared, ngrok, localtunnel, serveo, openai, none };
DESKHAND_ENUM_NAMES(TunnelProvider, "tailscale", "cloudflared", "ngrok", "localtunnel", "serveo", "openai",
                    "none");

enum class DesktopDriver : uint8_t { automatic, x11, wayland, macos };
DESKHAND_ENUM_NAMES(DesktopDriver, "auto", "x11", "wayland", "macos");

/// The content of config.json. Each `describe` says what a setting means.
struct Settings {
  struct Gateway {
    std::string host = "127.0.0.1";
    int64_t port = 8787;
    int64_t reply_deadline_ms = 40'000;
    int64_t access_token_ttl_ms = 3'600'000;
    bool paused = false;
    void describe(json::Fields& fields);
  } gateway;

  struct Dashboard {
    bool enabled = true;
    int64_t port = 8788;
    void describe(json::Fields& fields);
  } dashboard;

  struct Tunnel {
    std::optional<bool> enabled;
    TunnelProvider provider = TunnelProvider::tailscale;
    std::vector<TunnelProvider> fallbacks;
    std::string public_url;
    std::string domain;
    std::string subdomain;
    std::string server;
    std::string id;
    int64_t funnel_port = 443;
    std::map<std::string, std::string> programs;
    int64_t start_timeout_ms = 30'000;
    std::optional<bool> unused_confirmation;

    bool is_on() const { return enabled.value_or(!public_url.empty()); }
    void describe(json::Fields& fields);
  } tunnel;

  struct Security {
    Mode mode = Mode::open;
    bool approve_risk1 = false;
    Switch sandbox = Switch::on;
    std::vector<std::string> allowed_directories = {"~/Projects", "~/Developer", "~/Documents"};
    std::vector<std::string> allowed_commands = {
        "pwd",       "ls",         "cat",       "git status",    "git diff", "git log",       "git branch",
        "pnpm test", "pnpm build", "pnpm lint", "pnpm validate", "npm test", "npm run build", "npm run lint"};
    std::vector<std::string> blocked_command_tokens = {"chown", "ssh", "scp", "rsync", "format", "killall"};
    std::vector<std::string> allowed_hosts;
    std::vector<std::string> hidden_paths;
    std::vector<std::string> read_only_paths;
    int64_t approval_ttl_ms = 900'000;
    int64_t max_file_size_bytes = 64 << 20;
    int64_t max_output_bytes = 65'536;
    int64_t command_timeout_ms = 1'800'000;
    int64_t log_retention_days = 30;
    int64_t max_audit_bytes = 1 << 30;
    void describe(json::Fields& fields);
  } security;

  struct Tools {
    Profile profile = Profile::coding;
    std::map<std::string, bool> features;
    void describe(json::Fields& fields);
  } tools;

  struct Shell {
    std::string path;
    void describe(json::Fields& fields);
  } shell;

  struct Jobs {
    int64_t max_concurrent = 256;
    int64_t max_spool_bytes = 64 << 20;
    int64_t keep_count = 200;
    int64_t keep_days = 7;
    int64_t keep_bytes = 1 << 30;
    void describe(json::Fields& fields);
  } jobs;

  struct Undo {
    int64_t max_file_bytes = 64 << 20;
    int64_t max_project_files = 100'000;
    int64_t max_project_bytes = int64_t{2} << 30;
    int64_t keep_days = 14;
    int64_t keep_bytes = int64_t{2} << 30;
    bool operator==(const Undo&) const = default;
    void describe(json::Fields& fields);
  } undo;

  struct Search {
    int64_t max_index_bytes = 256 << 20;
    void describe(json::Fields& fields);
  } search;

  struct Autopilot {
    struct Provider {
      bool enabled = true;
      void describe(json::Fields& fields);
    };
    struct FallbackPolicy {
      /// In the order of storage::Verdict, from `timeout` on.
      std::array<bool, 9> on = {true, true, true, true, true, true, true, false, false};
      void describe(json::Fields& fields);
    };

    std::string primary = "claude-code";
    std::vector<std::string> fallbacks = {"codex", "opencode"};
    std::map<std::string, Provider> providers;
    FallbackPolicy fallback_policy;
    int64_t max_fix_rounds = 3;
    std::vector<std::string> shared_folders = {"node_modules",     ".venv", "venv", "vendor",
                                               "bower_components", "deps"};
    void describe(json::Fields& fields);
  } autopilot;

  struct CodingAgent {
    bool enabled = true;
    std::string command;
    std::optional<AgentFormat> format;
    std::vector<std::string> args;
    std::vector<std::string> plan_args;
    std::vector<std::string> execute_args;
    /// LocalAnt writes these, and they have no use here.
    std::optional<std::vector<std::string>> unused_args;
    int64_t timeout_ms = 1'800'000;
    std::vector<std::string> logins;
    std::map<std::string, std::string> environment;
    std::vector<std::string> secrets;
    std::vector<std::string> hosts;
    void describe(json::Fields& fields);
  };
  std::map<std::string, CodingAgent> coding_agents;

  struct McpServer {
    std::string command;
    std::vector<std::string> args;
    std::map<std::string, std::string> environment;
    std::string folder;
    std::string url;
    std::map<std::string, std::string> headers;
    std::string bearer_secret;
    bool enabled = true;
    std::optional<std::string> description;
    Switch sandbox = Switch::on;
    std::vector<std::string> hosts;
    int64_t risk = 3;
    std::map<std::string, int64_t> tool_risks;
    std::vector<std::string> expose;
    std::optional<std::string> prefix;
    int64_t start_timeout_ms = 60'000;
    int64_t timeout_ms = 1'800'000;
    int64_t idle_ms = 600'000;

    int64_t risk_of(std::string_view tool) const {
      const auto named = tool_risks.find(std::string(tool));
      return named == tool_risks.end() ? risk : named->second;
    }
    std::string prefix_or(std::string_view name) const { return prefix.value_or(std::string(name) + "_"); }
    void describe(json::Fields& fields);
  };
  std::map<std::string, McpServer> mcp_servers;

  struct Browser {
    std::string program;
    bool has_lasting_profile = false;
    bool is_visible = false;
    void describe(json::Fields& fields);
  } browser;

  struct Adb {
    std::string program;
    int64_t port = 5037;
    void describe(json::Fields& fields);
  } adb;

  struct Computer {
    DesktopDriver driver = DesktopDriver::automatic;
    int64_t max_side = 1440;
    int64_t until_ms = 0;
    void describe(json::Fields& fields);
  } computer;

  struct Skills {
    int64_t timeout_ms = 60'000;
    void describe(json::Fields& fields);
  } skills;

  struct SkillRegistry {
    std::vector<std::string> sources;
    void describe(json::Fields& fields);
  } skill_registry;

  struct Assets {
    int64_t max_bytes = 25 << 20;
    std::vector<std::string> mime_types = {"image/png", "image/jpeg", "image/webp", "image/gif",
                                           "image/svg+xml"};
    std::string downloads = "~/Downloads";
    void describe(json::Fields& fields);
  } assets;

  struct VideoStudio {
    std::string folder = "~/Documents/Deskhand Videos";
    std::string voicevox_url = "http://127.0.0.1:50021";
    int64_t voicevox_speaker = 3;
    std::map<std::string, std::string> upload_urls;
    void describe(json::Fields& fields);
  } video_studio;

  struct ProjectKind {
    std::string name;
    std::string marker;
    std::map<std::string, std::string> commands;
    void describe(json::Fields& fields);
  };
  std::vector<ProjectKind> projects;

  struct LanguageServer {
    std::string name;
    std::vector<std::string> command;
    std::map<std::string, std::string> languages;
    std::vector<std::string> markers;
    void describe(json::Fields& fields);
  };
  std::vector<LanguageServer> language_servers;

  void describe(json::Fields& fields);
};

/// `host` or `*.domain`, with an optional `:port`.
bool is_host_pattern(const std::string& text);

Result<Settings> read_settings(json::View document);

/// The document with one setting changed, if the result is valid. `key` is dotted; `value` is JSON or a
/// bare string.
Result<json::Document> change_setting(const json::Document& document, std::string_view key,
                                      const std::string& value);

}  // namespace deskhand
