#pragma once

#include "actors/downstream/tool_list.hpp"

namespace deskhand::downstream {

/// The clients' requests to one server, from their arrival until their result is collected. It translates
/// the server's questions between the eras. Used by one actor.
class Calls {
 public:
  /// To that actor, from any thread.
  struct Mail {
    std::function<void(ClientAnswered)> answered;
    std::function<void(ClientCancelled)> cancelled;
  };

  Calls(const Context& context, std::string server, Mail mail)
      : context_(context), server_(std::move(server)), mail_(std::move(mail)) {}

  void add(Relay& order, Instant give_up_at);

  /// Sends what waits, and all that comes from now on. `tools` must outlive the connection.
  void connect(Connection& connection, uint64_t life, const ToolList& tools);
  void disconnect() { connection_ = nullptr; }
  void fail_unsent(const Error& error);

  /// A request of the server's, or its progress or log. Returns false if it belongs to no call.
  bool take(json::View message, int64_t about);
  void take(const ClientAnswered& answer);
  void take(const ClientCancelled& order);

  /// Acts on deadlines. Returns the next one.
  Instant keep_time(Instant now);

  bool has_unsent() const {
    return unfinished_ > by_id_.size() &&
           std::ranges::any_of(calls_, [](const auto& each) { return each.second.is_unsent; });
  }
  bool is_idle() const { return unfinished_ == 0; }

 private:
  struct Entry {
    std::string handle;
    std::string method;
    json::Document params;
    Caller caller;
    /// The newest request for it. `is_awaited` until that has had its reply.
    Relay waiter;
    bool is_awaited = false;
    std::shared_ptr<void> on_cancel;
    /// Until when it may run, or its outcome is kept.
    Instant expires;
    bool is_unsent = true;
    bool was_resent = false;
    int64_t id = 0;
    /// The server's requests that no client has taken on yet, by their id as JSON or their key.
    std::map<std::string, std::string> questions;
    /// The `requestState` that a modern client was last given.
    std::string ticket;
    /// For a modern server: the answers so far, how many are due, and its state.
    std::vector<std::string> answers;
    size_t answers_due = 0;
    std::string state;
    int rounds = 0;
    std::optional<Result<json::Document>> outcome;
  };

  Entry* earlier_call(const Relay& order);
  void await(Entry& call, Relay& order);
  void send(Entry& call);
  void on_response(const std::string& handle, Result<json::Document> response);
  void ask_for_modern_server(Entry& call, json::View result);
  void add_question(Entry& call, const std::string& key, json::View question) const;
  void ask_legacy_client(Entry& call);
  void take_request(json::View message, Entry* call);
  Entry* owner_of(int64_t about);
  void finish(Entry& call, Result<json::Document> outcome);
  /// Answers its waiter, if there is anything to say. It may remove the call.
  void deliver(Entry& call, bool is_late = false);

  const Context& context_;
  std::string server_;
  Mail mail_;
  Connection* connection_ = nullptr;
  const ToolList* tools_ = nullptr;
  uint64_t life_ = 0;
  std::map<std::string, Entry, std::less<>> calls_;
  std::map<int64_t, Entry*> by_id_;
  /// The conversations whose calls the server may still be working on, though told to stop, and until when.
  std::map<std::string, Instant> abandoned_;
  size_t unfinished_ = 0;
};

/// Whether this `requestState` is a handle that this process gave out, and not a server's own.
bool is_own_handle(std::string_view state);

}  // namespace deskhand::downstream
