#pragma once

#include "actors/road/call.hpp"
#include "base/os/files.hpp"
#include "base/text/encoding.hpp"

namespace deskhand::tools {

inline constexpr std::string_view encoding_doc =
    "Only if the file's encoding is ambiguous: Shift_JIS, GBK, windows-1252...";

/// A whole file as UTF-8, and what it takes to store it as it was.
struct TextFile {
  std::string path;
  os::OpenFile file;
  text::Encoding encoding;
  std::string text;

  /// `named_encoding` may be empty.
  static Result<TextFile> load(const Call& call, const std::string& real, std::string_view named_encoding);

  /// Fails, and changes nothing, if the encoding or a redaction mark would damage the file.
  Result<> save(const Call& call, std::string changed) const;
};

Result<> check_file_size(const Call& call, const std::string& path, uint64_t size);

/// A new file with its parents, under the same checks as `TextFile::save`.
Result<> create_text_file(const Call& call, const std::string& real, std::string content,
                          const text::Encoding& encoding = {});

}  // namespace deskhand::tools
