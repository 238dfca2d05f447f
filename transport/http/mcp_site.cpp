#include "transport/http/mcp_site.hpp"

#include "base/crypto.hpp"
#include "base/text/strings.hpp"
#include "transport/mcp/envelope.hpp"

namespace deskhand::transport {
namespace {

constexpr size_t max_session_bytes = 200;

bool is_health(const HttpRequest& request) {
  return request.method == "GET" && (request.path == "/health" || request.path == "/healthz");
}

std::string server_in(const HttpRequest& request) {
  constexpr std::string_view start = "/mcp/";
  return request.path.starts_with(start) ? request.path.substr(start.size()) : "";
}

std::string token_in(const HttpRequest& request) {
  constexpr std::string_view scheme = "bearer ";
  for (const std::string_view pair : text::split(request.query, '&')) {
    if (pair.starts_with("key=")) return std::string(pair.substr(4));
  }
  const std::string header = request.header("authorization").value_or("");
  return text::ascii_lower(header).starts_with(scheme) ? std::string(text::trim(header.substr(scheme.size())))
                                                       : "";
}

}  // namespace

size_t McpSite::max_body_bytes() const {
  // A byte of a file may take six as JSON.
  return context_.workspace ? static_cast<size_t>((6 * context_.workspace->max_file_bytes) + 65'536)
                            : mcp::max_message_bytes;
}

std::optional<HttpResponse> McpSite::screen(const HttpRequest& request) {
  if (auto refusal = doorman_.check_origin(request)) return refusal;
  if (is_health(request)) return HttpResponse{200, R"({"ok":true})"};
  if (request.path != "/mcp" && server_in(request).empty())
    return http_error(404, "Nothing is here. The MCP endpoint is /mcp.");
  if (needs_token_) {
    const std::string_view advice =
        context_.workspace
            ? "Send the one from `deskhand workspace --root DIR --print-token` as Authorization: Bearer."
            : "Send the one from `deskhand token show` as Authorization: Bearer.";
    if (auto refusal = doorman_.check_credential(token_in(request), context_.policy->latest()->token, advice))
      return refusal;
  }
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
  const std::string session = request.header("mcp-session-id").value_or("");
  if (request.method == "DELETE") {
    ended_sessions_.put(session, true);
    return reply.finish({});
  }
  if (const auto snapshot = context_.policy->latest(); credential_.first != snapshot->token) {
    credential_ = {snapshot->token, "token-" + crypto::hex(crypto::digest({snapshot->token})).substr(0, 8)};
  }
  Exchange exchange{{"http", credential_.second, session},
                    http_scope(session),
                    McpHeaders{request.header("mcp-protocol-version"), request.header("mcp-method"),
                               request.header("mcp-name")}};
  exchange.server = server_in(request);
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
