#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/computer/driver.hpp"

namespace deskhand::tools::computer {
namespace {

class X11 : public Driver {
 public:
  using Driver::Driver;

  Task<image::Raster> capture() override {
    co_return image::Raster::decode(CO_TRY(co_await run({"xwd", "-root", "-silent"})));
  }

  /// Of the root window, which spans all monitors.
  Task<image::Size> size() override {
    static const RE2 geometry(R"(Geometry: (\d+)x(\d+))");
    image::Size size;
    if (RE2::PartialMatch(
            CO_TRY(co_await run({"xdotool", "search", "--maxdepth", "0", "--name", "", "getwindowgeometry"})),
            geometry, &size.width, &size.height))
      co_return size;
    co_return fail(codes::desktop, "xdotool did not give the screen's size.");
  }

  Task<std::optional<Point>> pointer() override {
    static const RE2 place(R"(x:(\d+) y:(\d+))");
    Point point;
    co_return RE2::PartialMatch(CO_TRY(co_await run({"xdotool", "getmouselocation"})), place, &point.x,
                                &point.y)
        ? std::optional(point)
        : std::nullopt;
  }

  Task<> perform(Gesture gesture) override {
    std::vector<std::string> words = {"xdotool"};
    const auto move = [&](Point to) {
      words.insert(words.end(), {"mousemove", std::to_string(to.x), std::to_string(to.y)});
    };
    const auto click = [&](const char* button, int64_t times) {
      if (times > 0)
        words.insert(words.end(), {"click", "--repeat", std::to_string(times), "--delay", "10", button});
    };
    const char* button = std::array{"1", "3", "2"}.at(std::to_underlying(gesture.button));
    if (gesture.from) move(*gesture.from);
    click(button, gesture.clicks);
    if (gesture.from && gesture.to) {
      // Toolkits start a drag only after some motion, and some time.
      words.insert(words.end(), {"mousedown", button, "sleep", "0.05"});
      move({(gesture.from->x + gesture.to->x) / 2, (gesture.from->y + gesture.to->y) / 2});
      words.insert(words.end(), {"sleep", "0.05"});
      move(*gesture.to);
      words.insert(words.end(), {"sleep", "0.05", "mouseup", button});
    }
    click(gesture.scroll.y < 0 ? "4" : "5", std::abs(gesture.scroll.y));
    click(gesture.scroll.x < 0 ? "6" : "7", std::abs(gesture.scroll.x));
    CO_TRY(co_await run(std::move(words)));
    co_return {};
  }

  Task<> type(std::string text) override {
    // xdotool borrows a key for a character that the keyboard lacks, and the app must look before it is given
    // back. On a borrowed key a capital comes out small, unless shift is held.
    static const RE2 piece(R"(([[:ascii:]]+)|([^[:ascii:]\P{Lu}]+)|([^[:ascii:]\p{Lu}]+))");
    text = text::replace_all(text, "\n", "\r");
    re2::StringPiece rest(text);
    for (std::string plain, capitals, others; RE2::Consume(&rest, piece, &plain, &capitals, &others);) {
      std::vector<std::string> words = {"xdotool", "type", "--delay", plain.empty() ? "80" : "2"};
      if (capitals.empty()) {
        words.insert(words.end(), {"--file", "-"});
      } else {
        words.insert(words.begin() + 1, {"keydown", "shift"});
        words.insert(words.end(), {"--args", "1", capitals, "keyup", "shift"});
      }
      CO_TRY(co_await run(std::move(words), plain + others));
    }
    co_return {};
  }

  Task<> press(Key key, std::vector<Modifier> modifiers, int64_t times) override {
    std::string chord;
    for (const Modifier modifier : modifiers)
      chord.append(modifier == Modifier::cmd ? "super" : name_of(modifier)).append("+");
    std::vector<std::string> words = {"xdotool", "key", "--delay", "2"};
    words.insert(words.end(), times, chord + key.keysym);
    CO_TRY(co_await run(std::move(words)));
    co_return {};
  }

  Task<> paste(std::string text) override {
    CO_TRY(co_await run_lingering({"xclip", "-selection", "clipboard"}, std::move(text)));
    co_return co_await press({"v"}, {Modifier::ctrl}, 1);
  }
};

}  // namespace

std::unique_ptr<Driver> x11_driver(Call& call) {
  return std::make_unique<X11>(call);
}

}  // namespace deskhand::tools::computer
