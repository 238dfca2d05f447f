#pragma once

#include "base/json/shape.hpp"

namespace deskhand::tools {

struct Replacement {
  std::string old_text;
  std::string new_text;
  bool replace_all = false;

  void describe(json::Fields& fields) {
    fields.required("oldString", old_text, "The text to replace, without line numbers.").within(1, INT32_MAX);
    fields.required("newString", new_text);
    fields.optional("replaceAll", replace_all, "Otherwise oldString must occur exactly once.");
  }
};

struct Replaced {
  int64_t places = 0;
  /// The old text differed from the file in trailing space or in its indentation as a whole.
  bool forgave_space = false;
};

/// Changes `text`. LF and CRLF match each other, kept lines keep their
/// own endings and new ones take their neighbour's. A failure shows the closest passage, or the rival lines.
Result<Replaced> replace(std::string& text, const Replacement& replacement, size_t most_bytes);

/// `content` with CRLF line ends if those are all that `model` has and `content` has none.
std::string with_line_ends_of(std::string_view model, std::string content);

}  // namespace deskhand::tools
