#include "transport/cli/printing.hpp"

#include "base/os/process.hpp"
#include "base/os/terminal.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "base/time.hpp"

namespace deskhand::transport::cli {
namespace {

bool takes_escapes(int fd) {
  return os::is_terminal(fd) && os::variable("TERM") != "dumb";
}

}  // namespace

void say(std::string_view line) {
  const auto written = os::write_all(1, fmt::format("{}\n", line));
  if (written) return;
  // A reader such as `head` has had enough; anything else, such as a full disk, loses output.
  if (errno == EPIPE) std::_Exit(EXIT_SUCCESS);
  throw std::runtime_error(written.error().message);
}

std::string one_line(std::string_view text, size_t most_bytes) {
  const std::string_view shown = text::head(text, most_bytes);
  return text::replace_all(text::make_visible(shown), "\n", "\\n") + (shown.size() < text.size() ? "…" : "");
}

std::string styled(Style style, std::string_view text) {
  static const bool has_colour = takes_escapes(1) && os::variable("NO_COLOR").empty();
  return has_colour ? fmt::format("\x1B[{}m{}\x1B[0m", int{std::to_underlying(style)}, text)
                    : std::string(text);
}

std::string aligned(const std::vector<Row>& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string lines;
  for (const Row& row : rows) {
    lines.append(lines.empty() ? "" : "\n").append(indent);
    for (size_t i = 0; i < row.size(); ++i)
      lines += fmt::format("{:<{}}  ", row[i], i + 1 < row.size() ? widths[i] : 0);
    lines.erase(lines.find_last_not_of(' ') + 1);
  }
  return lines;
}

void print_table(json::View items, bool as_json, std::string_view if_none, Row headings,
                 const std::function<Row(json::View)>& row_of) {
  if (as_json) return say(items.pretty());
  std::vector<Row> rows;
  for (const json::View item : items.items()) rows.push_back(row_of(item));
  if (rows.empty()) return say(if_none);
  if (!os::is_terminal(1)) return say(aligned(rows));
  rows.insert(rows.begin(), std::move(headings));
  const std::string table = aligned(rows);
  std::string_view body = table;
  say(styled(Style::faint, text::take_until(body, '\n')));
  say(body);
}

bool confirm(std::string_view question, bool assumes_yes) {
  if (assumes_yes) return true;
  if (!os::is_terminal(0) || !os::write_all(2, fmt::format("{} [y/N] ", question))) return false;
  const std::string answer = text::ascii_lower(text::trim(os::read_some(0)));
  return answer == "y" || answer == "yes";
}

Progress::Progress(std::string words) {
  if (!takes_escapes(2)) return;
  painter_ = std::jthread([words = std::move(words)](const std::stop_token& stop) {
    constexpr auto frames = std::to_array({"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"});
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any ended;
    for (size_t i = 0; !ended.wait_for(lock, stop, Millis(90), [&] { return stop.stop_requested(); }); ++i)
      std::ignore = os::write_all(2, fmt::format("\r{} {}", frames.at(i % frames.size()), words));
    std::ignore = os::write_all(2, "\r\x1B[K");
  });
}

}  // namespace deskhand::transport::cli
