#include "transport/oauth/server.hpp"

#include <re2/re2.h>

#include "actors/access/admission.hpp"
#include "base/net/url.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "transport/oauth/clients.hpp"
#include "transport/oauth/pages.hpp"

namespace deskhand::transport::oauth {
namespace {

constexpr std::string_view resource_path = "/.well-known/oauth-protected-resource";
constexpr std::string_view issuer_path = "/.well-known/oauth-authorization-server";
constexpr std::string_view register_path = "/oauth/register";
constexpr std::string_view authorize_path = "/oauth/authorize";
constexpr std::string_view token_path = "/oauth/token";
constexpr std::string_view scope = "mcp";
/// Shorter than any tunnel's patience.
constexpr Millis longest_wait{20'000};

const json::Raw grant_types{R"(["authorization_code","refresh_token"])"};
const json::Raw response_types{R"(["code"])"};

bool is_endpoint(const std::string& path) {
  static const RE2 endpoint(R"(/mcp(/[\w.-]{1,100})?)");
  return RE2::FullMatch(path, endpoint);
}

/// The URL of the MCP endpoint here that a `resource` names; empty if it names none.
std::string endpoint_of(const std::string& resource, const std::string& origin) {
  auto url = net::Url::parse(resource.empty() ? origin : resource);
  if (!url || url->origin() != origin) return {};
  if (url->path.ends_with('/')) url->path.pop_back();
  if (url->path.empty()) url->path = "/mcp";
  return is_endpoint(url->path) ? origin + url->path : "";
}

HttpResponse refusal(const Error& error) {
  const bool is_oauths = text::ascii_lower(error.code) == error.code;
  return {is_oauths ? (error.code == "invalid_client" ? 401 : 400) : 503,
          json::object_of("error", is_oauths ? error.code : "temporarily_unavailable", "error_description",
                          is_oauths ? error.message : "The gateway cannot store the grant now.")};
}

HttpResponse back_to_client(const SignIn& request, std::string_view error = {}, std::string_view why = {}) {
  return {302, "",
          fmt::format("Location: {}\r\nReferrer-Policy: no-referrer\r\n",
                      net::with_query(request.wish.redirect_uri, {{"code", request.authorization_code},
                                                                  {"error", error},
                                                                  {"error_description", why},
                                                                  {"state", request.state},
                                                                  {"iss", request.issuer}}))};
}

HttpResponse describe_issuer(const std::string& issuer) {
  const auto at = [&](std::string_view path) { return issuer + std::string(path); };
  return {200,
          json::object_of("issuer", issuer, "authorization_endpoint", at(authorize_path), "token_endpoint",
                          at(token_path), "registration_endpoint", at(register_path),
                          "response_types_supported", response_types, "grant_types_supported", grant_types,
                          "code_challenge_methods_supported", json::Raw{R"(["S256"])"},
                          "token_endpoint_auth_methods_supported", json::Raw{R"(["none"])"},
                          "scopes_supported", std::vector<std::string>{std::string(scope), "offline_access"},
                          "authorization_response_iss_parameter_supported", true)};
}

}  // namespace

bool Server::serves(std::string_view path) {
  return path.starts_with(resource_path) || path == issuer_path || path == register_path ||
         path == authorize_path || path == token_path || path == wait_path;
}

std::string Server::challenge(const HttpRequest& request, bool had_token) {
  return fmt::format(R"(Bearer {}resource_metadata="{}{}{}", scope="{}")",
                     had_token ? R"(error="invalid_token", )" : "", request.origin, resource_path,
                     is_endpoint(request.path) ? request.path : "", scope);
}

void Server::handle(const HttpRequest& request, const HttpReply& reply) {
  const std::string_view method =
      request.path == register_path || request.path == token_path ? "POST" : "GET";
  if (request.method != method)
    return reply.finish(
        http_error(405, fmt::format("Use {}.", method), fmt::format("Allow: {}\r\n", method)));
  if (request.path == token_path) return give_tokens(request, reply);
  if (request.path == wait_path) return await_consent(request, reply);
  if (request.path == register_path) return reply.finish(register_client(request));
  if (request.path == authorize_path) return reply.finish(authorize(request));
  reply.finish(request.path == issuer_path ? describe_issuer(request.origin) : describe_resource(request));
}

HttpResponse Server::describe_resource(const HttpRequest& request) const {
  const std::string endpoint =
      endpoint_of(request.origin + request.path.substr(resource_path.size()), request.origin);
  if (endpoint.empty()) return http_error(404, "No MCP endpoint is there.");
  return {200, json::object_of("resource", endpoint, "resource_name", "Deskhand", "authorization_servers",
                               std::vector{request.origin}, "scopes_supported",
                               std::vector{std::string(scope)}, "bearer_methods_supported",
                               json::Raw{R"(["header"])"}, "deskhand_instance", context_.presence.instance)};
}

HttpResponse Server::register_client(const HttpRequest& request) const {
  const json::Document body = json::Document::parse(request.body).value_or(json::Document());
  const auto client = Client::from_registration(body.root());
  if (!client) return refusal(client.error());
  return {201, json::object_of("client_id", client->id(context_.policy->vault_key()), "client_id_issued_at",
                               epoch_ms() / 1000, "client_name", client->name, "redirect_uris",
                               client->redirect_uris, "grant_types", grant_types, "response_types",
                               response_types, "token_endpoint_auth_method", "none")};
}

HttpResponse Server::authorize(const HttpRequest& request) const {
  static const RE2 challenge_form(R"([\w-]{43})");
  auto parsed = net::parse_form(request.query);
  if (!parsed) return problem_page("The address is malformed, or repeats a parameter.");
  net::Form& form = *parsed;
  const auto client = Client::from_id(form["client_id"], context_.policy->vault_key());
  if (!client)
    return problem_page("This client is not registered here. Remove the connector, and add it again.");
  std::string& redirect = form["redirect_uri"];
  if (redirect.empty() && client->redirect_uris.size() == 1) redirect = client->redirect_uris[0];
  if (!client->takes_redirect(redirect))
    return problem_page("redirect_uri is not one that this client registered.");
  const SignIn wanted{
      {.client_id = form["client_id"],
       .name =
           client->name.empty() ? "Unnamed" : text::replace_all(text::make_visible(client->name), "\n", " "),
       .redirect_uri = redirect,
       .redirect_host = redirect_host(redirect),
       .resource = endpoint_of(form["resource"], request.origin),
       .code_challenge = form["code_challenge"]},
      form["state"],
      request.origin};
  if (form["response_type"] != "code")
    return back_to_client(wanted, "unsupported_response_type", "response_type must be code.");
  if (form["code_challenge_method"] != "S256" || !RE2::FullMatch(wanted.wish.code_challenge, challenge_form))
    return back_to_client(wanted, "invalid_request", "PKCE with S256 is required.");
  if (wanted.wish.resource.empty())
    return back_to_client(wanted, "invalid_target", fmt::format("resource must be {}/mcp.", request.origin));
  return code_page(context_.admission->sign_ins.open(wanted));
}

/// A browser that waits for the owner's word.
struct Server::Waiter {
  SignIns& sign_ins;
  std::string ticket;
  std::function<void(HttpResponse)> finish;
  std::shared_ptr<void> subscription;

