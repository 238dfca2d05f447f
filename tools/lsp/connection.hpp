#pragma once

#include "actors/job/job_handle.hpp"

namespace deskhand::tools::lsp {

/// JSON-RPC with one language server, which is a job: messages go to its keeper, and come from its spool.
/// Nothing reads between calls, so what the server says meanwhile waits there. For one call at a time.
class Connection {
 public:
  /// Sees each notification.
  using Listener = std::function<void(std::string_view method, json::View params)>;

  static Task<Connection> start(Call& call, std::vector<std::string> command, std::string folder);

  /// Whether it still runs. If so, it gets a further spell before it is stopped as idle.
  Task<bool> keep_alive(Call& call) const;
  Task<> stop(Call& call) const { return job_.tell(call, os::Order::cancel); }

  Task<> notify(Call& call, std::string_view method, std::string_view params) const;

  /// The whole response. One that says "no such method" fails with codes::unknown_tool.
  Task<json::Document> request(Call& call, std::string method, std::string params);

  /// Handles the server's messages until `is_done`. At the call's deadline it fails with codes::not_ready.
  Task<> listen_until(Call& call, std::function<bool()> is_done);

  Listener listener;

 private:
  Task<> send(Call& call, std::string message) const;
  Task<> handle(Call& call, json::Document message);
  Result<std::optional<json::Document>> next_message();

  JobHandle job_;
  std::string name_;
  uint64_t offset_ = 0;
  std::string received_;
  int64_t last_id_ = 0;
  std::optional<json::Document> response_;
};

}  // namespace deskhand::tools::lsp
