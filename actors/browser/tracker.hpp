#pragma once

#include <deque>

#include "actors/browser/messages.hpp"

namespace deskhand::browser {

/// Keeps one visit's state in step with Chromium's events.
class Tracker {
 public:
  Visit visit;
  /// What the latest prompt has in its field.
  std::string suggested_answer;

  BrowserTab* tab_of_session(std::string_view session);
  BrowserTab* tab_of_frame(std::string_view frame);

  void add_tab(json::View target, std::string_view session, Instant now);
  void use_tab(int64_t number);

  /// An event of one of its tabs' sessions.
  void hear(BrowserTab& tab, std::string_view method, json::View params, Instant now);
  /// An event of the browser, which may concern another visit.
  void hear(std::string_view method, json::View params);

  /// When to stop waiting for what the tab in use is loading. In the past if there is nothing.
  Instant busy_until() const;
  bool is_downloading() const;

  std::string console_log() const;
  std::string network_log() const;

 private:
  struct Request {
    std::string id;
    std::string words;
    std::string outcome = "pending";
  };

  struct Load {
    std::string target;
    Instant give_up;
  };

  void hear_network(const BrowserTab& tab, std::string_view method, json::View params, Instant now);
  void log(std::string_view level, std::string_view words);

  int64_t last_tab_ = 0;
  std::map<std::string, Load, std::less<>> loads_;
  std::deque<std::string> console_;
  std::deque<Request> requests_;
};

}  // namespace deskhand::browser