  ~Waiter() {
    if (finish) finish(problem_page("This sign-in goes on in another tab."));
  }

  void look(bool is_last) {
    if (!finish) return;
    const auto asked = sign_ins.by_ticket(ticket);
    if (asked && asked->stage < SignIn::Stage::approved && !is_last) return;
    subscription.reset();
    const auto respond = std::exchange(finish, nullptr);
    if (!asked) return respond(problem_page("This sign-in has expired. Start it again from your client."));
    if (asked->stage == SignIn::Stage::approved) return respond(back_to_client(*asked));
    respond(asked->stage == SignIn::Stage::denied
                ? back_to_client(*asked, "access_denied", "The owner said no.")
                : code_page(*asked));
  }
};

void Server::await_consent(const HttpRequest& request, const HttpReply& reply) {
  const auto waiter =
      std::make_shared<Waiter>(context_.admission->sign_ins,
                               net::parse_form(request.query).value_or(net::Form())["ticket"], reply.finish);
  waiter->look(false);
  if (!waiter->finish) return;
  const auto wake = [&network = network_, weak = std::weak_ptr(waiter)](Millis delay, bool is_last) {
    network.after(delay, [weak, is_last] {
      if (const auto waiting = weak.lock()) waiting->look(is_last);
    });
  };
  waiter->subscription =
      context_.news->subscribe(News::bit(Topic::clients), [wake](Topic) { wake({}, false); });
  wake({}, false);
  wake(longest_wait, true);
  waiters_.put(waiter->ticket, waiter);
}

void Server::give_tokens(const HttpRequest& request, const HttpReply& reply) const {
  const auto refuse = [&](const char* code, const char* why) { reply.finish(refusal({code, why})); };
  auto parsed = net::parse_form(request.body);
  if (!parsed) return refuse("invalid_request", "The body must be a form that repeats no name.");
  net::Form& form = *parsed;
  const bool is_refresh = form["grant_type"] == "refresh_token";
  if (!is_refresh && form["grant_type"] != "authorization_code")
    return refuse("unsupported_grant_type", "grant_type must be authorization_code or refresh_token.");
  if (!Client::from_id(form["client_id"], context_.policy->vault_key()))
    return refuse("invalid_client", "client_id is not registered here.");
  const Credentials::Claim claim{
      is_refresh,
      form[is_refresh ? "refresh_token" : "code"],
      form["client_id"],
      form["redirect_uri"],
      form["code_verifier"],
      form["resource"].empty() ? "" : endpoint_of(form["resource"], request.origin)};
  if (claim.resource.empty() && !form["resource"].empty())
    return refuse("invalid_target", "resource is no MCP endpoint here.");
  context_.admission->credentials->redeem(
      claim, Reply<Credentials::Tokens>([finish = reply.finish](const Result<Credentials::Tokens>& tokens) {
        if (!tokens) return finish(refusal(tokens.error()));
        finish(
            {200, json::object_of("access_token", tokens->access, "token_type", "Bearer", "expires_in",
                                  tokens->life_ms / 1000, "refresh_token", tokens->refresh, "scope", scope)});
      }));
}

}  // namespace deskhand::transport::oauth
