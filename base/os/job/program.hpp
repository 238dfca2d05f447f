#pragma once

#include "base/os/process.hpp"
#include "base/text/secrets.hpp"

namespace deskhand::os {

inline constexpr int terminal_rows = 40;
inline constexpr int terminal_columns = 120;

/// What a keeper is to run.
struct Program {
  /// `fixed`: the program reads `input`, then the end of the file.
  enum class Input : uint8_t { fixed, pipe, terminal };

  /// The first is looked up in the PATH of `environment`.
  std::vector<std::string> arguments;
  Environment environment;
  std::string folder;
  Input input_kind = Input::fixed;
  std::string input;
  /// 0 for none. It counts from the start, and ends with the program itself.
  int64_t time_limit_ms = 0;
  /// Whether children may outlive the program.
  bool may_linger = true;
  /// libxcb gives up if it is denied the display's abstract socket, so this program may reach such sockets.
  bool draws_on_x11 = false;
  /// Kept out of the spool.
  std::vector<text::Secret> secrets;

  std::string pack() const;
  static Program unpack(std::string_view bytes);
};

/// What the gateway tells a keeper: a packet of this byte, then its argument. Fixed, as the spool is.
enum class Order : char {
  start = 's',
  cancel = 'c',
  /// Bytes for the program's input.
  input = 'i',
  end_input = 'e',
  /// A decimal offset: send a packet once the output is longer. A change of state always sends one.
  watch = 'w',
  /// A decimal number of milliseconds: the time limit, counted from now.
  limit = 'l',
};

}  // namespace deskhand::os
