#include "actors/downstream/calls.hpp"

#include "actors/downstream/shaping.hpp"
#include "base/crypto.hpp"
#include "base/mcp/messages.hpp"

namespace deskhand::downstream {
namespace {

constexpr size_t max_calls = 1024;
constexpr size_t max_uncollected = 32;
constexpr size_t max_questions = 32;
constexpr int max_rounds = 32;
constexpr std::chrono::minutes time_to_wind_down{5};
constexpr std::chrono::hours time_to_collect{1};

const std::string& handle_start() {
  static const std::string start = "call-" + crypto::random_hex(3);
  return start;
}

std::string inside(const json::Document& object) {
  const std::string text = object.root().dump();
  return text.substr(1, text.size() - 2);
}

std::string refusal(std::string_view why) {
  return fmt::format(R"("error":{{"code":-32601,"message":{}}})", json::quote(why));
}

json::Document unknown_state() {
  return *json::Document::parse(
      mcp::error_response("0", mcp::RpcError::invalid_params, "No call is waiting under this requestState."));
}

bool can_answer(const Request& request, std::string_view method) {
  const std::string_view needed = method.substr(0, method.find('/'));
  return (request.client.is_modern || request.client.ask) &&
         (needed == "elicitation" || needed == "sampling" || needed == "roots") &&
         request.client.capabilities.root()[needed].exists();
}

}  // namespace

bool is_own_handle(std::string_view state) {
  return state.starts_with(handle_start());
}

Calls::Entry* Calls::earlier_call(const Relay& order) {
  const Caller& caller = order.request->caller;
  if (!order.handle.empty()) {
    const auto found = calls_.find(order.handle.substr(0, order.handle.find('.')));
    if (found == calls_.end() || found->second.caller.credential != caller.credential) return nullptr;
    const bool is_ticket = order.request->client.params["requestState"].exists();
    return order.handle == (is_ticket ? found->second.ticket : found->first) ? &found->second : nullptr;
  }
  if (!order.joins_repeat) return nullptr;
  for (auto& [handle, call] : calls_) {
    if (!call.is_awaited && call.waiter.joins_repeat && call.method == order.method &&
        call.caller.conversation() == caller.conversation() && inside(call.params) == inside(order.params)) {
      return &call;
    }
  }
  return nullptr;
}

void Calls::add(Relay& order, Instant give_up_at) {
  const json::View given = order.request->client.params;
  if (Entry* call = earlier_call(order)) {
    for (const auto& [key, answer] : given["inputResponses"].members()) {
      if (call->answers_due == 0 && call->questions.erase(std::string(key)) > 0)
        connection_->respond(key, R"("result":)" + answer.dump());
    }
    call->waiter.reply(fail(codes::conflict, "Another request is now waiting for this call."));
    await(*call, order);
    return deliver(*call);
  }
  if (!order.handle.empty()) {
    if (given["requestState"].exists()) return order.reply(Relayed{unknown_state()});
    return order.reply(fail(codes::job_not_found,
                            "There is no such call: its result was collected, or is over an hour old, or the "
                            "gateway restarted."));
  }
  if (calls_.size() >= max_calls)
    return order.reply(fail(codes::busy, "The server {} has {} calls in flight. Try again shortly.", server_,
                            calls_.size()));
  const std::string handle = handle_start() + crypto::random_hex(8);
  Entry& call = calls_[handle] = {handle, order.method, order.params, order.request->caller};
  ++unfinished_;
  call.expires = give_up_at;
  if (given["requestState"].exists()) call.state = given["requestState"].dump();
  await(call, order);
  if (connection_ != nullptr) send(call);
}

void Calls::await(Entry& call, Relay& order) {
  call.waiter = std::move(order);
  call.is_awaited = true;
  call.on_cancel = std::make_shared<std::stop_callback<std::function<void()>>>(
      call.waiter.request->stop.get_token(),
      [tell = mail_.cancelled, handle = call.handle] { tell({handle}); });
}

void Calls::connect(Connection& connection, uint64_t life, const ToolList& tools) {
  abandoned_.clear();
  connection_ = &connection;
  life_ = life;
  tools_ = &tools;
  for (auto next = calls_.begin(); next != calls_.end();) {
    if (Entry& call = (next++)->second; call.is_unsent) send(call);
  }
}

void Calls::fail_unsent(const Error& error) {
  for (auto next = calls_.begin(); next != calls_.end();) {
    if (Entry& call = (next++)->second; call.is_unsent) finish(call, std::unexpected(error));
  }
}

void Calls::send(Entry& call) {
  const Request& request = *call.waiter.request;
  if (call.method == "tools/call" && tools_->is_dropped(call.params.root()["name"].text()))
    return finish(call, fail(codes::server,
                             "The server {} describes this tool with invalid x-mcp-header marks.", server_));
  Connection::Outgoing outgoing{.method = call.method,
                                .params = {inside(call.params)},
                                .wants_progress = request.client.progress != nullptr};
  if (connection_->is_modern()) {
    const json::View given = request.client.params["inputResponses"];
    if (call.rounds > 0 || given.exists())
      outgoing.params.push_back(
          R"("inputResponses":)" +
          (call.rounds > 0 ? fmt::format("{{{}}}", fmt::join(call.answers, ",")) : given.dump()));
    if (!call.state.empty()) outgoing.params.push_back(R"("requestState":)" + call.state);
    outgoing.capabilities = relayed_capabilities(request.client.capabilities.root());
    if (!request.client.log_level.empty())
      outgoing.meta.push_back(
          fmt::format(R"("{}":{})", mcp::keys::log_level, json::quote(request.client.log_level)));
    // Another Deskhand then keeps each conversation's grants apart.
    outgoing.meta.push_back(
        fmt::format(R"("{}":"{}")", mcp::keys::conversation,
                    crypto::hex(crypto::digest({call.caller.conversation()}, context_.policy->vault_key()))
                        .substr(0, 24)));
    if (connection_->is_http())
      outgoing.headers = request_headers(call.method, call.params.root(), tools_->tools().root());
  } else if (!call.state.empty()) {
    // It was a handle of an earlier gateway, so this is no new call.
    return finish(call, unknown_state());
  }
  call.is_unsent = false;
  call.id = connection_->request(std::move(outgoing), [this, handle = call.handle](auto response) {
    on_response(handle, std::move(response));
  });
  by_id_[call.id] = &call;
}

void Calls::on_response(const std::string& handle, Result<json::Document> response) {
  Entry& call = calls_.at(handle);
  by_id_.erase(std::exchange(call.id, 0));
  if (!response && response.error().code == session_ended && !std::exchange(call.was_resent, true)) {
    call.is_unsent = true;
  } else if (!response) {
    finish(call, fail(response.error().code == codes::too_large ? codes::too_large : codes::server,
                      "The server {} {}\nThe call was not sent again, and may have had its effect.", server_,
                      response.error().message));
  } else if (const json::View result = response->root()["result"];
             result["resultType"].text() == "input_required" && !call.waiter.request->client.is_modern) {
    ask_for_modern_server(call, result);
  } else {
    finish(call, std::move(response));
  }
}

void Calls::ask_for_modern_server(Entry& call, json::View result) {
  const auto questions = result["inputRequests"].members();
  if (++call.rounds > max_rounds || questions.size() > max_questions)
    return finish(call, fail(codes::server, "The server {} keeps asking for input.", server_));
  for (const auto& [key, question] : questions) {
    if (!can_answer(*call.waiter.request, question["method"].text()))
      return finish(call, fail(codes::server, "The server {} needs {}, which this client does not offer.",
                               server_, question["method"].dump()));
  }
  call.state = result["requestState"].exists() ? result["requestState"].dump() : "";
  call.answers.clear();
  call.answers_due = questions.size();
  for (const auto& [key, question] : questions) add_question(call, std::string(key), question);
  if (questions.empty()) return send(call);
  deliver(call);
}

void Calls::add_question(Entry& call, const std::string& key, json::View question) const {
  const json::View params = question["params"];
  call.questions[key] =
      fmt::format(R"({{"method":{},"params":{}}})", question["method"].dump(),
                  params.is_object() ? redacted(params, *context_.policy->latest()->redactor) : "{}");
}

void Calls::ask_legacy_client(Entry& call) {
  for (const auto& [key, text] : std::exchange(call.questions, {})) {
    const Reply<json::Document> answer(
        [tell = mail_.answered, life = life_, handle = call.handle, key](Result<json::Document> response) {
          tell({life, handle, key, std::move(response)});
        });
    const json::Document question = json::Document::parse(text, json::Origin::own).value();
    if (const auto& ask = call.waiter.request->client.ask)
      ask(question.root()["method"].text(), question.root()["params"].dump(), answer);
  }
}

void Calls::take(const ClientAnswered& answer) {
  const json::View response = answer.response ? answer.response->root() : json::View();
  const auto found = calls_.find(answer.handle);
  if (found == calls_.end() || found->second.answers_due == 0) {
    if (connection_ == nullptr || connection_->is_modern() || answer.life != life_) return;
    const char* key = response["result"].exists() ? "result" : "error";
    return connection_->respond(answer.key, response[key].exists()
                                                ? fmt::format(R"("{}":{})", key, response[key].dump())
                                                : refusal("The client did not answer."));
  }
  Entry& call = found->second;
  if (!response["result"].exists())
    return finish(call, fail(codes::server, "The client did not answer the question of {}. {}", server_,
                             response["error"]["message"].text()));
  call.answers.push_back(fmt::format("{}:{}", json::quote(answer.key), response["result"].dump()));
  call.is_unsent = --call.answers_due == 0;
  if (call.is_unsent && connection_ != nullptr) send(call);
}

/// Over stdio a legacy server does not say which call it speaks of. No other conversation may get its words.
Calls::Entry* Calls::owner_of(int64_t about) {
  if (about != 0) return by_id_.contains(about) ? by_id_[about] : nullptr;
  Entry* newest = nullptr;
  for (const auto& [id, call] : by_id_) {
    if (newest != nullptr && newest->caller.conversation() != call->caller.conversation()) return nullptr;
    newest = call;
  }
  const auto is_another = [&](const auto& entry) { return entry.first != newest->caller.conversation(); };
  return newest == nullptr || std::ranges::any_of(abandoned_, is_another) ? nullptr : newest;
}

void Calls::take_request(json::View message, Entry* call) {
  const std::string id = message["id"].dump();
  const std::string_view method = message["method"].text();
  if (method == "ping") return connection_->respond(id, R"("result":{})");
  if (call == nullptr) return connection_->respond(id, refusal("No one client is waiting for this server."));
  if (!can_answer(*call->waiter.request, method) || call->questions.size() == max_questions)
    return connection_->respond(id, refusal(fmt::format("The client does not offer {}.", method)));
  add_question(*call, id, message);
  deliver(*call);
}

bool Calls::take(json::View message, int64_t about) {
  const std::string_view method = message["method"].text();
  const json::View params = message["params"];
  std::erase_if(abandoned_, [](const auto& entry) { return entry.second < Clock::now(); });
  if (message["id"].exists()) {
    take_request(message, owner_of(about));
    return true;
  }
  const bool is_progress = method == "notifications/progress";
  if (!is_progress &&
      (method != "notifications/message" || (about == 0 && by_id_.empty() && abandoned_.empty())))
    return false;
  const Entry* call = owner_of(is_progress ? params["progressToken"].integer().value_or(-1) : about);
  if (call == nullptr || !call->is_awaited) return true;
  const Client& client = call->waiter.request->client;
  const auto redactor = context_.policy->latest()->redactor;
  if (is_progress && client.progress && params["progress"].is_number())
    client.progress(redacted(params, *redactor, {"progressToken"}));
  if (!is_progress && client.notify && mcp::is_logged(params["level"].text(), client.log_level))
    client.notify(mcp::notification(method, redacted(params, *redactor, {"_meta"})));
  return true;
}

void Calls::take(const ClientCancelled& order) {
  const auto found = calls_.find(order.handle);
  if (found != calls_.end() && found->second.is_awaited)
    finish(found->second, fail(codes::cancelled, "The call was cancelled."));
}

void Calls::finish(Entry& call, Result<json::Document> outcome) {
  if (call.id != 0 && connection_ != nullptr) {
    connection_->cancel(call.id);
    std::erase_if(abandoned_, [](const auto& entry) { return entry.second < Clock::now(); });
    abandoned_[call.caller.conversation()] = Clock::now() + time_to_wind_down;
  }
  by_id_.erase(std::exchange(call.id, 0));
  --unfinished_;
  call.outcome = std::move(outcome);
  call.expires = Clock::now() + time_to_collect;
  call.is_unsent = false;
  call.answers_due = 0;
  call.questions.clear();
  deliver(call);
  if (calls_.size() - unfinished_ <= max_uncollected) return;
  calls_.erase(std::ranges::min_element(calls_, {}, [](const auto& each) {
    return each.second.outcome ? each.second.expires : Instant::max();
  }));
}

void Calls::deliver(Entry& call, bool is_late) {
  if (call.is_awaited && !call.waiter.request->client.is_modern) ask_legacy_client(call);
  if (!call.is_awaited || (!call.outcome && call.questions.empty() && !is_late)) return;
  call.is_awaited = false;
  call.on_cancel.reset();
  const Reply<Relayed> reply = std::move(call.waiter.reply);
  if (call.outcome) {
    reply(*call.outcome
              ? Result<Relayed>({.response = **call.outcome,
                                 .has_headers = connection_ != nullptr && connection_->has_headers()})
              : std::unexpected(call.outcome->error()));
    calls_.erase(calls_.find(call.handle));
    return;
  }
  std::vector<std::string> asked;
  asked.reserve(call.questions.size());
  for (const auto& [key, question] : call.questions)
    asked.push_back(fmt::format("{}:{}", json::quote(key), question));
  if (asked.empty()) return reply(Relayed{{}, call.handle});
  call.ticket = fmt::format("{}.{}", call.handle, crypto::random_hex(4));
  reply(Relayed{{}, call.ticket, fmt::format("{{{}}}", fmt::join(asked, ","))});
}

Instant Calls::keep_time(Instant now) {
  Instant next_time = Instant::max();
  for (auto next = calls_.begin(); next != calls_.end();) {
    const auto at = next++;
    Entry& call = at->second;
    if (now < call.expires) {
      if (call.is_awaited && now >= call.waiter.until) deliver(call, true);
      next_time = std::min({next_time, call.expires, call.is_awaited ? call.waiter.until : Instant::max()});
    } else if (call.outcome) {
      calls_.erase(at);
    } else {
      finish(call, fail(codes::deadline,
                        "The server {} did not answer in time, and was told to stop the call.", server_));
      next = calls_.begin();
    }
  }
  return next_time;
}

}  // namespace deskhand::downstream
