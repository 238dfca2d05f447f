#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace deskhand::text {

/// How a file stores its text.
struct Encoding {
  std::string name = "UTF-8";
  std::string bom;

  bool is_utf8() const { return name == "UTF-8"; }
};

/// The encoding named by a byte order mark at the start of `bytes`; plain UTF-8 if there is none.
Encoding marked_encoding(std::string_view bytes);

/// Whether the start of a file shows that it is no text.
bool looks_binary(std::string_view bytes);

/// The encoding of a file: `named` if given, else what its mark or ICU says. Fails, with the candidates,
/// when the bytes do not settle it.
Result<Encoding> detect_encoding(std::string_view bytes, std::string_view named = {});

/// Between a file's bytes and UTF-8 without a mark. Both fail rather than substitute a character.
Result<std::string> decode(std::string bytes, const Encoding& encoding);
Result<std::string> encode(std::string utf8, const Encoding& encoding);

}  // namespace deskhand::text
