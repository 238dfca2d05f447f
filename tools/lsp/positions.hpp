#pragma once

#include "base/json/json.hpp"

/// LSP counts lines from 0 and characters in UTF-16 units, and names files by URI.
namespace deskhand::tools::lsp {

std::string uri_of(std::string_view path);
/// Nothing if it names no file.
std::optional<std::string> path_of(std::string_view uri);

/// Where lines start in a UTF-8 text, which must outlive this.
class LineIndex {
 public:
  explicit LineIndex(std::string_view text);

  size_t count() const { return starts_.size(); }
  /// Without its ending; empty past the last.
  std::string_view line(size_t number) const;
  /// The byte offset of an LSP position.
  size_t offset_of(int64_t number, int64_t character) const;
  size_t offset_of(json::View position) const {
    return offset_of(position["line"].integer().value_or(0), position["character"].integer().value_or(0));
  }

 private:
  std::string_view text_;
  std::vector<size_t> starts_;
};

int64_t utf16_length(std::string_view text);

/// `text` after the edits of a rename, which all refer to it as it is. Each must replace text that holds
/// `old_name`, or the server has miscounted.
Result<std::string> apply_edits(const std::string& text, const std::vector<json::View>& edits,
                                std::string_view old_name);

}  // namespace deskhand::tools::lsp
