#pragma once

#include <unordered_map>

#include "actors/gateway.hpp"
#include "transport/mcp/legacy_clients.hpp"

namespace deskhand::transport {

struct McpHeaders {
  std::optional<std::string> version;
  std::optional<std::string> method;
  std::optional<std::string> name;
};

struct McpResponse {
  int status = 202;
  /// Empty if nothing is to be said.
  std::string body;
  /// The id of a legacy HTTP session that it opens.
  std::string session;
};

inline std::string http_scope(std::string_view session) {
  return fmt::format("http {} ", session);
}

/// The way that one message came, and the way back. Its functions are called on any thread.
struct Exchange {
  Caller caller;
  /// Request ids are unique within it: a connection, or a legacy HTTP session.
  std::string scope;
  /// Nothing for stdio.
  std::optional<McpHeaders> headers;
  /// Empty if the client takes no stream.
  std::function<void(std::string)> notify;
  /// Called exactly once.
  std::function<void(McpResponse)> respond;
  /// Stops when the client has gone.
  std::stop_token gone;
  /// The downstream server whose endpoint it came to; empty for Deskhand's own.
  std::string server;
  /// Stops when the caller's credential is revoked.
  std::stop_token revoked;
};

/// MCP in both eras, whatever carries it. Deskhand's own tools need nothing kept per client but the calls and
/// subscriptions in flight.
class McpServer : public std::enable_shared_from_this<McpServer> {
 public:
  explicit McpServer(Gateway& gateway) : gateway_(gateway) {}

  void receive(const std::string& text, Exchange exchange);

  /// Sends a legacy client its notifications until it is gone.
  void listen(Exchange exchange);
  void announce_tools_changed();
  void announce(const std::string& server, std::string_view method, const std::string& params);
  bool has_listeners(const std::string& server);

 private:
  struct Message;
  struct Interest;
  struct Flight;

  void receive_batch(const json::Document& document, const Exchange& exchange);
  void dispatch(const json::Document& document, json::View message, Exchange exchange);
  void answer(const Message& message, Exchange exchange);
  void answer_for_any(const Message& message, Exchange exchange);
  /// `offer` is the members that say what can be done here.
  void greet(const Message& message, Exchange exchange, std::string_view offer);
  void submit(const Message& message, Exchange exchange, Request request);
  void cancel(const std::string& key);
  std::shared_ptr<Flight> take_off(std::string key, Exchange exchange);
  void land(Flight& flight);

  // listening.cpp
  void listen(Exchange exchange, Interest interest, const std::string& first_words);
  void subscribe(const Message& message, Exchange exchange);
  void subscribe_to_resource(const Message& message, Exchange exchange);

  // relaying.cpp
  void answer_for_server(const Message& message, Exchange exchange);
  /// `tool` takes the place of the name in the message, unless empty.
  void relay(const Message& message, Exchange exchange, const std::string& server, std::string_view tool);
  bool relay_if_exposed(const Message& message, Exchange& exchange);
  void list_tools(const Message& message, const Exchange& exchange);
  Client client_of(const Message& message, const std::shared_ptr<Flight>& flight);

  LegacyClients legacy_;
  Gateway& gateway_;
  std::mutex mutex_;
  /// By scope and id.
  std::unordered_multimap<std::string, std::shared_ptr<Flight>> flights_;
};

}  // namespace deskhand::transport
