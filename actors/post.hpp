#pragma once

#include <future>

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

  /// Runs `sending`, and then, on this thread, the actors that its messages wake: waking the scheduler's
  /// thread costs more than most messages do. Hold no lock.
  void run_here(const std::function<void()>& sending) const;

  /// Blocks until the answer comes, so never on an actor's thread.
  template <class Message>
  auto call(Message message) const {
    using Value = typename decltype(message.reply)::Value;
    std::promise<Result<Value>> promise;
    auto answer = promise.get_future();
    message.reply = Reply<Value>([promise = std::move(promise)](Result<Value> result) mutable {
      promise.set_value(std::move(result));
    });
    send(std::move(message));
    return answer.get();
  }

 private:
  caf::actor_system& system_;
};

}  // namespace deskhand
