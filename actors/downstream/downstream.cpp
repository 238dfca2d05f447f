#include "actors/actor.hpp"
#include "actors/downstream/calls.hpp"
#include "actors/downstream/shaping.hpp"
#include "actors/downstream/tool_list.hpp"
#include "base/mcp/messages.hpp"
#include "config/servers.hpp"

namespace deskhand {
namespace {

using downstream::Connection;

constexpr Millis patience_with_probe{1000};
constexpr Millis first_back_off{100};
constexpr Millis last_back_off{30'000};
/// A call waits for a restart that is nearer than this, and otherwise fails at once.
constexpr Millis longest_wait{1000};
constexpr Millis pause_in_watching{1000};
constexpr size_t max_watched = 1024;

/// One downstream server: it starts on demand, starts again with back-off, and stops when idle.
class Downstream {
 public:
  Downstream(Self<DownstreamActor>& self, Context& context, std::string name)
      : self_(self),
        context_(context),
        name_(std::move(name)),
        calls_(context, name_, {self.mailbox(), self.mailbox()}),
        tools_(context, name_) {}

  void on(Relay& order) {
    review();
    const Instant give_up_at = self_.now() + Millis(settings_ ? settings_->timeout_ms : 0);
    self_.wake_at(std::min(order.until, give_up_at));
    calls_.add(order, give_up_at);
    used_ = self_.now();
    advance();
  }

  void on(DescribeServer& query) {
    review();
    if (query.takes_stored && tools_.tools().root().exists())
      return query.reply(ServerProfile{{}, tools_.tools()});
    if (query.is_test) {
      restart_at_ = {};
      if (calls_.is_idle() && !tools_.has_unseen_changes())
        stop(fail(codes::server, "was restarted").error());
    }
    if (is_serving_ && !query.takes_stored) tools_.load(*connection_);
    self_.wake_at(query.until);
    queries_.push_back(std::move(query));
    used_ = self_.now();
    advance();
  }

  void on(WatchResources& order) {
    review();
    for (std::string& uri : order.uris) {
      if (watched_.size() < max_watched && watched_.insert(uri).second) unwatched_.push_back(std::move(uri));
    }
    watchers_.push_back(std::move(order.reply));
    used_ = self_.now();
    advance();
  }

  void on(const ReviewServers&) {
    review();
    advance();
  }

  void on(const ServerSpoke& news) {
    if (news.life != life_ || !connection_) return;
    if (!connection_->take(news)) hear(news.message->root(), news.about);
    if (!calls_.is_idle() || news.about != 0 || (news.message && !news.message->root()["method"].exists()))
      used_ = self_.now();
    advance();
  }

  void on(const ClientAnswered& answer) {
    calls_.take(answer);
    advance();
  }

  void on(const ClientCancelled& order) {
    calls_.take(order);
    advance();
  }

  void wake() {
    const Instant now = self_.now();
    self_.wake_at(calls_.keep_time(now));
    std::erase_if(queries_, [&](const DescribeServer& query) {
      if (now < query.until) self_.wake_at(query.until);
      if (now >= query.until)
        query.reply(fail(codes::not_ready, "The server {} has not listed its tools yet. Try again.", name_));
      return now >= query.until;
    });
    if (connection_ && !is_serving_) {
      if (now >= started_ + patience_with_probe && !connection_->is_http()) connection_->try_legacy();
      if (now >= start_limit()) {
        return lose(
            fail(codes::server, "did not get ready in {} ms (startTimeoutMs)", settings_->start_timeout_ms)
                .error());
      }
    } else if (connection_ && now >= idle_limit()) {
      if (is_wanted() || !calls_.is_idle() || context_.presence.has_listeners(name_)) {
        used_ = now;
      } else {
        watched_.clear();
        stop({});
      }
    }
    advance();
  }

 private:
  Instant start_limit() const { return started_ + Millis(settings_->start_timeout_ms); }
  Instant idle_limit() const { return used_ + Millis(settings_->idle_ms); }
  bool is_wanted() const { return !queries_.empty() || !watchers_.empty() || calls_.has_unsent(); }

  /// A server does not go on under settings, secrets or rules that no longer hold.
  void review() {
    const auto snapshot = context_.policy->latest();
    if (std::exchange(reviewed_, snapshot).lock() == snapshot) return;
    std::map<std::string, std::string> vault;
    for (const auto& [name, entry] : snapshot->vault) vault.emplace(name, entry.value);
    settings_ = usable_server(snapshot->settings, name_, vault);
    const std::string signature = settings_ ? launch_signature(snapshot->settings, *settings_) : "";
    if (std::exchange(signature_, signature) == signature) return;
    stop(fail(codes::server, "was stopped, as its settings changed").error());
    may_probe_ = true;
    back_off_ = {};
    restart_at_ = {};
  }

  void advance() {
    if (connection_ && self_.now() >= connection_->expiry)
      stop(fail(codes::server, "ended the session").error());
    if (connection_ && connection_->failure) {
      const Error failure = *connection_->failure;
      const bool may_be_shy = connection_->is_probed() && !connection_->is_http();
      if (!may_be_shy) return lose(failure);
      may_probe_ = false;
      stop(failure);
    }
    if (!connection_ && (is_wanted() || (settings_ && context_.presence.has_listeners(name_)))) start();
    if (!connection_) return;
    if (connection_->is_ready() && !std::exchange(has_greeted_, true)) tools_.load(*connection_);
    if (has_greeted_ && !tools_.is_loading()) serve();
    if (!is_serving_ && self_.now() < started_ + patience_with_probe)
      self_.wake_at(started_ + patience_with_probe);
    self_.wake_at(std::min(connection_->expiry, is_serving_ ? idle_limit() : start_limit()));
    if (watch_again_at_ > self_.now()) self_.wake_at(watch_again_at_);
  }

  void start() {
    if (!settings_) return refuse(settings_.error());
    if (context_.closing.stop_requested())
      return refuse(fail(codes::busy, "The gateway is shutting down.").error());
    if (self_.now() < restart_at_) self_.wake_at(restart_at_);
    if (self_.now() + longest_wait < restart_at_) {
      return refuse(fail(codes::server, "{}\nIt is started again in {} s.", last_failure_,
                         std::chrono::ceil<std::chrono::seconds>(restart_at_ - self_.now()).count())
                        .error());
    }
    if (self_.now() < restart_at_) return;
    const auto hear = [tell = self_.mailbox(), life = ++life_](ServerSpoke news) {
      news.life = life;
      tell(std::move(news));
    };
    auto channel = settings_->url.empty() ? downstream::open_stdio(context_, name_, *settings_, hear)
                                          : downstream::open_http(*settings_, hear);
    if (!channel) return refuse(channel.error());
    started_ = self_.now();
    connection_ = std::make_unique<Connection>(std::move(*channel), may_probe_);
    context_.post.send(ServerRuns{{name_}, true});
  }

  void serve() {
    if (!std::exchange(is_serving_, true)) {
      unwatched_.assign(watched_.begin(), watched_.end());
      subscription_ = 0;
      watch();
      calls_.connect(*connection_, life_, tools_);
    } else if (!watchers_.empty() || self_.now() >= watch_again_at_) {
      watch();
    }
    for (const DescribeServer& query : std::exchange(queries_, {})) {
      if (query.is_test) tools_.acknowledge();
      query.reply(ServerProfile{connection_->greeting(), tools_.tools()});
    }
  }

  /// Requests are sent in order, but an HTTP server may take them in any; so watchers wait for its answer.
  void watch() {
    watch_again_at_ = Instant::max();
    const auto uris = std::exchange(unwatched_, {});
    const std::shared_ptr<void> answer(nullptr, [watchers = std::exchange(watchers_, {})](void*) {
      for (const Reply<>& watcher : watchers) watcher({});
    });
    if (!connection_->is_modern()) {
      if (connection_->capabilities()["resources"]["subscribe"].boolean() != true) return;
      for (const std::string& uri : uris)
        connection_->request({"resources/subscribe", {R"("uri":)" + json::quote(uri)}},
                             [answer](const auto&) {});
    } else if (subscription_ == 0 || !uris.empty()) {
      connection_->cancel(subscription_);
      const std::string wanted =
          json::object_of("toolsListChanged", true, "promptsListChanged", true, "resourcesListChanged", true,
                          "resourceSubscriptions", std::vector(watched_.begin(), watched_.end()));
      until_acknowledged_ = answer;
      subscription_ = connection_->request({"subscriptions/listen", {R"("notifications":)" + wanted}},
                                           [this](const Result<json::Document>& end) {
                                             if (!end || end->root()["result"].exists())
                                               watch_again_at_ = self_.now() + pause_in_watching;
                                             subscription_ = 0;
                                             until_acknowledged_.reset();
                                           });
    }
  }

  void hear(json::View message, int64_t about) {
    const std::string_view method = message["method"].text();
    if (!is_serving_ && message["id"].exists())
      return connection_->respond(message["id"].dump(),
                                  method == "ping"
                                      ? R"("result":{})"
                                      : R"("error":{"code":-32601,"message":"No client is waiting."})");
    if (is_serving_ && calls_.take(message, about)) return;
    if (method == "notifications/subscriptions/acknowledged") return until_acknowledged_.reset();
    if (method == "notifications/tools/list_changed" && has_greeted_) tools_.load(*connection_);
    const std::string params =
        downstream::redacted(message["params"], *context_.policy->latest()->redactor, {"_meta"});
    context_.presence.server_spoke(name_, method, params);
  }

  /// Fails all that waits for the server to start.
  void refuse(const Error& error) {
    calls_.fail_unsent(error);
    for (const DescribeServer& query : std::exchange(queries_, {})) query.reply(std::unexpected(error));
    // A subscription does not take the road, which redacts the others.
    for (const Reply<>& watcher : std::exchange(watchers_, {}))
      watcher(fail(error.code, "{}", context_.policy->latest()->redactor->apply(error.message)));
  }

  void stop(const Error& why) {
    if (!connection_) return;
    calls_.disconnect();
    tools_.abandon();
    connection_->failure = why;
    connection_->fail_all({std::string(codes::server), why.message});
    connection_.reset();
    has_greeted_ = is_serving_ = false;
    context_.post.send(ServerRuns{{name_}, false});
  }

  void lose(const Error& why) {
    const bool had_served = is_serving_;
    stop(why);
    last_failure_ = fmt::format("The server {} {}", name_, why.message);
    const bool ran_long = had_served && self_.now() > started_ + last_back_off;
    back_off_ = ran_long ? first_back_off : std::clamp(2 * back_off_, first_back_off, last_back_off);
    restart_at_ = self_.now() + back_off_;
    if (!had_served) {
      may_probe_ = true;
      refuse({std::string(codes::server), last_failure_});
    }
    self_.wake_at(restart_at_);
  }

  Self<DownstreamActor>& self_;
  Context& context_;
  std::string name_;
  std::weak_ptr<const Snapshot> reviewed_;
  Result<Settings::McpServer> settings_;
  std::string signature_;

  downstream::Calls calls_;
  downstream::ToolList tools_;
  std::vector<DescribeServer> queries_;
  std::vector<Reply<>> watchers_;
  std::set<std::string> watched_;
  std::vector<std::string> unwatched_;
  int64_t subscription_ = 0;
  Instant watch_again_at_ = Instant::max();
  std::shared_ptr<void> until_acknowledged_;

  std::unique_ptr<Connection> connection_;
  uint64_t life_ = 0;
  bool may_probe_ = true;
  bool has_greeted_ = false;
  bool is_serving_ = false;
  Instant started_;
  Instant used_;
  Instant restart_at_;
  Millis back_off_{};
  std::string last_failure_;
};

}  // namespace

DownstreamActor spawn_downstream(caf::actor_system& system, Context& context, const std::string& name) {
  return system.spawn<Actor<Downstream, DownstreamActor>>(context, name);
}

}  // namespace deskhand
