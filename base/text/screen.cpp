#include "base/text/screen.hpp"

#include <unicode/unistr.h>
#include <vterm.h>

#include <memory>
#include <span>
#include <vector>

namespace deskhand::text {
namespace {

void append_line(std::string& text, std::span<const VTermScreenCell> cells) {
  icu::UnicodeString line;
  for (const VTermScreenCell& cell : cells) {
    if (cell.chars[0] == UINT32_MAX) continue;  // the right half of a wide character
    if (cell.chars[0] == 0) line.append(u' ');
    for (size_t i = 0; i < VTERM_MAX_CHARS_PER_CELL && cell.chars[i] != 0; ++i)
      line.append(static_cast<UChar32>(cell.chars[i]));
  }
  line.toUTF8String(text);
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

}  // namespace

std::string render_screen(std::string_view output, int rows, int columns) {
  const std::unique_ptr<VTerm, decltype(&vterm_free)> terminal(vterm_new(rows, columns), vterm_free);
  vterm_set_utf8(terminal.get(), 1);
  vterm_output_set_callback(terminal.get(), [](const char*, size_t, void*) {}, nullptr);
  VTermScreen* screen = vterm_obtain_screen(terminal.get());
  std::string text;
  const VTermScreenCallbacks callbacks{
      .sb_pushline = [](int count, const VTermScreenCell* cells, void* target) {
        append_line(*static_cast<std::string*>(target), {cells, static_cast<size_t>(count)});
        return 1;
      }};
  vterm_screen_set_callbacks(screen, &callbacks, &text);
  vterm_screen_enable_altscreen(screen, 1);
  vterm_screen_reset(screen, 1);
  vterm_input_write(terminal.get(), output.data(), output.size());
  std::vector<VTermScreenCell> cells(static_cast<size_t>(columns));
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column)
      vterm_screen_get_cell(screen, {row, column}, &cells[column]);
    append_line(text, cells);
  }
  text.erase(text.find_last_not_of('\n') + 1);
  return text;
}

}  // namespace deskhand::text
