#pragma once

#include <set>

#include "transport/mcp/server.hpp"

namespace deskhand::transport {

struct McpServer::Message {
  json::Document document;
  std::string id;
  std::string_view method;
  json::View params;
  bool is_modern;
};

/// What a client wants to hear of, unasked.
struct McpServer::Interest {
  /// A modern request's id; empty in the legacy era, where the session says what is wanted.
  std::string subscription;
  std::set<std::string, std::less<>> methods;
  std::set<std::string, std::less<>> uris;
};

/// A request that is not answered at once.
struct McpServer::Flight {
  std::string key;
  Exchange exchange;
  std::stop_source stop;
  std::atomic<bool> is_withdrawn = false;
  std::atomic<bool> has_landed = false;
  std::atomic<int64_t> progress = 0;
  /// Of a listener.
  std::optional<Interest> interest;
  std::optional<std::stop_callback<std::function<void()>>> on_gone;
  std::optional<std::stop_callback<std::function<void()>>> on_revoked;
  std::optional<std::stop_callback<std::function<void()>>> on_stop;
};

}  // namespace deskhand::transport
