#include <re2/re2.h>

#include "base/os/virtual_pointer.hpp"
#include "tools/computer/driver.hpp"

namespace deskhand::tools::computer {
namespace {

/// For compositors built on wlroots.
class Wayland : public Driver {
 public:
  using Driver::Driver;

  Task<image::Raster> capture() override {
    co_return image::Raster::decode(CO_TRY(co_await run({"grim", "-s", "1", "-t", "ppm", "-"})));
  }

  Task<image::Size> size() override {
    if (!size_) size_ = CO_TRY(co_await capture()).size;
    co_return *size_;
  }

  Task<std::optional<Point>> pointer() override { co_return std::nullopt; }

  Task<> perform(Gesture gesture) override {
    const image::Size whole = CO_TRY(co_await size());
    auto mouse = CO_TRY(os::VirtualPointer::connect(
        os::absolute(os::variable("WAYLAND_DISPLAY"), os::variable("XDG_RUNTIME_DIR"), "/")));
    const auto move = [&](Point to) { return mouse.move(to.x, to.y, whole.width, whole.height); };
    const uint32_t button = std::to_underlying(gesture.button);
    if (gesture.from) CO_TRY(move(*gesture.from));
    for (int64_t step = 0; step < 2 * gesture.clicks; ++step) CO_TRY(mouse.set_button(button, step % 2 == 0));
    if (gesture.from && gesture.to) {
      CO_TRY(mouse.set_button(button, true));
      for (const Point to :
           {Point{(gesture.from->x + gesture.to->x) / 2, (gesture.from->y + gesture.to->y) / 2},
            *gesture.to}) {
        CO_TRY(move(to));
        std::this_thread::sleep_for(Millis(50));  // toolkits start a drag only after some time
      }
      CO_TRY(mouse.set_button(button, false));
    }
    // One at a time, as some apps take any turn of the wheel for one notch.
    const int64_t notches = gesture.scroll.x + gesture.scroll.y;
    for (int64_t step = 0; step < std::abs(notches); ++step)
      CO_TRY(mouse.scroll(gesture.scroll.x != 0, notches < 0 ? -1 : 1));
    co_return {};
  }

  Task<> type(std::string text) override {
    // Enter and Tab go by name, as they must also act as shortcuts.
    static const RE2 piece(R"(([^\n\t]*)([\n\t]*))");
    re2::StringPiece rest(text);
    for (std::string letters, keys; !rest.empty() && RE2::Consume(&rest, piece, &letters, &keys);) {
      std::vector<std::string> words = {"wtype", "-"};
      for (const char key : keys) words.insert(words.end(), {"-k", key == '\n' ? "Return" : "Tab"});
      CO_TRY(co_await wtype(std::move(words), letters));
    }
    co_return {};
  }

  Task<> press(Key key, std::vector<Modifier> modifiers, int64_t times) override {
    std::vector<std::string> words = {"wtype"};
    const auto set_modifiers = [&](const char* flag) {
      for (const Modifier modifier : modifiers)
        words.insert(words.end(),
                     {flag, std::string(modifier == Modifier::cmd ? "logo" : name_of(modifier))});
    };
    // wtype's keys have no second level for shift to choose, and it reads a letter's name in any case.
    const bool shifts = std::ranges::count(modifiers, Modifier::shift) > 0;
    if (shifts && key.keysym == "Tab") key.keysym = "ISO_Left_Tab";
    if (key.keysym.size() == 1)
      key.keysym = fmt::format("0x{:x}", shifts ? std::toupper(key.keysym[0]) : int{key.keysym[0]});
    set_modifiers("-M");
    for (; times > 0; --times) words.insert(words.end(), {"-k", key.keysym});
    set_modifiers("-m");
    co_return co_await wtype(std::move(words));
  }

  Task<> paste(std::string text) override {
    CO_TRY(co_await run_lingering({"wl-copy", "--type", "text/plain;charset=utf-8"}, std::move(text)));
    co_return co_await press({"v"}, {Modifier::ctrl}, 1);
  }

 private:
  /// wtype makes a keymap of the keys that it is given, and GTK 3 finds no shortcut on a keymap's last key.
  Task<> wtype(std::vector<std::string> words, std::string input = {}) {
    words.insert(words.end(), {"-p", "VoidSymbol"});
    CO_TRY(co_await run(std::move(words), std::move(input)));
    co_return {};
  }

  std::optional<image::Size> size_;
};

}  // namespace

std::unique_ptr<Driver> wayland_driver(Call& call) {
  return std::make_unique<Wayland>(call);
}

}  // namespace deskhand::tools::computer
