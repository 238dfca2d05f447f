#pragma once

#include <set>

#include "actors/request.hpp"

/// The messages of downstream servers' actors.
namespace deskhand {

/// A message for the actor of one server.
struct ForServer {
  std::string server;
};

/// One of these.
struct Relayed {
  /// A whole JSON-RPC response, as the server gave it.
  json::Document response;
  /// The call goes on under this name: for want of time, or of answers to `questions`.
  std::string handle;
  /// A modern `inputRequests`.
  std::string questions;
  /// Tools with wrong `x-mcp-header` marks cannot be called.
  bool has_headers = false;
};

/// A client's request, for the server. Nothing in it or in its answer is redacted yet.
struct Relay : ForServer {
  /// Holds the views, and says what the client can do.
  std::shared_ptr<const Request> request;
  std::string method;
  /// Without `_meta`, and without what answers the server's questions.
  json::Document params;
  /// Goes on with that call, and starts none.
  std::string handle;
  /// A repeat waits for the first, for a client that has no tool to use a handle with.
  bool joins_repeat = false;
  Instant until;
  Reply<Relayed> reply;
};

/// What a server offers, as it has said.
struct ServerProfile {
  /// An object with `capabilities`, and perhaps `instructions` and `serverInfo`.
  json::Document greeting;
  /// An array.
  json::Document tools;
};

struct DescribeServer : ForServer {
  /// If the tools are on record, the server need not start.
  bool takes_stored = false;
  /// The owner is looking: start it anew, and take its tools as seen.
  bool is_test = false;
  Instant until;
  Reply<ServerProfile> reply;
};

/// Have it report changes to these resources.
struct WatchResources : ForServer {
  std::vector<std::string> uris;
  /// Answered once it does.
  Reply<> reply;
};

/// Stops the servers whose settings have changed, and answers with those that run.
struct ReviewServers {
  Reply<std::set<std::string>> reply;
};

/// From a server's actor to the table.
struct ServerRuns : ForServer {
  bool is_running = false;
};

/// What came from a server, or the failure of a request or of the whole channel.
struct ServerSpoke {
  /// Of the connection, as an earlier one may still have something to say.
  uint64_t life = 0;
  /// The request that it belongs to; 0 if that is not known.
  int64_t about = 0;
  Result<json::Document> message;
  /// With an error: nothing more will come.
  bool is_gone = false;
};

struct ClientAnswered {
  uint64_t life = 0;
  std::string handle;
  /// The server's request id as JSON, or its key in `inputRequests`.
  std::string key;
  Result<json::Document> response;
};

struct ClientCancelled {
  std::string handle;
};

}  // namespace deskhand
