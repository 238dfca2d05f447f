#pragma once

#include <unordered_map>

#include "actors/gateway.hpp"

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
  bool opens_session = false;
};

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
};

/// MCP in both eras, whatever carries it. It keeps nothing per client but calls and subscriptions in flight.
class McpServer {
 public:
  explicit McpServer(Gateway& gateway) : gateway_(gateway) {}

  void receive(std::string text, Exchange exchange);

  /// Sends list changes to the exchange until it is gone. `subscription` is a modern request's id, or empty.
  void listen(Exchange exchange, const std::string& subscription);
  void announce_tools_changed();

 private:
  struct Message;
  struct Flight;

  void receive_batch(const json::Document& document, const Exchange& exchange);
  void dispatch(const json::Document& document, json::View message, Exchange exchange);
  void answer(const Message& message, Exchange exchange);
  void call_tool(const Message& message, Exchange exchange);
  void cancel(const std::string& key);
  std::shared_ptr<Flight> take_off(std::string key, Exchange exchange);
  void land(const Flight& flight);

  Gateway& gateway_;
  std::mutex mutex_;
  /// By scope and id.
  std::unordered_multimap<std::string, std::shared_ptr<Flight>> flights_;
};

}  // namespace deskhand::transport
