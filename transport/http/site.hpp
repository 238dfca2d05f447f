#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "transport/network.hpp"

namespace deskhand::transport {

struct HttpRequest {
  std::string method;
  std::string path;
  std::string query;
  /// Names are in lower case.
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  /// The one that it came to.
  uint16_t port = 0;
  /// The scheme and host that the client sees, and whether those are the tunnel's. Set by the Doorman.
  std::string origin;
  bool is_public = false;
  /// Set by `screen` if it needs no credential. Its body must then be small, and its connection gives way to
  /// others.
  bool is_anonymous = false;

  std::optional<std::string> header(std::string_view name) const;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  /// Further header lines, each ending in CRLF.
  std::string headers;
  std::string_view type = "application/json";
};

/// The way to answer one request. Its functions are safe on any thread.
struct HttpReply {
  /// Turns the response into an event stream if it is none yet. An empty event only does that.
  std::function<void(std::string json)> event;
  /// In a stream, the body is the last event.
  std::function<void(HttpResponse)> finish;
  std::stop_token gone;
};

/// What answers on one port. Called on the network thread.
class Site {
 public:
  virtual ~Site() = default;
  /// Before the body is read; a response refuses the request.
  virtual std::optional<HttpResponse> screen(HttpRequest& request) = 0;
  virtual void handle(HttpRequest request, HttpReply reply) = 0;
  virtual size_t max_body_bytes() const = 0;
};

/// Listens on 127.0.0.1, and returns the port. A busy one fails with codes::busy.
Result<uint16_t> serve_http(Network& network, uint16_t port, Site& site);

/// A JSON-RPC error without an id, which MCP clients and people can both read.
HttpResponse http_error(int status, std::string_view message, std::string headers = {});

}  // namespace deskhand::transport
