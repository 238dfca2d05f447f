#include "tools/browser/input.hpp"

#include <re2/re2.h>

#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"

namespace deskhand::tools::browser {
namespace {

struct Key {
  std::string name;
  int64_t virtual_code = 0;
  std::string text;
  std::string code = name;
};

Result<Key> key_named(const std::string& name) {
  static const std::vector<Key> keys = {
      {"Backspace", 8},   {"Tab", 9},        {"Enter", 13, "\r"}, {"Escape", 27},    {"PageUp", 33},
      {"PageDown", 34},   {"End", 35},       {"Home", 36},        {"ArrowLeft", 37}, {"ArrowUp", 38},
      {"ArrowRight", 39}, {"ArrowDown", 40}, {"Insert", 45},      {"Delete", 46}};
  static const RE2 function_key("F([1-9]|1[0-2])");
  static const RE2 character(".");
  const std::string lower = text::ascii_lower(name);
  if (lower == "space" || name == " ") return Key{" ", ' ', " ", "Space"};
  if (int number = 0; RE2::FullMatch(name, function_key, &number)) return Key{name, 111 + number};
  if (RE2::FullMatch(name, character)) {
    const auto upper = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    if (upper >= 'A' && upper <= 'Z') return Key{name, upper, name, fmt::format("Key{}", upper)};
    return upper >= '0' && upper <= '9' ? Key{name, upper, name, "Digit" + name} : Key{name, 0, name, ""};
  }
  std::vector<std::string_view> names;
  for (const Key& key : keys) {
    if (text::ascii_lower(names.emplace_back(key.name)) == lower) return key;
  }
  return fail(codes::invalid, "Unknown key {}. Give one character, F1 to F12, Space, {}.", json::quote(name),
              fmt::join(names, ", "));
}

std::string mouse_event(std::string_view type, const Located& at, std::string_view button = "none",
                        int64_t count = 0) {
  return json::object_of("type", type, "x", at.x, "y", at.y, "button", button, "clickCount", count);
}

}  // namespace

Task<> hover(const Page& page, Located at) {
  CO_TRY(co_await page.send("Input.dispatchMouseEvent", mouse_event("mouseMoved", at)));
  co_return {};
}

Task<> click(const Page& page, Located at, std::string button, int64_t count) {
  // Waiting for the move alone would take until the next frame.
  page.post("Input.dispatchMouseEvent", mouse_event("mouseMoved", at));
  for (int64_t number = 1; number <= count; ++number) {
    page.post("Input.dispatchMouseEvent", mouse_event("mousePressed", at, button, number));
    CO_TRY(co_await page.send("Input.dispatchMouseEvent", mouse_event("mouseReleased", at, button, number)));
  }
  co_return {};
}

Task<> type_into(const Page& page, Located field, std::string text) {
  if (value_of(CO_TRY(co_await page.run(field.world, "beginTyping", json::object_of("text", text))))
          .boolean() != true)
    co_return {};
  if (text.empty()) co_return co_await press(page, "Delete");
  CO_TRY(co_await page.send("Input.insertText", json::object_of("text", text), field.world.session));
  co_return {};
}

Task<> press(const Page& page, std::string chord) {
  static const RE2 modifier(R"((?i)(?:(alt)|(control|ctrl)|(meta|cmd)|(shift))\+)");
  constexpr int64_t shift = 8;
  re2::StringPiece rest(chord);
  int64_t modifiers = 0;
  for (std::array<std::string, 4> is; RE2::Consume(&rest, modifier, is.data(), &is[1], &is[2], &is[3]);)
    modifiers |= 1 << (std::ranges::find_if_not(is, &std::string::empty) - is.begin());
  Key key = CO_TRY(key_named(std::string(rest)));
  if (modifiers == shift && key.code.starts_with("Key")) key.name = key.text = key.code.substr(3);
  if ((modifiers & ~shift) != 0) key.text.clear();
  const auto event = [&](std::string_view type) {
    return json::object_of("type", type, "modifiers", modifiers, "key", key.name, "code", key.code,
                           "windowsVirtualKeyCode", key.virtual_code, "text",
                           type == "keyUp" ? "" : key.text);
  };
  page.post("Input.dispatchKeyEvent", event(key.text.empty() ? "rawKeyDown" : "keyDown"));
  CO_TRY(co_await page.send("Input.dispatchKeyEvent", event("keyUp")));
  co_return {};
}

Task<> upload(const Page& page, Located input, std::string real, std::string sha256) {
  CO_TRY(co_await page.run(input.world, "holdFileInput"));
  // Chromium reads the file later, when a link could have taken its place.
  const std::string copy =
      fmt::format("{}/{}/{}", page.visit().folder, crypto::random_hex(4), os::name_in(real));
  CO_TRY(os::copy_file(CO_TRY(os::open_file(real)), copy, false));
  if (!sha256.empty() && crypto::sha256_hex(CO_TRY(os::read_trusted(copy))) != sha256)
    co_return fail(codes::conflict, "{} has changed since this call began, and was not uploaded.", real);
  CO_TRY(co_await page.send(
      "DOM.setFileInputFiles",
      json::object_of("objectId", CO_TRY(co_await page.held_object(input.world)), "files", std::vector{copy}),
      input.world.session));
  co_return {};
}

}  // namespace deskhand::tools::browser
