#pragma once

#include <mutex>
#include <set>

#include "base/async/reply.hpp"
#include "base/json/json.hpp"
#include "base/lru_map.hpp"

namespace deskhand::transport {

/// What legacy clients say once for a whole session, and the questions that they have been asked. Only
/// downstream servers need it; a client that has been forgotten is asked nothing. Safe on any thread.
class LegacyClients {
 public:
  struct Session {
    json::Document capabilities;
    std::string log_level = "debug";
    std::set<std::string, std::less<>> uris;
  };

  /// Keeps nothing of a client that can answer no question.
  void greet(const std::string& scope, json::View capabilities);
  void change(const std::string& scope, const std::function<void(Session&)>& edit);
  void look(const std::string& scope, const std::function<void(const Session&)>& read);

  /// Returns the request's id as JSON, which cannot be guessed.
  std::string expect(Reply<json::Document> answer);
  void take(json::View response);

 private:
  std::mutex mutex_;
  LruMap<Session> sessions_{4096};
  LruMap<Reply<json::Document>> questions_{1024};
};

}  // namespace deskhand::transport
