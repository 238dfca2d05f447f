#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "base/result.hpp"

namespace deskhand {

/// The way back to whoever asked. It answers exactly once: the first call wins, and when the last copy
/// goes unanswered (its holder died, or its message was dropped) the asker gets an error, never a hang.
/// The callback runs on the answering thread, so it must only hand the result on.
template <class T = void>
class Reply {
 public:
  using Value = T;
  using Callback = std::move_only_function<void(Result<T>)>;

  /// A reply that nobody waits for.
  Reply() = default;
  explicit Reply(Callback callback) : state_(std::make_shared<State>(std::move(callback))) {}

  void operator()(Result<T> result) const {
    if (state_ && !state_->answered.exchange(true)) state_->callback(std::move(result));
  }

 private:
  struct State {
    explicit State(Callback receiver) : callback(std::move(receiver)) {}
    ~State() {
      if (!answered) {
        callback(fail(codes::internal, "A part of the gateway stopped before it answered. Try again."));
      }
    }
    Callback callback;
    std::atomic<bool> answered = false;
  };
  std::shared_ptr<State> state_;
};

}  // namespace deskhand
