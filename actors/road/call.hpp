#pragma once

#include "actors/context.hpp"
#include "actors/road/arguments.hpp"
#include "actors/road/coverage.hpp"

namespace deskhand {

/// One call as its tool sees it. Used by one thread at a time, except for the const members.
class Call {
 public:
  Call(Context& gateway, RunCall order, std::shared_ptr<Workers> workers);

  /// For an actor's own work: under the present rules, without a deadline.
  static std::unique_ptr<Call> in_background(Context& gateway, Caller caller, std::string tool,
                                             std::vector<Grant> grants, std::shared_ptr<Workers> workers,
                                             std::stop_source stop);

  Context& context;
  const std::shared_ptr<const Request> request;
  const std::vector<Grant> grants;
  /// When a tool should answer with what it has; a little before the session would answer for it.
  const Instant deadline;

  /// Takes the settings and rules as they are now, and keeps them until called again.
  void refresh(Instant as_of = Clock::now());

  /// Holds these grants in place of the conversation's, until the next `refresh`.
  void lift_rules(const std::vector<Grant>& lifts);

  /// Likewise, for any change to the rules.
  void set_paths(os::PathRules rules) { paths_ = std::make_shared<os::PathRules>(std::move(rules)); }

  const Snapshot& snapshot() const { return *snapshot_; }
  const Settings& settings() const { return snapshot_->settings; }
  const os::PathRules& paths() const { return *paths_; }
  /// It may know more secrets each time.
  std::shared_ptr<const Redactor> redactor() const { return context.policy->latest()->redactor; }

  /// Where relative paths start, and where programs run unless told otherwise.
  const std::string& base_folder() const {
    if (const auto& folder = request->caller.limits->folder) return *folder;
    return context.workspace ? context.workspace->root : context.home.user;
  }
  std::string default_folder() const;

  bool is_cancelled() const { return request->stop.stop_requested(); }
  bool should_stop() const {
    return is_cancelled() || context.closing.stop_requested() || Clock::now() >= deadline;
  }
  /// `wait_ms` from now, or the deadline if that is sooner.
  Instant after(int64_t wait_ms) const { return std::min(deadline, Clock::now() + Millis(wait_ms)); }

  /// Awaits a Reply that `begin` hands to someone, and goes on on the family's workers.
  template <class Value>
  Answer<Value> await(typename Answer<Value>::Ask begin) {
    return {std::move(begin), workers_.get()};
  }

  /// Sends a message and awaits its reply.
  template <class Message>
  auto ask(Message message) {
    using Value = typename decltype(message.reply)::Value;
    auto send = [this, message = std::move(message)](Reply<Value> reply) mutable {
      message.reply = std::move(reply);
      const Post post = context.post;
      post.run_here([&] { post.send(std::move(message)); });
    };
    return await<Value>(std::move(send));
  }

  /// Like `ask`, but fails at once when the call is cancelled or the gateway closes.
  template <class Message>
  auto wait(Message message) {
    using Value = typename decltype(message.reply)::Value;
    auto send = [this, message = std::move(message)](const Reply<Value>& reply) mutable {
      const Post post = context.post;  // the call may be over before this returns
      auto hooks = on_interruption([reply](const Error& why) { reply(std::unexpected(why)); });
      message.reply = Reply<Value>([reply, hooks](Result<Value> result) { reply(std::move(result)); });
      post.run_here([&] { post.send(std::move(message)); });
    };
    return await<Value>(std::move(send));
  }

  Answer<Turns::Turn> take_turn(std::string key);
  /// In order, so that two calls never wait for each other.
  Task<std::vector<Turns::Turn>> take_turns(std::set<std::string> keys);

  Coverage coverage{*this};

  /// Where the job ran whose output the call returns.
  std::string job_folder;

  /// What the owner saw and approved, if this call needed that.
  std::string approved_summary;

  /// Things that the caller should know, added to whatever the tool returns.
  std::vector<std::string> notes;

 private:
  /// `interrupt` may be called until the returned object goes.
  std::shared_ptr<void> on_interruption(const std::function<void(const Error&)>& interrupt) const;

  std::shared_ptr<Workers> workers_;
  Policy::Current snapshot_;
  std::shared_ptr<const os::PathRules> paths_;
};

}  // namespace deskhand
