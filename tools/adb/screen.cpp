#include "tools/adb/screen.hpp"

#include <re2/re2.h>

#include "actors/road/paging.hpp"
#include "base/crypto.hpp"
#include "base/image/raster.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "base/text/xml.hpp"
#include "tools/adb/adb.hpp"

namespace deskhand::tools::adb {
namespace {

struct Screenshot : ForDevice {
  static constexpr ToolInfo info{"adb_screenshot", Risk::draft, Profile::full,
                                 "See an Android device's screen. Its pixels are adb_input's coordinates."};

  Task<Text<>> run(Call& call) const {
    constexpr size_t most_bytes = 16 << 20;
    const Device device = CO_TRY(co_await Device::take(call, serial));
    const std::string png = CO_TRY(co_await device.run_there({"screencap", "-p"}));
    if (image::type_of(png) != "image/png" || png.size() > most_bytes)
      co_return fail(codes::device, "screencap gave no usable picture; an app may forbid that. {}",
                     text::abridge(text::repair_utf8(text::head(png, 300)), 200));
    co_return Text<>{"The screen of " + device.serial(), {}, mcp::Image{"image/png", crypto::base64(png)}};
  }
};

/// Empty for a node that only lays out others.
std::string line_for(const text::XmlElement& node, DeviceScreen& screen) {
  static const RE2 bounds(R"(\[(-?\d{1,6}),(-?\d{1,6})\]\[(-?\d{1,6}),(-?\d{1,6})\])");
  int left = 0, top = 0, right = 0, bottom = 0;
  if (!RE2::FullMatch(std::string(node["bounds"]), bounds, &left, &top, &right, &bottom) || right <= left ||
      bottom <= top)
    return {};
  std::string facts;
  for (const std::string_view words :
       {node["password"] == "true" ? "" : node["text"], node["content-desc"]}) {
    if (!words.empty()) facts += " " + json::quote(words);
  }
  for (const char* state : {"clickable", "scrollable", "checked", "selected", "focused", "password"}) {
    if (node[state] == "true") facts.append(" ").append(state);
  }
  if (facts.empty() && node["checkable"] != "true" && node["long-clickable"] != "true") return {};
  if (node["enabled"] == "false") facts += " disabled";
  const auto last_part = [](std::string_view name, char mark) { return name.substr(name.rfind(mark) + 1); };
  screen.points[screen.next_reference] = {(left + right) / 2, (top + bottom) / 2};
  return fmt::format("[e{} {}{}{}{}]", screen.next_reference++, last_part(node["class"], '.'),
                     node["resource-id"].empty() ? "" : "#", last_part(node["resource-id"], '/'), facts);
}

struct Tree : ForDevice {
  static constexpr ToolInfo info{
      "adb_ui", Risk::draft, Profile::full,
      "What is on an Android device's screen, with references that hold until the next input."};
  Paging paging;

  void describe(json::Fields& fields) {
    ForDevice::describe(fields);
    paging.describe(fields);
  }

  Task<Text<>> run(Call& call) const {
    const Device device = CO_TRY(co_await Device::take(call, serial));
    // On a busy screen it writes nothing, and still exits with 0.
    const std::string xml = CO_TRY(co_await device.run_there(
        {"sh", "-c",
         R"(f=${TMPDIR:-/data/local/tmp}/deskhand-ui.xml; rm -f "$f"; uiautomator dump "$f" >&2 && cat "$f" && rm "$f")"}));
    // A screen also changes by itself, so only the last look's references hold. Its later parts share them.
    const auto before = std::exchange(device.screen().points, {});
    const bool continues = paging.offset > 0;
    DeviceScreen seen{continues && !before.empty() ? before.begin()->first : device.screen().next_reference};
    std::string lines;
    std::vector<size_t> shown_depths;
    const auto read = text::read_xml(xml, {[&](const text::XmlElement& node) -> Result<> {
                                       while (!shown_depths.empty() && shown_depths.back() >= node.depth)
                                         shown_depths.pop_back();
                                       const std::string line = line_for(node, seen);
                                       if (line.empty()) return {};
                                       lines.append(shown_depths.size(), ' ').append(line).push_back('\n');
                                       shown_depths.push_back(node.depth);
                                       return {};
                                     }});
    if (!read)
      co_return fail(codes::device, "The device's UI tree cannot be read: {}.", read.error().message);
    if (continues && seen.points != before)
      co_return fail(codes::stale, "The screen has changed. Call adb_ui again, without an offset.");
    device.screen() = std::move(seen);
    co_return Text<>{lines.empty() ? "The screen has nothing with a name. See adb_screenshot."
                                   : paging.apply(call, std::move(lines), 16 << 10)};
  }
};

enum class Action : uint8_t { tap, long_press, swipe, text, key };
DESKHAND_ENUM_NAMES(Action, "tap", "longPress", "swipe", "text", "key");

struct Input : ForDevice {
  static constexpr ToolInfo info{"adb_input", Risk::execute, Profile::full,
                                 "Touch an Android device's screen, type ASCII text, or press a key."};
  Action action = Action::tap;
  std::string target;
  std::optional<int64_t> x, y, to_x, to_y;
  int64_t duration_ms = 300;
  std::string words;

