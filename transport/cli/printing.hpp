#pragma once

#include <condition_variable>
#include <thread>

#include "base/json/json.hpp"

/// How commands show things. Colour, headings and progress appear only on a terminal.
namespace deskhand::transport::cli {

/// A line on standard output.
void say(std::string_view line);

/// Text that a caller wrote, as one short line that cannot steer the terminal.
std::string one_line(std::string_view text, size_t most_bytes);

/// The values are SGR parameters.
enum class Style : uint8_t { bold = 1, faint = 2, bad = 31, good = 32, doubtful = 33 };
std::string styled(Style style, std::string_view text);

using Row = std::vector<std::string>;

/// A line for each row, with the columns lined up.
std::string aligned(const std::vector<Row>& rows, std::string_view indent = "");

/// The JSON if `as_json`; otherwise a row for each item, or `if_none`.
void print_table(json::View items, bool as_json, std::string_view if_none, Row headings,
                 const std::function<Row(json::View)>& row_of);

/// True if `assumes_yes`; otherwise false without a terminal.
bool confirm(std::string_view question, bool assumes_yes);

/// Shows on standard error that work is going on, until destroyed.
class Progress {
 public:
  explicit Progress(std::string words);

 private:
  std::jthread painter_;
};

}  // namespace deskhand::transport::cli
