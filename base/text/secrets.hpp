#pragma once

#include <optional>

#include "base/text/literals.hpp"

namespace deskhand::text {

/// Every redaction mark starts with this, goes on with a label and ends with "]".
inline constexpr std::string_view mark_start = "[REDACTED:";

struct Secret {
  std::string label;
  std::string value;
  auto operator<=>(const Secret&) const = default;
};

/// Where a secret lies in a text. The label lives as long as whatever found it.
struct Span {
  size_t begin;
  size_t end;
  std::string_view label;
};

/// Finds known values, also as base64, hex, or escaped for a URL or JSON, and each long line of them.
/// Immutable; safe on any thread.
class Secrets {
 public:
  /// Anything shorter would turn up by chance, and is not looked for.
  static constexpr size_t least_bytes = 4;

  enum class Forms : bool { all, plain_only };

  explicit Secrets(const std::vector<Secret>& secrets = {}, Forms wanted = Forms::all);

  std::vector<Span> find(std::string_view text) const;

  /// How many bytes at the end of `text` may be a secret whose rest is still to come. Use it only on
  /// text from someone who has these secrets: anyone else could find them out a letter at a time.
  size_t unfinished(std::string_view text) const;

 private:
  std::vector<Secret> forms_;
  std::optional<Literals> literals_;
};

/// The bytes of `text` from `begin` to `end`, with a mark in place of whatever the spans cover of them.
std::string mask(std::string_view text, std::vector<Span> spans, size_t begin, size_t end);

}  // namespace deskhand::text
