#pragma once

#include "actors/job/programs.hpp"
#include "actors/news.hpp"
#include "actors/post.hpp"
#include "actors/road/catalog.hpp"
#include "actors/road/policy.hpp"
#include "actors/workspace/history.hpp"
#include "base/async/activity.hpp"
#include "base/async/turns.hpp"
#include "storage/store.hpp"

namespace deskhand {

struct Admission;
class Tally;

struct TunnelState {
  enum class Stage : uint8_t { off, starting, up, retrying };

  Stage stage = Stage::off;
  std::string provider;
  /// Of the public URL, while it is up. OpenAI's tunnel has none.
  std::string origin;
  /// Why the last try failed.
  std::string problem;
};
DESKHAND_ENUM_NAMES(TunnelState::Stage, "off", "starting", "up", "retrying");

/// What a listening gateway's transports tell its owner operations. Set before the first call.
struct Presence {
  std::string mcp_url;
  std::string dashboard_url;
  /// Given on the command line, so a restart must give it again.
  std::optional<int64_t> chosen_port;
  /// Makes the gateway shut down soon.
  std::function<void(bool cancel_jobs)> request_exit;
  std::function<void()> restart_tunnel = [] {};
  /// Public, and new at each start: it shows that a URL leads to this gateway.
  std::string instance;
  std::function<void()> tools_changed = [] {};
  /// A downstream server's notification, for the clients that listen to it.
  std::function<void(const std::string& server, std::string_view method, const std::string& params)>
      server_spoke = [](auto&&...) {};
  std::function<bool(const std::string& server)> has_listeners = [](auto&&) { return false; };
};

/// The parts of one gateway that outlive all its actors and calls. Each is safe on any thread, except that
/// only the store actor writes to `store`.
struct Context {
  Home home;
  std::optional<Workspace> workspace;
  Catalog catalog;
  std::shared_ptr<News> news;
  std::unique_ptr<storage::Store> store;
  std::unique_ptr<Policy> policy;
  std::unique_ptr<History> history;
  std::unique_ptr<Programs> programs;
  Post post;
  std::shared_ptr<Tally> tally;
  std::shared_ptr<Admission> admission;
  std::atomic<std::shared_ptr<const TunnelState>> tunnel = std::make_shared<const TunnelState>();
  Presence presence;
  Turns turns;
  Activity activity;
  /// Asks every call to answer now with what it has.
  std::stop_source closing;

  const storage::Database& database() const { return *store->database; }
  storage::AuditRetention audit_retention() const {
    const auto snapshot = policy->latest();
    return {snapshot->settings.security.log_retention_days, snapshot->settings.security.max_audit_bytes};
  }
};

}  // namespace deskhand
