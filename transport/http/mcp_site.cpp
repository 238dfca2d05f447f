#include "transport/http/mcp_site.hpp"

#include "actors/access/admission.hpp"
#include "base/text/strings.hpp"
#include "transport/mcp/envelope.hpp"

namespace deskhand::transport {
namespace {

constexpr size_t max_session_bytes = 200;

bool is_health(const HttpRequest& request) {
  return request.method == "GET" && !request.is_public &&
         (request.path == "/health" || request.path == "/healthz");
}

std::string server_in(const HttpRequest& request) {
  constexpr std::string_view start = "/mcp/";
  return request.path.starts_with(start) ? request.path.substr(start.size()) : "";
}

std::string token_in(const HttpRequest& request) {
  for (const std::string_view pair : text::split(request.query, '&')) {
    if (pair.starts_with("key=")) return std::string(pair.substr(4));
  }
  return bearer_token(request);
}

}  // namespace

size_t McpSite::max_body_bytes() const {
  // A byte of a file may take six as JSON.
  return context_.workspace ? static_cast<size_t>((6 * context_.workspace->max_file_bytes) + 65'536)
                            : mcp::max_message_bytes;
}

std::expected<Pass, HttpResponse> McpSite::admit(const HttpRequest& request) {
  const std::string token = needs_token_ ? token_in(request) : context_.policy->latest()->token;
  if (auto pass = context_.admission->credentials->admit(token, request.origin, request.path))
    return std::move(*pass);
  if (context_.workspace) {
    return std::unexpected(doorman_.turn_away(
        "Send the one from `deskhand workspace --root DIR --print-token` as Authorization: Bearer."));
  }
  return std::unexpected(doorman_.turn_away(
      "Sign in with OAuth, or send the one from `deskhand token show` as Authorization: Bearer.",
      oauth::Server::challenge(request, !token.empty()),
      token.empty() || token.starts_with(Credentials::access_prefix)));
}

std::optional<HttpResponse> McpSite::screen(HttpRequest& request) {
  if (auto refusal = doorman_.check_origin(request)) return refusal;
  if (is_health(request)) return HttpResponse{200, R"({"ok":true})"};
  request.is_anonymous = !context_.workspace && oauth::Server::serves(request.path);
  if (request.is_anonymous) return std::nullopt;
  if (request.path != "/mcp" && server_in(request).empty())
    return http_error(404, "Nothing is here. The MCP endpoint is /mcp.");
  if (auto pass = admit(request); !pass) return std::move(pass).error();
  const auto session = request.header("mcp-session-id");
  const auto version = request.header("mcp-protocol-version");
  if (session && (session->size() > max_session_bytes || ended_sessions_.find(*session) != nullptr)) {
    return http_error(404, "That session has ended. Initialize again.");
  }
  if (request.method == "POST") {
    if (text::ascii_lower(request.header("content-type").value_or("")).starts_with("application/json"))
      return std::nullopt;
    return http_error(415, "Content-Type must be application/json.");
  }
  const bool is_legacy = session && (!version || is_legacy_version(*version));
  if (is_legacy && (request.method == "DELETE" || (request.method == "GET" && !context_.workspace)))
    return std::nullopt;
  return http_error(405, "Send MCP messages by POST. GET and DELETE need a legacy session.",
                    "Allow: POST\r\n");
}

void McpSite::handle(HttpRequest request, HttpReply reply) {
  if (request.is_anonymous) return oauth_.handle(request, reply);
  // Again, since it may have been revoked while the body came.
  auto pass = admit(request);
  if (!pass) return reply.finish(std::move(pass).error());
  const std::string session = request.header("mcp-session-id").value_or("");
  if (request.method == "DELETE") {
    ended_sessions_.put(session, true);
    return reply.finish({});
  }
  Exchange exchange{{"http", std::move(pass->credential), session, false, std::move(pass->limits)},
                    http_scope(session),
                    McpHeaders{request.header("mcp-protocol-version"), request.header("mcp-method"),
                               request.header("mcp-name")}};
  exchange.server = server_in(request);
  exchange.revoked = std::move(pass->revoked);
  exchange.gone = std::move(reply.gone);
  exchange.respond = [finish = std::move(reply.finish)](McpResponse response) {
    finish({response.status, std::move(response.body),
            response.session.empty() ? "" : fmt::format("Mcp-Session-Id: {}\r\n", response.session)});
  };
  const std::string accepted = request.header("accept").value_or("*/*");
  if (request.method == "GET" || accepted.contains("text/event-stream") || accepted.contains("*/*"))
    exchange.notify = std::move(reply.event);
  if (request.method == "POST") return server_.receive(request.body, std::move(exchange));
  exchange.notify("");
  server_.listen(std::move(exchange));
}

}  // namespace deskhand::transport
