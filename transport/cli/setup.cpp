#include "base/os/terminal.hpp"
#include "base/text/strings.hpp"
#include "transport/cli/commands.hpp"
#include "transport/cli/desktop.hpp"
#include "transport/cli/user_unit.hpp"

namespace deskhand::transport::cli {
namespace {

class Setup {
 public:
  Setup(OwnerClient& client, const Options& options) : client_(client), options_(options) {}

  Result<> run() {
    TRY(client_.start(options_.serve.port));
    for (const json::Document report = TRY(client_.call("doctor"));
         const json::View check : report.root()["checks"].items()) {
      if (!options_.json && check["name"].text() != "tunnel" && check["name"].text() != "ports")
        print_check(check);
    }
    offer_autostart();
    // Without its tunnel the gateway still serves this computer, so the steps for that come first.
    const Result<> tunnel = options_.setup.skips_tunnel ? Result<>() : open_tunnel();
    const json::Document status = TRY(client_.call("gateway.status"));
    if (options_.json) {
      say(status.root().pretty());
      return tunnel;
    }
    if (tunnel) print_hosted_steps(std::string(status.root()["publicUrl"].text()));
    print_local_steps(status.root()["mcpUrl"].text());
    const bool is_wanted = !options_.setup.skips_browser && os::is_terminal(1);
    if (const auto link = is_wanted ? client_.call("dashboard.link") : json::Document(); is_wanted && link)
      open_in_browser(client_.home(), std::string(link->root()["url"].text()));
    return tunnel;
  }

 private:
  void note(const std::string& words) const {
    if (!options_.json) say("\n" + words);
  }

  void offer_autostart() {
    // The unit would listen on the port of the settings.
    if (options_.setup.skips_autostart || options_.serve.port || !UserUnit::is_possible() ||
        UserUnit(client_.home()).is_installed() ||
        !confirm("\nStart Deskhand whenever you log in?", options_.assumes_yes))
      return;
    if (const auto enabled = autostart_enable(client_, options_); !enabled)
      note("Autostart is not set up. " + enabled.error().message);
  }

  /// The one in the settings if that is installed. Otherwise never one that needs an id, or that `ssh` alone
  /// would make count.
  static std::string installed_provider(json::View tunnel) {
    std::string found;
    for (const json::View provider : tunnel["providers"].items()) {
      const std::string_view id = provider["id"].text();
      if (provider["path"].string() &&
          (id == tunnel["provider"].text() || (found.empty() && id != "serveo" && id != "openai")))
        found = id;
    }
    return found;
  }

  Result<> open_tunnel() {
    const json::Document before = TRY(client_.call("tunnel.status"));
    const json::View tunnel = before.root();
    const Settings::Tunnel settings = TRY(load_settings(client_.home())).tunnel;
    const bool is_as_wished = options_.name.empty() || options_.name == name_of(settings.provider);
    if (!settings.is_on() || !is_as_wished) {
      const bool is_own = !settings.public_url.empty() && options_.name.empty();
      const std::string provider = options_.name.empty() ? installed_provider(tunnel) : options_.name;
      if (!is_own && provider.empty()) {
        std::vector<Row> rows;
        for (const json::View known : tunnel["providers"].items()) {
          if (!known["path"].string())
            rows.push_back({std::string(known["id"].text()), std::string(known["install"].text())});
        }
        note("ChatGPT and Claude need a tunnel. Install one, and run `deskhand setup` again:\n" +
             aligned(rows, "  "));
        return {};
      }
      if (!confirm(fmt::format("\nChatGPT and Claude need a public URL; a client still gets in only with "
                               "your consent.\nOpen one through {}?",
                               is_own ? settings.public_url : provider),
                   options_.assumes_yes)) {
        note("Nothing is public. For ChatGPT or Claude, run `deskhand setup --yes`.");
        return {};
      }
      TRY(client_.call("tunnel.start", is_own ? "{}" : json::object_of("provider", provider)));
    }
    if (tunnel["state"].text() == "retrying" && is_as_wished) TRY(client_.call("tunnel.restart"));
    const json::Document after = TRY(await_tunnel(client_));
    for (const json::View provider : after.root()["providers"].items()) {
      if (provider["id"].text() == after.root()["provider"].text() && provider["stable"].boolean() == false)
        note("This provider's URL changes whenever the tunnel restarts. Tailscale's stays the same.");
    }
    if (after.root()["url"].text().empty())
      note(
          fmt::format("The tunnel is up. In ChatGPT, create an app with the tunnel {} and no authentication.",
                      settings.id));
    return {};
  }

  void print_hosted_steps(const std::string& url) const {
    if (url.empty()) return;
    say(fmt::format(R"(
Your MCP URL{}:

  {}

{}
  1. In Settings, under Apps, turn on Developer mode and create an app.
  2. Paste the URL, and choose OAuth.
  3. A page shows a code. Enter it under Approvals in the dashboard, or run: deskhand clients approve CODE

{}
  In Settings, under Connectors, add a custom connector with the URL. Then as in step 3.)",
                    copy_to_clipboard(client_.home(), url) ? ", now on the clipboard" : "",
                    styled(Style::bold, url), styled(Style::bold, "ChatGPT"), styled(Style::bold, "Claude")));
  }

  void print_local_steps(std::string_view url) const {
    const Home& home = client_.home();
    std::vector<std::string> words = {os::own_program(), "stdio"};
    if (!os::variable("DESKHAND_HOME").empty())
      words.insert(words.begin(), {"env", "DESKHAND_HOME=" + home.given_root});
    const std::string cursor =
        json::object_of("command", words[0], "args", std::vector(words.begin() + 1, words.end()));
    std::ranges::transform(words, words.begin(), text::shell_word);
    say(fmt::format(R"(
{0}
  Claude Code   claude mcp add --scope user deskhand -- {1}
  Codex         codex mcp add deskhand -- {1}
  Cursor        in ~/.cursor/mcp.json: {{"mcpServers":{{"deskhand":{2}}}}}
  Over HTTP     {3} with OAuth, or with `deskhand token show` as the bearer token

See and steer what they do with `deskhand dashboard`.)",
                    styled(Style::bold, "On this computer"), fmt::join(words, " "), cursor, url));
  }

  OwnerClient& client_;
  const Options& options_;
};

}  // namespace

Result<> setup(OwnerClient& client, const Options& options) {
  return Setup(client, options).run();
}

}  // namespace deskhand::transport::cli
