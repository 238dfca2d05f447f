#include "actors/road/call.hpp"

namespace deskhand {

Call::Call(Context& gateway, RunCall order, std::shared_ptr<Workers> workers)
    : context(gateway),
      request(std::move(order.request)),
      grants(std::move(order.grants)),
      deadline(order.deadline),
      workers_(std::move(workers)) {}

std::unique_ptr<Call> Call::in_background(Context& gateway, Caller caller, std::string tool,
                                          std::vector<Grant> grants, std::shared_ptr<Workers> workers,
                                          std::stop_source stop) {
  auto request = std::make_shared<Request>(
      Request{.caller = std::move(caller), .tool = std::move(tool), .stop = std::move(stop)});
  auto call = std::make_unique<Call>(gateway, RunCall{std::move(request), std::move(grants), Instant::max()},
                                     std::move(workers));
  call->refresh();
  return call;
}

void Call::refresh(Instant as_of) {
  snapshot_ = context.policy->refreshed(as_of);
  lift_rules(grants);
}

void Call::lift_rules(const std::vector<Grant>& lifts) {
  std::vector<os::PathRule> granted;
  for (const auto& [kind, subject] : lifts) {
    if (kind == Grant::Kind::read_path)
      granted.push_back({subject, os::Access::read_only, "granted for reading only"});
    if (kind == Grant::Kind::write_path) granted.push_back({subject, os::Access::writable, ""});
  }
  paths_ = granted.empty() ? snapshot_->paths
                           : std::make_shared<os::PathRules>(snapshot_->paths->with(std::move(granted)));
  if (const auto& folder = request->caller.limits->folder) {
    set_paths(paths_->capped(
        {{"/", os::Access::system, "outside the folder that this client is limited to, " + *folder, false},
         {*folder, os::Access::writable}}));
  }
}

std::string Call::default_folder() const {
  if (paths().rule_for(base_folder()).access == os::Access::writable) return base_folder();
  for (const std::string& allowed : settings().security.allowed_directories) {
    const std::string folder = os::real_path(os::absolute(allowed, "/", context.home.user)).value_or("");
    if (os::inspect(folder)) return folder;
  }
  return base_folder();
}

Answer<Turns::Turn> Call::take_turn(std::string key) {
  return await<Turns::Turn>(
      [this, key = std::move(key)](Reply<Turns::Turn> reply) { context.turns.take(key, std::move(reply)); });
}

Task<std::vector<Turns::Turn>> Call::take_turns(std::set<std::string> keys) {
  std::vector<Turns::Turn> turns;
  turns.reserve(keys.size());
  for (const std::string& key : keys) turns.push_back(CO_TRY(co_await take_turn(key)));
  co_return turns;
}

std::shared_ptr<void> Call::on_interruption(const std::function<void(const Error&)>& interrupt) const {
  using Hook = std::stop_callback<std::function<void()>>;
  struct Hooks {
    Hooks(const std::stop_token& cancel, const std::stop_token& close,
          const std::function<void(const Error&)>& tell)
        : cancelled(cancel, [tell] { tell(fail(codes::cancelled, "The call was cancelled.").error()); }),
          closed(close, [tell] {
            tell(fail(codes::busy, "The gateway is shutting down. Try again shortly.").error());
          }) {}
    Hook cancelled;
    Hook closed;
  };
  return std::make_shared<Hooks>(request->stop.get_token(), context.closing.get_token(), interrupt);
}

std::string redacted_json(Call& call, const std::function<void(json::Writer&)>& write) {
  const auto redactor = call.redactor();
  json::Writer out(call.request->caller.is_owner ? json::Writer::Filter() : redactor->filter());
  write(out);
  return out.take();
}

}  // namespace deskhand
