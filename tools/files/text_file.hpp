#pragma once

#include "actors/road/call.hpp"
#include "base/os/files.hpp"
#include "base/text/encoding.hpp"

namespace deskhand::tools {

inline constexpr std::string_view encoding_doc = "Only if ambiguous: Shift_JIS, GBK...";

/// A whole file as UTF-8, and what it takes to store it as it was.
struct TextFile {
  std::string path;
  os::OpenFile file;
  text::Encoding encoding;
  std::string text;

  /// `named_encoding` may be empty.
  static Result<TextFile> load(const Call& call, const std::string& real, std::string_view named_encoding);

  /// Returns the new hash. Fails, and changes nothing, if the encoding or a redaction mark would damage the
  /// file.
  Result<std::string> save(const Call& call, std::string changed) const;
};

/// The bytes that store `changed` in place of `text`, which was decoded from `bytes`; with the checks of
/// `save`.
Result<std::string> encode_change(const Call& call, const std::string& path, std::string_view bytes,
                                  const text::Encoding& encoding, const std::string& text,
                                  std::string changed);

/// Puts bytes in place of an open file's, unless the call has been given up meanwhile.
Result<> store(const Call& call, const std::string& path, const os::OpenFile& old, std::string_view bytes);

/// A running job has each file of the home folder mounted by inode, and would not see a replacement.
bool is_mounted_in_jobs(const Call& call, const std::string& path);

Result<std::string> sha256_of(const os::OpenFile& file);

/// What a tool that changes files reports.
struct Changed {
  std::vector<std::string> changed;
  std::optional<int64_t> replacements;
  std::optional<std::string> sha256;

  void describe(json::Fields& fields) {
    fields.required("changed", changed);
    fields.optional("replacements", replacements);
    fields.optional("sha256", sha256);
  }
};

Result<> check_file_size(const Call& call, const std::string& path, uint64_t size);

/// A new file with its parents, under the same checks as `TextFile::save`.
Result<std::string> create_text_file(const Call& call, const std::string& real, std::string content,
                                     const text::Encoding& encoding = {});

}  // namespace deskhand::tools
