#pragma once

#include "actors/downstream/channel.hpp"

namespace deskhand::downstream {

/// One life of a server: it finds out the era, and matches responses to requests. Used by one actor.
class Connection {
 public:
  /// Gets the whole response. An error completes the sentence "The server ...".
  using Answered = std::function<void(Result<json::Document>)>;

  struct Outgoing {
    std::string method;
    /// Pieces of the inside of `params` and of its `_meta`; each may be empty.
    std::vector<std::string> params;
    std::vector<std::string> meta;
    /// For a modern server.
    std::string capabilities = "{}";
    net::Headers headers;
    bool wants_progress = false;
  };

  Connection(std::unique_ptr<Channel> channel, bool may_probe);

  /// For a server that leaves the modern opening unanswered.
  void try_legacy();

  /// Returns its id, which is also its progress token.
  int64_t request(Outgoing outgoing, Answered answered);
  void cancel(int64_t id);
  /// `outcome` is a `"result":...` or an `"error":...`.
  void respond(std::string_view id, std::string_view outcome);

  /// Returns false for a request or a notification, which it leaves to its owner.
  bool take(const ServerSpoke& news);
  /// Fails every request that is open.
  void fail_all(const Error& error);

  bool is_ready() const { return !version_.empty(); }
  bool is_modern() const;
  bool is_http() const { return channel_->is_http(); }
  /// Whether tools' `x-mcp-header` marks count.
  bool has_headers() const { return is_modern() && is_http(); }
  /// It was sent the modern opening, on which some servers die, and has not got past it.
  bool is_probed() const { return was_probed_ && !is_ready(); }
  const json::Document& greeting() const { return greeting_; }
  json::View capabilities() const { return greeting_.root()["capabilities"]; }

  /// Set once it is of no more use.
  std::optional<Error> failure;
  /// When to give it up, its session having ended. Until then other requests may learn that they did not run.
  Instant expiry = Instant::max();

 private:
  int64_t send(Outgoing outgoing, bool is_modern, Answered answered);
  void notify(std::string_view method, std::string_view params);
  void discover();
  void on_discovered(Result<json::Document> response);
  void on_initialized(Result<json::Document> response);
  net::Headers version_header() const;

  std::unique_ptr<Channel> channel_;
  int64_t last_id_ = 0;
  std::map<int64_t, Answered> open_;
  std::string version_;
  json::Document greeting_;
  bool was_probed_;
  bool is_discovering_ = false;
  bool has_tried_legacy_ = false;
  std::optional<Error> legacy_refusal_;
};

}  // namespace deskhand::downstream
