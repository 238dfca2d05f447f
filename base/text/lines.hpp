#pragma once

#include <optional>
#include <string>

#include "base/os/fd.hpp"

namespace deskhand::text {

/// Cuts a stream into lines, without ever holding more than the limit of one.
class LineSplitter {
 public:
  struct Line {
    std::string text;
    /// Of its text there is then only a little from each end.
    bool is_too_long = false;
  };

  explicit LineSplitter(size_t limit = SIZE_MAX, char ending = '\n') : limit_(limit), ending_(ending) {}

  /// Empty `bytes` mean the end of the stream, which ends a last line too.
  void feed(std::string_view bytes);

  /// The next complete line that is not blank.
  std::optional<Line> next();

  /// The same, reading from `fd` as needed. Nothing at its end.
  std::optional<Line> read(int fd);

  bool has_ended() const { return has_ended_; }

 private:
  size_t limit_;
  char ending_;
  std::string buffer_;
  size_t start_ = 0;
  /// No line ends before this.
  size_t searched_ = 0;
  /// The start of a line that is being dropped.
  std::string dropped_;
  bool has_ended_ = false;
};

}  // namespace deskhand::text
