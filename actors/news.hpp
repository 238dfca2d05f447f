#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "base/json/shape.hpp"

namespace deskhand {

enum class Topic : uint8_t {
  audit,
  jobs,
  approvals,
  secrets,
  checkpoints,
  runs,
  servers,
  clients,
  tunnel,
  settings,
  skills
};
DESKHAND_ENUM_NAMES(Topic, "audit", "jobs", "approvals", "secrets", "checkpoints", "runs", "servers",
                    "clients", "tunnel", "settings", "skills");

/// Says that something has changed, and never what: a listener asks. Safe on any thread, and nearly free
/// while nobody listens.
class News : public std::enable_shared_from_this<News> {
 public:
  using Topics = uint32_t;
  static constexpr Topics bit(Topic topic) { return Topics{1} << std::to_underlying(topic); }

  /// `hear` runs on the teller's thread until the returned object goes. It must neither subscribe nor
  /// unsubscribe.
  std::shared_ptr<void> subscribe(Topics topics, std::function<void(Topic)> hear);

  void tell(Topic topic);

 private:
  struct Listener {
    Topics topics;
    std::function<void(Topic)> hear;
  };

  std::atomic<Topics> wanted_ = 0;
  /// A listener may have news of its own.
  std::recursive_mutex mutex_;
  std::list<Listener> listeners_;
};

}  // namespace deskhand
