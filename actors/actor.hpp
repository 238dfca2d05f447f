#pragma once

#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/context.hpp"
#include "actors/interfaces.hpp"
#include "base/async/task.hpp"

#if __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#endif

namespace deskhand {

/// Set during Post::run_here.
inline thread_local caf::execution_unit* running_here = nullptr;

template <class Handle, class Message>
void deliver(const Handle& actor, Message message) {
  static_assert(caf::detail::tl_contains<typename Handle::signatures, caf::reacts_to<Message>>::value);
  if (actor) actor->eq_impl(caf::make_message_id(), nullptr, running_here, std::move(message));
}

/// Dismisses its actor when it goes. Every actor needs an owner: one that is merely forgotten may be
/// cleaned up on the thread of CAF's clock, which then deadlocks on its own queue.
template <class Handle>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(std::move(handle)) {}
  Owned(Owned&&) noexcept = default;
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_) caf::anon_send(handle_, Dismiss{});
  }

  const Handle& operator*() const { return handle_; }

 private:
  Handle handle_;
};

/// What an actor's state can do with its actor.
template <class Handle>
class Self : public Handle::base {
 public:
  explicit Self(caf::actor_config& config) : Handle::base(config) {}

  Instant now() { return this->clock().now(); }

  /// A Wake comes at the earliest time asked for; later ones must then be asked for again.
  void wake_at(Instant time) {
    if (time >= alarm_) return;
    alarm_ = time;
    this->delayed_send(Handle(this), std::max(time - now(), Clock::duration::zero()), Wake{});
  }

  /// For other threads. It does not keep the actor alive, and a message to a dead one is dropped.
  auto mailbox() {
    return [address = this->address()](auto message) {
      deliver(caf::actor_cast<Handle>(address), std::move(message));
    };
  }

  /// If the child fails, the state's `lost` is told its address.
  template <class Child>
  Owned<Child> own(Child child) {
    this->monitor(child);
    return Owned(std::move(child));
  }

 protected:
  void clear_alarm() {
    if (now() >= alarm_) alarm_ = Instant::max();
  }

 private:
  Instant alarm_ = Instant::max();
};

/// What caf::reacts_to stands for, in a form from which the message can be deduced.
template <class Message>
using Signature = caf::typed_mpi<caf::detail::type_list<Message>, caf::output_tuple<void>>;

template <class State, class Handle>
class Actor;

/// A typed actor around a `State` with an `on(Message&)` for each message. An exception loses only its
/// message, whose Reply then reports an error; the state goes when the actor ends, and with it every Reply
/// that it held. If the state has an `is_busy()`, a dismissal waits until it is false.
template <class State, class... Messages>
class Actor<State, caf::typed_actor<Signature<Wake>, Signature<Dismiss>, Signature<Messages>...>>
    : public Self<Takes<Messages...>> {
 public:
  using Handle = Takes<Messages...>;

  template <class... Arguments>
  explicit Actor(caf::actor_config& config, Arguments&&... arguments)
      : Self<Handle>(config), state_(std::make_unique<State>(*this, std::forward<Arguments>(arguments)...)) {}

  typename Handle::behavior_type make_behavior() override {
    if constexpr (requires { state_->lost(caf::actor_addr()); }) {
      this->set_down_handler([this](const caf::down_msg& down) {
        if (down.reason) step([&] { state_->lost(down.source); });
      });
    }
    if constexpr (requires { state_->start(); }) step([&] { state_->start(); });
    return {[this](Wake) {
              this->clear_alarm();
              if constexpr (requires { state_->wake(); }) step([&] { state_->wake(); });
            },
            [this](Dismiss) { step([&] { is_dismissed_ = true; }); },
            [this](Messages& message) { step([&] { state_->on(message); }); }...};
  }

  void on_exit() override { state_.reset(); }

#if __has_feature(thread_sanitizer)
  // CAF's library is not instrumented, so the sanitizer must be told of the order that it keeps.
  void enqueue(caf::mailbox_element_ptr message, caf::execution_unit* host) override {
    __tsan_release(this);
    Handle::base::enqueue(std::move(message), host);
  }
  void launch(caf::execution_unit* host, bool is_lazy, bool is_hidden) override {
    __tsan_release(this);
    Handle::base::launch(host, is_lazy, is_hidden);
  }
  caf::resumable::resume_result resume(caf::execution_unit* host, size_t most) override {
    __tsan_acquire(this);
    return Handle::base::resume(host, most);
  }
  ~Actor() override { __tsan_acquire(this); }
#endif

 private:
  void step(const auto& work) {
#if __has_feature(thread_sanitizer)
    __tsan_acquire(this);
    const std::unique_ptr<void, void (*)(void*)> releasing(this, __tsan_release);
#endif
    try {
      work();
    } catch (...) {
      current_exception_error();
    }
    if constexpr (requires { state_->is_busy(); }) {
      if (state_->is_busy()) return;
    }
    if (is_dismissed_) this->quit();
  }

  std::unique_ptr<State> state_;
  bool is_dismissed_ = false;
};

/// The names in CAF's registry of the actors that the supervisor restarts.
namespace names {
inline constexpr caf::atom_value supervisor = caf::atom("supervisor");
inline constexpr caf::atom_value store = caf::atom("store");
inline constexpr caf::atom_value job_table = caf::atom("jobs");
inline constexpr caf::atom_value approval_desk = caf::atom("approvals");
inline constexpr caf::atom_value workspace_table = caf::atom("workspaces");
inline constexpr caf::atom_value run_table = caf::atom("runs");
inline constexpr caf::atom_value server_table = caf::atom("servers");
inline constexpr caf::atom_value browser = caf::atom("browser");
inline constexpr caf::atom_value device_table = caf::atom("devices");
inline caf::atom_value family(size_t index) {
  return caf::atom_from_string(fmt::format("family{}", index));
}
}  // namespace names

/// While an actor is down its messages are dropped, so that their senders get an error.
template <class Handle, class Message>
void send_to(caf::actor_system& system, caf::atom_value name, Message message) {
  deliver(system.registry().get<Handle>(name), std::move(message));
}

}  // namespace deskhand