  void describe(json::Fields& fields) {
    ForDevice::describe(fields);
    fields.required("action", action);
    fields.optional("target", target, "A reference from adb_ui, in place of x and y.").within(0, 20);
    for (const auto& [name, value] : {std::pair{"x", &x}, {"y", &y}, {"x2", &to_x}, {"y2", &to_y}})
      fields.optional(name, *value).within(0, 99'999);
    fields.optional("ms", duration_ms, "Of a swipe.").within(1, 10'000);
    fields.optional("text", words, "Or a key, such as BACK or 66.").within(0, 5000);
  }

  Result<std::vector<std::string>> touch(const DeviceScreen& screen) const {
    auto at = std::pair(x, y);
    if (!target.empty()) {
      const auto point = screen.points.find(std::strtoll(target.c_str() + 1, nullptr, 10));
      if (point == screen.points.end() || target != fmt::format("e{}", point->first))
        return fail(codes::stale, "{} is not from the screen as it is now. Call adb_ui again.", target);
      at = point->second;
    }
    if (!at.first || !at.second)
      return fail(codes::invalid, "{} needs \"target\", or \"x\" and \"y\".", name_of(action));
    const std::string from_x = std::to_string(*at.first), from_y = std::to_string(*at.second);
    if (action == Action::long_press)
      return std::vector<std::string>{"input", "swipe", from_x, from_y, from_x, from_y, "800"};
    if (action != Action::swipe) return std::vector<std::string>{"input", "tap", from_x, from_y};
    if (!to_x || !to_y) return fail(codes::invalid, R"(swipe needs "x2" and "y2".)");
    return std::vector<std::string>{"input",
                                    "swipe",
                                    from_x,
                                    from_y,
                                    std::to_string(*to_x),
                                    std::to_string(*to_y),
                                    std::to_string(duration_ms)};
  }

  Result<std::vector<std::vector<std::string>>> commands(const DeviceScreen& screen) const {
    static const RE2 key(R"(\w{1,60})");
    static const RE2 typable(R"([ -~\n\t]+)");
    // `input text` reads %s as a space and has no escape for it, so the text is cut between the two.
    static const RE2 piece(R"((\n|\t|[^\n\t%]*%|[^\n\t%]+))");
    std::vector<std::vector<std::string>> all;
    if (action < Action::text || !target.empty() || x || y) all.push_back(TRY(touch(screen)));
    if (action == Action::key) {
      if (!RE2::FullMatch(words, key))
        return fail(codes::invalid, "key needs \"text\": a name such as BACK, or a number.");
      std::string name = words;
      std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
      all.push_back({"input", "keyevent",
                     name.starts_with("KEYCODE_") || std::isdigit(name[0]) != 0 ? name : "KEYCODE_" + name});
    }
    if (action != Action::text) return all;
    if (words.empty()) return fail(codes::invalid, "text needs \"text\".");
    if (!RE2::FullMatch(words, typable))
      return fail(codes::invalid, "Android's `input` types only ASCII text, so nothing was typed.");
    re2::StringPiece rest(words);
    for (std::string part; RE2::Consume(&rest, piece, &part);) {
      if (part == "\n" || part == "\t") {
        all.push_back({"input", "keyevent", part == "\n" ? "KEYCODE_ENTER" : "KEYCODE_TAB"});
      } else {
        all.push_back({"input", "text", text::replace_all(part, " ", "%s")});
      }
    }
    return all;
  }

  Task<Text<>> run(Call& call) const {
    const Device device = CO_TRY(co_await Device::take(call, serial));
    auto all = CO_TRY(commands(device.screen()));
    device.screen().points.clear();
    for (auto& command : all) CO_TRY(co_await device.run_there(std::move(command)));
    co_return Text<>{"Done."};
  }
};

}  // namespace

std::vector<Tool> screen_tools() {
  return {declare<Screenshot>(), declare<Tree>(), declare<Input>()};
}

}  // namespace deskhand::tools::adb
