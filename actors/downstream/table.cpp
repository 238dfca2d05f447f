#include "actors/actor.hpp"
#include "config/servers.hpp"

namespace deskhand {
namespace {

/// Keeps an actor for each server that has been asked for.
class ServerTable {
 public:
  ServerTable(Self<ServerTableActor>& self, Context& context) : self_(self), context_(context) {}

  template <std::derived_from<ForServer> Message>
  void on(Message& message) {
    const auto snapshot = context_.policy->latest();
    if (const auto known = find_server(snapshot->settings, message.server); !known)
      return message.reply(std::unexpected(known.error()));
    Owned<DownstreamActor>& actor = actors_[message.server];
    if (!*actor) actor = self_.own(spawn_downstream(self_.system(), context_, message.server));
    self_.send(*actor, std::move(message));
  }

  void lost(const caf::actor_addr& address) {
    std::erase_if(actors_, [&](const auto& entry) {
      if (*entry.second == address) running_.erase(entry.first);
      return *entry.second == address;
    });
  }

  void on(ServerRuns& news) {
    if (news.is_running) {
      running_.insert(news.server);
    } else {
      running_.erase(news.server);
    }
    context_.news->tell(Topic::servers);
  }

  void on(const ReviewServers& query) {
    const auto snapshot = context_.policy->latest();
    std::erase_if(actors_, [&](const auto& entry) {
      self_.send(*entry.second, ReviewServers{});
      return !snapshot->settings.mcp_servers.contains(entry.first);
    });
    query.reply(running_);
  }

 private:
  Self<ServerTableActor>& self_;
  Context& context_;
  std::map<std::string, Owned<DownstreamActor>> actors_;
  std::set<std::string> running_;
};

}  // namespace

ServerTableActor spawn_server_table(caf::actor_system& system, Context& context) {
  return system.spawn<Actor<ServerTable, ServerTableActor>>(context);
}

}  // namespace deskhand
