#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {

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

Result<> print_list(json::View items, const Options& options, std::string_view if_none,
                    const std::function<std::string(json::View)>& line) {
  if (options.json) {
    say(items.pretty());
    return {};
  }
  if (items.items().empty()) say(if_none);
  for (const json::View item : items.items()) say(line(item));
  return {};
}

}  // namespace deskhand::transport::cli
