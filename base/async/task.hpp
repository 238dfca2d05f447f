#pragma once

#include <coroutine>
#include <optional>
#include <utility>

#include "base/async/reply.hpp"
#include "base/async/workers.hpp"

namespace deskhand {

/// The exception being handled, as an error.
Error current_exception_error();

/// The Result of `work`, or its exception as an error.
auto caught(const auto& work) -> decltype(work()) try { return work(); } catch (...) {
  return std::unexpected(current_exception_error());
}

/// A coroutine that gives a Result<T> and starts when awaited. An exception becomes its error.
template <class T = void>
class [[nodiscard]] Task {
 public:
  using Value = T;

  struct promise_type {
    std::optional<Result<T>> result;
    std::coroutine_handle<> awaiter;

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    auto final_suspend() noexcept {
      struct ResumeAwaiter : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle self) noexcept { return self.promise().awaiter; }
      };
      return ResumeAwaiter{};
    }
    void return_value(Result<T> value) { result.emplace(std::move(value)); }
    void unhandled_exception() { result.emplace(std::unexpected(current_exception_error())); }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const noexcept { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> awaiter) noexcept {
    handle_.promise().awaiter = awaiter;
    return handle_;
  }
  Result<T> await_resume() { return std::move(handle_.promise().result).value(); }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Task(Handle handle) : handle_(handle) {}
  Handle handle_;
};

/// A coroutine that nobody awaits.
struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

/// Runs `task` on this thread until it first waits; `reply` gets its result.
template <class T>
Detached start(Task<T> task, Reply<T> reply) {
  reply(co_await task);
}

/// Awaits a Reply without holding a thread. The coroutine goes on on `workers`, or, without them, on the
/// thread that answered.
template <class T>
class [[nodiscard]] Answer {
 public:
  using Ask = std::move_only_function<void(Reply<T>)>;

  Answer(Ask ask, Workers* workers) : ask_(std::move(ask)), workers_(workers) {}

  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> coroutine) {
    // The answer may end the coroutine, and this object, while `ask` still runs.
    Ask ask = std::move(ask_);
    ask(Reply<T>([this, coroutine](Result<T> result) {
      result_.emplace(std::move(result));
      if (workers_ != nullptr) {
        workers_->post(coroutine);
      } else {
        coroutine.resume();
      }
    }));
  }
  Result<T> await_resume() { return std::move(result_).value(); }

 private:
  Ask ask_;
  Workers* workers_;
  std::optional<Result<T>> result_;
};

}  // namespace deskhand
