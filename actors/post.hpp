#pragma once

#include "actors/messages.hpp"

namespace caf {
class actor_system;
}

namespace deskhand {

/// Takes a message to the long-lived actor whose interface has it. Safe on any thread.
class Post {
 public:
  explicit Post(caf::actor_system& system) : system_(system) {}

  /// Defined in post.cpp, so that senders need no CAF.
  template <class Message>
  void send(Message message) const;

 private:
  caf::actor_system& system_;
};

}  // namespace deskhand
