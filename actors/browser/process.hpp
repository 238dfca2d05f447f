#pragma once

#include "actors/browser/launch.hpp"
#include "actors/browser/tracker.hpp"

namespace deskhand::browser {

/// One Chromium: the commands in flight, and the visits in it. Used on the actor's thread only.
class Process {
 public:
  Process(Context& context, BrowserKind of_kind, std::string in_folder,
          std::unique_ptr<PipedProgram> program);

  const BrowserKind kind;
  const std::string folder;
  const std::string confinement;
  /// Its sandbox lacks a file that has come since it was laid out, so new visits need another.
  bool is_outdated = false;
  /// By conversation.
  std::map<std::string, Tracker> visits;

  /// Answers once the visit has its own cookies and storage.
  void begin(const std::string& conversation, Instant now, const Reply<>& reply);
  void end(const std::string& conversation);

  void send(DevToolsCommand command);
  void hear(const json::Document& message, Instant now);

  /// Fails the commands whose time is up. Returns when the next one's is.
  Instant expire(Instant now);
  void fail_all(const Error& why);

 private:
  /// Nobody waits for the answer.
  void tell(std::string_view session, std::string method, std::string params = "{}");
  void adopt(json::View attached, Instant now);
  void prepare(std::string_view session);
  void screen_file(json::View request);
  void fail_commands(Tracker& tracker, const BrowserTab& tab, const Error& why);

  Context& context_;
  std::unique_ptr<PipedProgram> program_;
  int64_t last_id_ = 0;
  std::map<int64_t, DevToolsCommand> pending_;
};

}  // namespace deskhand::browser
