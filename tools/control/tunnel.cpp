#include "tools/control/tunnel.hpp"

#include "actors/road/fetch.hpp"
#include "base/net/url.hpp"
#include "config/tunnels.hpp"
#include "tools/control/operations.hpp"
#include "tools/control/settings.hpp"

namespace deskhand::tools {
namespace {

constexpr Millis time_to_answer{10'000};
constexpr size_t max_answer_bytes = 1 << 14;

struct Facts {
  struct Provider {
    TunnelProvider id;
    std::optional<std::string> path;
    std::string advice;
    bool is_stable = false;

    void describe(json::Fields& fields) {
      fields.required("id", id);
      fields.required("path", path);
      fields.required("install", advice);
      fields.required("stable", is_stable);
    }
  };

  TunnelState state;
  std::string url;
  std::vector<Provider> providers;

  static Facts of(const Call& call) {
    const Settings::Tunnel& settings = call.settings().tunnel;
    Facts facts{*call.context.tunnel.load()};
    facts.url = public_url(facts.state);
    if (facts.state.provider.empty()) facts.state.provider = name_of(settings.provider);
    for (uint8_t i = 0; i < std::to_underlying(TunnelProvider::none); ++i) {
      const TunnelProvider id{i};
      const TunnelRecipe& recipe = tunnel_recipe(settings, id);
      const auto program =
          tunnel_program(settings, id, call.snapshot().program_environment.at("PATH"), call.paths());
      const bool is_named = id == settings.provider && !(settings.domain + settings.subdomain).empty();
      facts.providers.push_back({id, program ? std::optional(*program) : std::nullopt,
                                 program ? std::string(recipe.install) : program.error().message,
                                 recipe.is_stable || is_named});
    }
    return facts;
  }

  void describe(json::Fields& fields) {
    fields.required("state", state.stage);
    fields.required("provider", state.provider);
    fields.required("url", url);
    fields.required("problem", state.problem);
    fields.required("providers", providers);
  }
};

struct Status {
  static constexpr ToolInfo info{"tunnel.status", Risk::read, Profile::minimal,
                                 "The tunnel, and the providers."};

  void describe(json::Fields&) {}
  static Result<Facts> run(const Call& call) { return Facts::of(call); }
};

struct Restart {
  static constexpr ToolInfo info{"tunnel.restart", Risk::change, Profile::minimal,
                                 "Starts the tunnel's program afresh."};

  void describe(json::Fields&) {}

  static Result<Facts> run(const Call& call) {
    if (!call.settings().tunnel.is_on())
      return fail(codes::not_ready, "The tunnel is off. Run `deskhand tunnel start`.");
    call.context.presence.restart_tunnel();
    return Facts::of(call);
  }
};

struct Start {
  static constexpr ToolInfo info{"tunnel.start", Risk::change, Profile::minimal,
                                 "Makes the gateway public, from now on and at each start."};
  std::optional<TunnelProvider> provider;

  void describe(json::Fields& fields) { fields.optional("provider", provider); }

  Task<Facts> run(Call& call) const {
    const Settings::Tunnel settings = call.settings().tunnel;
    std::map<std::string, std::string> changes = {{"tunnel.enabled", "true"}};
    if (provider && !settings.public_url.empty())
      co_return fail(codes::conflict,
                     "tunnel.publicUrl is set, so no provider would run. Set it to \"\" first.");
    if (provider.value_or(settings.provider) == TunnelProvider::none && settings.public_url.empty())
      co_return fail(codes::invalid, "Name a provider: `deskhand tunnel start PROVIDER`.");
    if (provider) changes["tunnel.provider"] = name_of(*provider);
    const bool was_waiting = call.context.tunnel.load()->stage == TunnelState::Stage::retrying;
    CO_TRY(co_await set_settings(call, std::move(changes)));
    if (was_waiting) call.context.presence.restart_tunnel();
    co_return Facts::of(call);
  }
};

struct Stop {
  static constexpr ToolInfo info{"tunnel.stop", Risk::change, Profile::minimal,
                                 "Makes the gateway local again."};

  void describe(json::Fields&) {}

  static Task<Facts> run(Call& call) {
    CO_TRY(co_await set_settings(call, {{"tunnel.enabled", "false"}}));
    co_return Facts::of(call);
  }
};

struct Test {
  static constexpr ToolInfo info{"tunnel.test", Risk::read, Profile::minimal,
                                 "Tests the MCP URL from outside in."};

  void describe(json::Fields&) {}

  static Task<Output> run(Call& call) {
    const Instant began = Clock::now();
    const std::string url = CO_TRY(co_await test_connection(call));
    co_return Output{.data = json::object_of("url", url, "durationMs",
                                             std::chrono::ceil<Millis>(Clock::now() - began).count())};
  }
};

}  // namespace

std::string public_url(const TunnelState& tunnel) {
  return tunnel.origin.empty() ? "" : tunnel.origin + "/mcp";
}

Task<std::string> test_connection(Call& call) {
  const auto tunnel = call.context.tunnel.load();
  const Presence& presence = call.context.presence;
  if (presence.mcp_url.empty())
    co_return fail(codes::not_ready, "Deskhand is not running. Start it with `deskhand start`.");
  if (tunnel->stage == TunnelState::Stage::starting || tunnel->stage == TunnelState::Stage::retrying)
    co_return fail(codes::not_ready, "The tunnel is not up. {}", tunnel->problem);
  const std::string origin =
      tunnel->origin.empty() ? net::Url::parse(presence.mcp_url)->origin() : tunnel->origin;
  const std::string url = origin + "/mcp";
  const auto asked = co_await fetch(call,
                                    {.method = "GET",
                                     .url = origin + "/.well-known/oauth-protected-resource/mcp",
                                     .time_limit = time_to_answer},
                                    max_answer_bytes);
  if (!asked) co_return fail(codes::io, "{} cannot be reached: {}.", url, asked.error().message);
  const json::Document answer = json::Document::parse(asked->body).value_or(json::Document());
  if (answer.root()["deskhand_instance"].text() != presence.instance)
    co_return fail(codes::io, "{} does not lead to this gateway: it answered with status {}.", url,
                   asked->status);
  if (answer.root()["resource"].text() != url)
    co_return fail(codes::io,
                   "The proxy at {} drops the Host header. Have it keep that, or send X-Forwarded-Host.",
                   origin);
  co_return url;
}

std::vector<Tool> tunnel_operations() {
  return {declare<Status>(), declare<Start>(), declare<Stop>(), declare<Restart>(), declare<Test>()};
}

}  // namespace deskhand::tools
