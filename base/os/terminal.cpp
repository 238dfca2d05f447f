#include "base/os/terminal.hpp"

#include <unistd.h>

namespace deskhand::os {

bool is_terminal(int fd) {
  return isatty(fd) != 0;
}

TerminalMode::TerminalMode(Keys keys) {
  termios mode{};
  if (tcgetattr(STDIN_FILENO, &mode) != 0) return;
  saved_ = mode;
  mode.c_lflag &= ~static_cast<tcflag_t>(ECHO);
  if (keys == Keys::raw) cfmakeraw(&mode);
  tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

TerminalMode::~TerminalMode() {
  if (saved_) tcsetattr(STDIN_FILENO, TCSANOW, &*saved_);
}

}  // namespace deskhand::os
