#include "actors/gateway.hpp"

#include <spdlog/spdlog.h>

#include <caf/actor_system_config.hpp>
#include <future>

#include "actors/access/admission.hpp"
#include "actors/actor.hpp"
#include "actors/road/tally.hpp"
#include "base/crypto.hpp"
#include "base/os/changeset.hpp"
#include "base/os/saving.hpp"

namespace deskhand {
namespace {

constexpr Millis time_to_drain{5000};

struct SystemConfig : caf::actor_system_config {
  SystemConfig() {
    // The default scheduler wakes 200 times a second when idle. Actors only pass messages on, so few threads
    // do.
    set("scheduler.policy", caf::atom("sharing"));
    set("scheduler.max-threads", std::max<size_t>(1, core_count() / 4));
  }
};

}  // namespace

Result<std::unique_ptr<Context>> open_context(caf::actor_system& system, const Home& home,
                                              const std::optional<Workspace>& workspace,
                                              std::vector<Family> families) {
  const Settings settings = TRY(load_settings(home));
  const std::string key = TRY(load_key(home.key()));
  TRY(os::make_folders(home.jobs(), os::private_folder));
  if (const auto undone = os::roll_back_unfinished(home.changes()); !undone) {
    spdlog::error("cannot take back an unfinished patch: {}", undone.error().message);
  }
  auto store =
      TRY(storage::Store::open(home.store(), crypto::digest({"audit", key}),
                               {settings.security.log_retention_days, settings.security.max_audit_bytes}));
  auto news = std::make_shared<News>();
  auto policy =
      TRY(Policy::open(home, workspace, settings, *store->database, *news, crypto::digest({"vault", key})));
  auto history = TRY(History::open(*store->database, home.contents(), crypto::digest({"contents", key})));
  auto context = std::make_unique<Context>(home, workspace, Catalog(std::move(families)), std::move(news),
                                           std::move(store), std::move(policy), std::move(history),
                                           std::make_unique<Programs>(os::own_program()), Post(system),
                                           std::make_shared<Tally>());
  context->admission = std::make_shared<Admission>(*context, TRY(Credentials::open(*context)));
  return context;
}

struct Gateway::State {
  os::Fd lock;
  /// Outlives the actors, which refer to it.
  std::unique_ptr<Context> context;
  SystemConfig config;
  caf::actor_system system{config};
  Owned<SupervisorActor> supervisor;
};

Gateway::Gateway(std::unique_ptr<State> state) : state_(std::move(state)) {}

Result<std::unique_ptr<Gateway>> Gateway::open(const Home& home, const std::optional<Workspace>& workspace,
                                               std::vector<Family> families) {
  TRY(os::make_folders(std::string(os::parent_of(home.root))));
  TRY(os::make_private_folder(home.root));
  TRY(os::make_private_folder(home.state));
  os::Fd lock = TRY(os::try_lock(home.lock()));
  if (!lock)
    return fail(codes::busy, "Another gateway is already running on {}. Stop it first, or set DESKHAND_HOME.",
                home.state);
  auto state = std::make_unique<State>();
  state->lock = std::move(lock);
  state->context = TRY(open_context(state->system, home, workspace, std::move(families)));
  state->supervisor = Owned(spawn_supervisor(state->system, *state->context));
  return std::unique_ptr<Gateway>(new Gateway(std::move(state)));
}

Gateway::~Gateway() {
  const bool drained = drain();
  std::ignore = context().post.call(Write{{}, Sync::readable});
  auto& registry = state_->system.registry();
  registry.erase(names::supervisor);
  state_->supervisor = {};
  const auto ended = std::async(std::launch::async, [&] { registry.await_running_count_equal(0); });
  if (!drained || ended.wait_for(time_to_drain) != std::future_status::ready) {
    spdlog::error("a call or an actor did not end in time; leaving without it");
    std::_Exit(EXIT_FAILURE);  // it still uses what would be destroyed
  }
  context().programs.reset();
}

Context& Gateway::context() {
  return *state_->context;
}

void Gateway::call(Request request, Reply<mcp::ToolResult> reply) {
  State& state = *state_;
  if (state.context->closing.stop_requested() && !request.caller.is_owner)
    return reply(fail(codes::busy, "The gateway is shutting down. Try again shortly."));
  // A call is over when nothing holds its request, which may be after the deadline has answered it.
  const auto held = std::make_shared<std::pair<std::shared_ptr<void>, Request>>(
      state.context->activity.hold(), std::move(request));
  const std::shared_ptr<const Request> shared(held, &held->second);
  const Post post = state.context->post;
  post.run_here([&] { post.send(Submit{shared, std::move(reply)}); });
}

bool Gateway::drain() {
  context().closing.request_stop();
  return context().activity.wait_for_end(time_to_drain);
}

}  // namespace deskhand
