#pragma once

#include <map>

#include "base/async/reply.hpp"
#include "base/json/json.hpp"
#include "base/time.hpp"

/// What the browser tools and the browser's actor say to each other. A visit is one conversation's tabs.
namespace deskhand {

/// Visits of the same kind share a process.
struct BrowserKind {
  bool is_lasting = false;
  /// In strict mode, the allowed directory whose dev servers it reaches.
  std::string network;

  bool operator==(const BrowserKind&) const = default;
};

struct BrowserTab {
  int64_t number = 0;
  /// Also the id of its main frame.
  std::string target;
  std::string session;
  std::string url;
  std::string title;
  /// In words; empty unless one is open.
  std::string dialog;
  bool has_crashed = false;
  /// Each frame, with its session if it runs in a process of its own.
  std::map<std::string, std::string> frames;
};

struct Download {
  std::string id;
  std::string name;
  /// Chromium's word: inProgress, completed or canceled.
  std::string state;
};

/// What the tools carry from one call to the next. Only the call that has the visit's turn touches it.
struct VisitMemory {
  int64_t next_reference = 1;
  /// Which document the outline is of.
  std::string document;
  std::string outline;
  size_t reported_downloads = 0;
};

struct Visit {
  BrowserKind kind;
  /// Empty in the lasting profile.
  std::string context;
  /// For its downloads and uploads. Only the browser and the gateway see it.
  std::string folder;
  /// The one in use is last.
  std::vector<BrowserTab> tabs;
  std::vector<Download> downloads;
  std::shared_ptr<VisitMemory> memory = std::make_shared<VisitMemory>();
  bool is_busy = false;
};

/// Keeps the conversation's visit if that is of this kind, and otherwise starts afresh.
struct BeginVisit {
  std::string conversation;
  BrowserKind kind;
  Reply<> reply;
};

/// Answered when the tab in use has nothing loading, or at `until`.
struct AwaitVisit {
  std::string conversation;
  Instant until;
  /// The tab to use from now on.
  int64_t tab = 0;
  bool awaits_downloads = false;
  Reply<Visit> reply;
};

/// Answered with the whole response. Without a session it is for the browser itself.
struct DevToolsCommand {
  std::string conversation;
  std::string session;
  std::string method;
  std::string params;
  Instant until;
  Reply<json::Document> reply;
};

struct ReadBrowserLog {
  std::string conversation;
  bool is_network = false;
  Reply<std::string> reply;
};

struct EndVisit {
  std::string conversation;
  Reply<> reply;
};

/// A message, or why the process is gone.
struct BrowserSpoke {
  int64_t process = 0;
  Result<json::Document> message;
};

}  // namespace deskhand
