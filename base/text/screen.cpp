#include "base/text/screen.hpp"

#include <re2/re2.h>
#include <unicode/unistr.h>
#include <vterm.h>

#include <memory>
#include <span>
#include <vector>

#include "base/text/utf8.hpp"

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

/// libvterm 0.1 overruns its memory or loops for ever on some sequences, and callers choose these bytes. So
/// it gets only text and the sequences that move or erase text, with few and small arguments.
std::string tamed(std::string_view output) {
  static const RE2 token(
      R"(([^\x00-\x1F\x7F-\x{9F}\p{M}\p{Cf}]+|[\x08-\x0D])|(\p{M}|\p{Cf})|)"
      R"((\x1B[78DEM]|\x1B\[\?(?:7|47|1047|1049)[hl]|\x1B\[4[hl]|\x1B\[\d{0,3}(?:;\d{0,3})?[@A-HJKLMPSTXdfr])|)"
      R"(\x1B\[[0-?]*[ -/]*[@-~]?|\x1B[\]PX^_][^\x07\x1B]*|\x1B[ -/]*[0-~]|(?s:.))");
  const std::string valid = repair_utf8(output);
  re2::StringPiece rest(valid);
  std::string kept;
  bool follows_text = false;
  for (re2::StringPiece text, mark, order; RE2::Consume(&rest, token, &text, &mark, &order);) {
    kept.append(text.begin(), text.end()).append(order.begin(), order.end());
    if (follows_text) kept.append(mark.begin(), mark.end());
    follows_text = !text.empty() && static_cast<unsigned char>(text[0]) >= ' ';
  }
  return kept;
}

}  // namespace

std::string render_screen(std::string_view output, int rows, int columns, size_t from) {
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
  // A line end is inside no sequence that counts.
  const size_t split = output.substr(0, from).rfind('\n') + 1;
  for (const std::string& part : {tamed(output.substr(0, split)), tamed(output.substr(split))}) {
    text.clear();
    // It decodes each write into an array on the stack.
    for (std::string_view rest = part; !rest.empty();) {
      const std::string_view piece = head(rest, 4096);
      vterm_input_write(terminal.get(), piece.data(), piece.size());
      rest.remove_prefix(piece.size());
    }
  }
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
