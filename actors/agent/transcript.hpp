#pragma once

#include <deque>

#include "config/settings.hpp"

namespace deskhand::agent {

/// What an agent's output has shown so far. Nothing in it is redacted.
struct Transcript {
  std::string session;
  /// Its latest words.
  std::string said;
  /// The latest things that it did, a line each.
  std::deque<std::string> progress;
  /// It has reported its end.
  bool is_over = false;
  /// The error that it ended with.
  std::string problem;
  /// The errors that it has met, and is trying again after, since it last got anywhere.
  std::vector<std::string> setbacks;
  bool has_refused = false;
  bool was_denied = false;
  /// When its limit lifts; 0 if it has not said.
  int64_t resets_ms = 0;
};

/// Follows one agent's standard output.
class Reader {
 public:
  Reader(AgentFormat format, std::string prompt, std::string folder)
      : format_(format), prompt_(std::move(prompt)), folder_(std::move(folder)) {}

  /// What the agent is given at its start.
  std::string opening() const;
  /// Whether its input must stay open, for answers.
  bool is_dialogue() const { return format_ == AgentFormat::acp; }

  /// Takes the next bytes. Returns what must be sent to the agent in answer.
  std::string take(std::string_view bytes);
  /// At the end of the output.
  void finish();

  Transcript seen;

 private:
  std::string take_line(const std::string& line);
  std::string take_acp(json::View message);

  AgentFormat format_;
  std::string prompt_;
  std::string folder_;
  std::string unfinished_;
  std::string object_;
};

}  // namespace deskhand::agent
