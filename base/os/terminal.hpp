#pragma once

#include <termios.h>

#include <optional>

namespace deskhand::os {

bool is_terminal(int fd);

/// Changes how the terminal on standard input, if there is one, treats keys, until destroyed.
class TerminalMode {
 public:
  enum class Keys : bool { unechoed, raw };

  explicit TerminalMode(Keys keys);
  TerminalMode(const TerminalMode&) = delete;
  ~TerminalMode();

  bool is_terminal() const { return saved_.has_value(); }

 private:
  std::optional<termios> saved_;
};

}  // namespace deskhand::os
