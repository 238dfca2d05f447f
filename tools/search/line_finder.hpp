#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/result.hpp"
#include "base/text/literals.hpp"

namespace re2 {
class RE2;
}

namespace deskhand::tools {

/// Finds the lines that match a query. A fast scan for the strings that any match must hold picks the
/// candidates, and RE2 judges those. Immutable; safe on any thread.
class LineFinder {
 public:
  /// Offsets in the text. The line is without its ending.
  struct Hit {
    size_t line_begin;
    size_t line_end;
    size_t match_begin;
  };
  /// Returns whether to go on.
  using Found = std::function<bool(const Hit&)>;

  static Result<LineFinder> compile(const std::string& query, bool is_regex, bool ignore_case);

  /// The lines in which a match lies, in order, from the line that holds `from`.
  void find(std::string_view text, size_t from, const Found& found) const;

  /// Every match holds one of these, in some case. Empty if nothing is known.
  const std::vector<std::string>& required_strings() const { return strings_; }

 private:
  std::optional<size_t> match_in(std::string_view text) const;

  std::shared_ptr<const re2::RE2> pattern_;
  std::vector<std::string> strings_;
  std::optional<text::Literals> required_;
  /// Nonzero if a hit of `required_` is a match already.
  size_t literal_size_ = 0;
};

}  // namespace deskhand::tools
