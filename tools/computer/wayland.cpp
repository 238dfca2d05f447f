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
    if (gesture.scroll.y != 0) CO_TRY(mouse.scroll(false, static_cast<int32_t>(gesture.scroll.y)));
    if (gesture.scroll.x != 0) CO_TRY(mouse.scroll(true, static_cast<int32_t>(gesture.scroll.x)));
    co_return {};
  }

  Task<> type(std::string text) override {
    CO_TRY(co_await run({"wtype", "-"}, std::move(text)));
    co_return {};
  }

  Task<> press(Key key, std::vector<Modifier> modifiers, int64_t times) override {
    std::vector<std::string> words = {"wtype"};
    const auto set_modifiers = [&](const char* flag) {
      for (const Modifier modifier : modifiers)
        words.insert(words.end(),
                     {flag, std::string(modifier == Modifier::cmd ? "logo" : name_of(modifier))});
    };
    set_modifiers("-M");
    for (; times > 0; --times) words.insert(words.end(), {"-k", key.keysym});
    set_modifiers("-m");
    CO_TRY(co_await run(std::move(words)));
    co_return {};
  }

  Task<> paste(std::string text) override {
    CO_TRY(co_await run_lingering({"wl-copy", "--type", "text/plain;charset=utf-8"}, std::move(text)));
    co_return co_await press({"v"}, {Modifier::ctrl}, 1);
  }

 private:
  std::optional<image::Size> size_;
};

}  // namespace

std::unique_ptr<Driver> wayland_driver(Call& call) {
  return std::make_unique<Wayland>(call);
}

}  // namespace deskhand::tools::computer
