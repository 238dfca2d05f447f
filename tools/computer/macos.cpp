#include <re2/re2.h>

#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "tools/computer/driver.hpp"

namespace deskhand::tools::computer {
namespace {

class MacOs : public Driver {
 public:
  using Driver::Driver;

  Task<image::Raster> capture() override {
    const std::string path =
        os::join(call_.context.home.state, fmt::format("screen-{}.png", crypto::random_hex(4)));
    const auto ran = co_await run({"screencapture", "-x", "-m", "-t", "png", path});
    const auto bytes = os::read_trusted(path);
    os::remove_file(path);
    CO_TRY(ran);
    if (!bytes)
      co_return fail(codes::desktop, "screencapture made no picture. The owner must allow Screen Recording.");
    co_return image::Raster::decode(*bytes);
  }

  /// Of the main display, in points.
  Task<image::Size> size() override {
    static const RE2 sides(R"((\d+),(\d+))");
    constexpr const char* script =
        "ObjC.import('AppKit'); const s = $.NSScreen.screens.js[0].frame.size; s.width + ',' + s.height";
    image::Size size;
    if (RE2::PartialMatch(CO_TRY(co_await run({"osascript", "-l", "JavaScript", "-e", script})), sides,
                          &size.width, &size.height))
      co_return size;
    co_return fail(codes::desktop, "osascript did not give the screen's size.");
  }

  Task<std::optional<Point>> pointer() override {
    static const RE2 place(R"((-?\d+),(-?\d+))");
    Point point;
    co_return RE2::PartialMatch(CO_TRY(co_await run({"cliclick", "p"})), place, &point.x, &point.y)
        ? std::optional(point)
        : std::nullopt;
  }

  Task<> perform(Gesture gesture) override {
    if (gesture.button == Button::middle ||
        (gesture.button == Button::right && (gesture.to || gesture.clicks > 1)) || gesture.scroll.x != 0)
      co_return fail(codes::invalid, "On macOS there is no middle button, right drag or sideways scrolling.");
    const auto at = [](std::string_view command, std::optional<Point> point) {
      return point ? fmt::format("{}:{},{}", command, point->x, point->y) : fmt::format("{}:.", command);
    };
    std::vector<std::string> words = {"cliclick", at("m", gesture.from)};
    if (gesture.clicks > 0)
      words.push_back(
          at(gesture.button == Button::right ? "rc" : std::array{"c", "dc", "tc"}.at(gesture.clicks - 1),
             gesture.from));
    if (gesture.to)
      words.insert(words.end(), {at("dd", gesture.from), at("dm", gesture.to), at("du", gesture.to)});
    // cliclick has no wheel.
    words.insert(words.end(), std::abs(gesture.scroll.y),
                 gesture.scroll.y < 0 ? "kp:page-up" : "kp:page-down");
    co_return co_await cliclick(std::move(words));
  }

  Task<> type(std::string text) override {
    std::vector<std::string> words = {"cliclick"};
    for (std::string_view rest = text; !rest.empty();) {
      const bool ends_line = rest.contains('\n');
      if (const std::string_view line = text::take_until(rest, '\n'); !line.empty())
        words.push_back(fmt::format("t:{}", line));
      if (ends_line) words.emplace_back("kp:return");
    }
    co_return co_await cliclick(std::move(words));
  }

  Task<> press(Key key, std::vector<Modifier> modifiers, int64_t times) override {
    std::vector<std::string_view> held(modifiers.size());
    std::ranges::transform(modifiers, held.begin(), name_of<Modifier>);
    std::vector<std::string> words = {"cliclick"};
    if (!held.empty()) words.push_back(fmt::format("kd:{}", fmt::join(held, ",")));
    words.insert(words.end(), times, key.on_macos);
    if (!held.empty()) words.push_back(fmt::format("ku:{}", fmt::join(held, ",")));
    co_return co_await cliclick(std::move(words));
  }

  Task<> paste(std::string text) override {
    CO_TRY(co_await run({"pbcopy"}, std::move(text)));
    co_return co_await press({"v", "t:v"}, {Modifier::cmd}, 1);
  }

  Task<std::vector<std::string>> apps() override {
    const std::string paths =
        CO_TRY(co_await run({"mdfind", "-onlyin", "/Applications", "-onlyin", "/System/Applications",
                             "kMDItemContentType == com.apple.application-bundle"}));
    std::vector<std::string> names;
    for (const std::string_view path : text::split(paths, '\n'))
      names.emplace_back(os::name_in(path.substr(0, path.rfind(".app"))));
    co_return names;
  }

  Task<> open_app(std::string name) override {
    // `open -a` also takes a path, to what a caller could have made.
    if (std::ranges::count(CO_TRY(co_await apps()), name) == 0)
      co_return fail(codes::not_found, "No app is called {}. computer_info lists them.", json::quote(name));
    CO_TRY(co_await run({"open", "-a", std::move(name)}));
    co_return {};
  }

 private:
  Task<> cliclick(std::vector<std::string> words) {
    CO_TRY(co_await run(std::move(words)));
    co_return {};
  }
};

}  // namespace

std::unique_ptr<Driver> macos_driver(Call& call) {
  return std::make_unique<MacOs>(call);
}

}  // namespace deskhand::tools::computer
