#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

/// Finding lines that a model has quoted from memory.
namespace deskhand::tools {

using Lines = std::vector<std::string_view>;

/// Each with its line end.
Lines lines_of(std::string_view text);

/// Each forgives what the one before does, and more.
enum class Tolerance : uint8_t { none, line_ends, trailing_space, indentation };

/// The one difference of indentation between a file's lines and the quoted ones.
struct Shift {
  std::string_view quoted;
  std::string_view real;

  /// Nothing if the line is not indented enough to lose what it must.
  std::optional<std::string> applied_to(std::string_view line) const;
};

struct Place {
  size_t line;
  Shift shift;
};

/// Everywhere that `quoted`, which must not be empty, occurs in `lines`. It takes time in proportion to both.
std::vector<Place> places_of(std::span<const std::string_view> lines,
                             std::span<const std::string_view> quoted, Tolerance tolerance);

/// A sentence with the passage of `text` that is most like `wanted`, and its line.
std::string closest_passage(std::string_view text, std::string_view wanted);

}  // namespace deskhand::tools
