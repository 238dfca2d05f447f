#include "config/tunnels.hpp"

#include <re2/re2.h>

#include "base/net/url.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "config/protected_paths.hpp"

namespace deskhand {
namespace {

using enum TunnelProvider;

constexpr std::string_view install_cloudflared = "Install cloudflared from Cloudflare's packages.";

/// Of a provider's recipes, the first that fits is taken.
const std::vector<TunnelRecipe>& recipes() {
  static const std::vector<TunnelRecipe> all = {
      // In the foreground it adds one listener that ends with it, and refuses a port that the owner serves.
      {.provider = tailscale,
       .program = "tailscale",
       .install = "Install Tailscale, run `sudo tailscale up --operator=$USER`, and allow Funnel when asked.",
       .is_stable = true,
       .arguments = "funnel --yes --https={funnelPort} {port}",
       .ready = R"re(Available on the internet:\s+(https://[^\s/]+)[\s/])re"},
      {.provider = cloudflared,
       .chosen_by = "domain",
       .program = "cloudflared",
       .install = install_cloudflared,
       .arguments = "tunnel --no-autoupdate run",
       .variables = {"TUNNEL_TOKEN={TUNNEL_TOKEN}"},
       .ready = "Registered tunnel connection",
       .url = "https://{domain}"},
      // A settings file of the owner's would stop a quick tunnel.
      {.provider = cloudflared,
       .program = "cloudflared",
       .install = install_cloudflared,
       .arguments = "tunnel --no-autoupdate --config /dev/null --url http://127.0.0.1:{port}",
       .ready = R"re((https://[a-z0-9-]+\.trycloudflare\.com)\s)re"},
      // Its inspector would show every request, tokens included, to any local program.
      {.provider = ngrok,
       .program = "ngrok",
       .install = "Install ngrok, and run `deskhand secrets set NGROK_AUTHTOKEN`.",
       .arguments = "http 127.0.0.1:{port} --log stdout --log-format json --inspect=false ?--url={domain}",
       .variables = {"?NGROK_AUTHTOKEN={NGROK_AUTHTOKEN}"},
       .ready = R"re(started tunnel.*"url":"(https://[^"]+)")re"},
      // It dials "localhost", where anyone could be listening on ::1. Node looks for modules in the home
      // folder, where callers can put some.
      {.provider = localtunnel,
       .program = "lt",
       .install = "Run `sudo npm install --global localtunnel`.",
       .arguments = "--port {port} ?--subdomain={subdomain} ?--host={server}",
       .variables = {"NODE_OPTIONS=--dns-result-order=ipv4first", "HOME=/nonexistent"},
       .ready = R"re(your url is: (\S+)\s)re"},
      {.provider = serveo,
       .program = "ssh",
       .install = "Install openssh-client.",
       .arguments = "-F none -T -o StrictHostKeyChecking=accept-new -o ServerAliveInterval=30 -o "
                    "ExitOnForwardFailure=yes -R {sshName}80:127.0.0.1:{port} serveo.net",
       .ready = R"re(Forwarding HTTP traffic from (https://[\w.-]+)[^\w.-])re"},
      // ChatGPT reaches it by its id, so it has no URL, and it signs in to the gateway itself.
      {.provider = openai,
       .program = "tunnel-client",
       .install =
           "Install tunnel-client from OpenAI's releases, set tunnel.id, and run `deskhand secrets set "
           "CONTROL_PLANE_API_KEY`.",
       .is_stable = true,
       .arguments = "run",
       .variables = {"CONTROL_PLANE_TUNNEL_ID={id}", "CONTROL_PLANE_API_KEY={CONTROL_PLANE_API_KEY}",
                     "MCP_SERVER_URL=http://127.0.0.1:{port}/mcp",
                     "MCP_EXTRA_HEADERS=Authorization: Bearer {token}", "HEALTH_LISTEN_ADDR=127.0.0.1:0"},
       .ready = "tunnel metadata fetched"},
  };
  return all;
}

/// A name that the owner has reserved with one provider means nothing to a fallback.
TunnelValues values_of(const Settings::Tunnel& settings, TunnelProvider provider, TunnelValues values = {}) {
  const bool is_first = provider == settings.provider;
  values["domain"] = is_first ? settings.domain : "";
  values["subdomain"] = is_first ? settings.subdomain : "";
  values["sshName"] = values["subdomain"].empty() ? "" : settings.subdomain + ":";
  values["server"] = settings.server;
  values["id"] = settings.id;
  values["funnelPort"] = std::to_string(settings.funnel_port);
  return values;
}

/// Nothing for an optional text without its value.
Result<std::optional<std::string>> fill(std::string_view text, const TunnelValues& values) {
  const bool is_optional = text.starts_with('?');
  text.remove_prefix(is_optional ? 1 : 0);
  std::string filled(text::take_until(text, '{'));
  while (!text.empty()) {
    const std::string_view name = text::take_until(text, '}');
    const auto value = values.find(name);
    if (value == values.end() || (value->second.empty() && name != "sshName")) {
      if (is_optional) return std::nullopt;
      if (value != values.end()) return fail(codes::invalid, "Set tunnel.{} first.", name);
      return fail(codes::invalid, "Store its token first: `deskhand secrets set {}`.", name);
    }
    filled.append(value->second).append(text::take_until(text, '{'));
  }
  return filled;
}

}  // namespace

std::vector<TunnelProvider> tunnel_chain(const Settings::Tunnel& settings) {
  if (!settings.is_on() || !settings.public_url.empty() || settings.provider == none) return {};
  std::vector<TunnelProvider> chain = {settings.provider};
  for (const TunnelProvider provider : settings.fallbacks) {
    if (provider != none && std::ranges::count(chain, provider) == 0) chain.push_back(provider);
  }
  return chain;
}

const TunnelRecipe& tunnel_recipe(const Settings::Tunnel& settings, TunnelProvider provider) {
  TunnelValues values = values_of(settings, provider);
  return *std::ranges::find_if(recipes(), [&](const TunnelRecipe& recipe) {
    return recipe.provider == provider &&
           (recipe.chosen_by.empty() || !values[std::string(recipe.chosen_by)].empty());
  });
}

Result<std::string> tunnel_program(const Settings::Tunnel& settings, TunnelProvider provider,
                                   std::string_view search_path, const os::PathRules& rules) {
  const std::string id(name_of(provider));
  const auto named = settings.programs.find(id);
  const TunnelRecipe& recipe = tunnel_recipe(settings, provider);
  return pinned_or_trusted(named == settings.programs.end() ? "" : named->second, "tunnel.programs." + id,
                           {recipe.program}, recipe.install, search_path, rules);
}

Result<TunnelCommand> tunnel_command(const Settings::Tunnel& settings, TunnelProvider provider,
                                     TunnelValues values) {
  const TunnelRecipe& recipe = tunnel_recipe(settings, provider);
  values = values_of(settings, provider, std::move(values));
  TunnelCommand command{.ready = std::string(recipe.ready),
                        .url = TRY(fill(recipe.url, values)).value_or("")};
  for (const std::string_view word : text::split(recipe.arguments, ' ')) {
    if (auto argument = TRY(fill(word, values))) command.arguments.push_back(std::move(*argument));
  }
  for (const std::string_view variable : recipe.variables) {
    const auto assignment = TRY(fill(variable, values));
    if (!assignment) continue;
    const size_t sign = assignment->find('=');
    command.environment[assignment->substr(0, sign)] = assignment->substr(sign + 1);
  }
  return command;
}

Result<std::string> public_origin(std::string_view url) {
  const auto parsed = net::Url::parse(url);
  if (parsed && parsed->is_secure() && parsed->query.empty() &&
      (parsed->path.size() <= 1 || parsed->path == "/mcp"))
    return parsed->origin();
  return fail(codes::invalid, "The public URL must be https://HOST, with no path but /mcp, not {}.",
              json::quote(text::abridge(url, 200)));
}

Result<> check_tunnel_programs(const Settings::Tunnel& settings) {
  for (const auto& [id, path] : settings.programs) {
    if (std::ranges::count(names_of(none), id) == 0 || !path.starts_with('/'))
      return fail(codes::invalid, "\"tunnel.programs\" takes a provider's name and its program's full path.");
  }
  return {};
}

Result<> check_tunnel_names(const Settings::Tunnel& settings) {
  static const RE2 name(R"((\w[\w.-]*)?)");
  if (!RE2::FullMatch(settings.domain, name) || !RE2::FullMatch(settings.subdomain, name))
    return fail(codes::invalid,
                "\"tunnel.domain\" and \"tunnel.subdomain\" take a bare name, without https://.");
  if (!settings.public_url.empty()) TRY(public_origin(settings.public_url));
  return {};
}

}  // namespace deskhand
