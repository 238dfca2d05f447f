#include "transport/mcp/legacy_clients.hpp"

#include "actors/downstream/shaping.hpp"
#include "base/crypto.hpp"

namespace deskhand::transport {

void LegacyClients::greet(const std::string& scope, json::View capabilities) {
  constexpr size_t most_bytes = 2048;
  const std::string relayed = downstream::relayed_capabilities(capabilities);
  const std::lock_guard lock(mutex_);
  sessions_.erase(scope);
  if (relayed != "{}" && relayed.size() <= most_bytes)
    sessions_.put(scope, {json::Document::parse(relayed).value_or(json::Document())});
}

void LegacyClients::change(const std::string& scope, const std::function<void(Session&)>& edit) {
  const std::lock_guard lock(mutex_);
  Session* session = sessions_.find(scope);
  edit(session != nullptr ? *session : sessions_.put(scope, {}));
}

void LegacyClients::look(const std::string& scope, const std::function<void(const Session&)>& read) {
  const std::lock_guard lock(mutex_);
  const Session* session = sessions_.find(scope);
  static const Session unknown;
  read(session != nullptr ? *session : unknown);
}

std::string LegacyClients::expect(Reply<json::Document> answer) {
  const std::string id = crypto::random_hex(16);
  const std::lock_guard lock(mutex_);
  questions_.put(id, std::move(answer));
  return json::quote(id);
}

void LegacyClients::take(json::View response) {
  const std::lock_guard lock(mutex_);
  if (const auto* answer = questions_.find(response["id"].text())) {
    (*answer)(json::Document().with({}, response));
    questions_.erase(response["id"].text());
  }
}

}  // namespace deskhand::transport
