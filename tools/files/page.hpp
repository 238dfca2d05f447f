#pragma once

#include "actors/road/call.hpp"

namespace deskhand::tools {

/// Which part of a file to show.
struct PageRequest {
  /// From 1; negative counts from the end.
  int64_t offset = 1;
  std::optional<int64_t> limit;
  /// The byte of the first line to start at, from 1.
  int64_t column = 1;
  std::optional<int64_t> max_bytes;
  std::string encoding;
};

struct PageFacts {
  std::string path;
  std::optional<int64_t> start_line;
  std::optional<int64_t> end_line;
  std::optional<int64_t> next_offset;
  std::optional<int64_t> next_column;
  std::optional<std::string> sha256;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.optional("startLine", start_line);
    fields.optional("endLine", end_line);
    fields.optional("nextOffset", next_offset);
    fields.optional("nextColumn", next_column);
    fields.optional("sha256", sha256);
  }
};

/// Numbered lines and how to go on, or a picture. A large UTF-8 file is never held whole.
Result<Text<PageFacts>> read_page(Call& call, const std::string& real, const PageRequest& request);

/// The same for text that is in no file.
Result<Text<PageFacts>> page_of_text(const Call& call, std::string text, const PageRequest& request);

}  // namespace deskhand::tools
