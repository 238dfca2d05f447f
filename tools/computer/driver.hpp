#pragma once

#include "actors/road/call.hpp"
#include "base/image/raster.hpp"

namespace deskhand::tools::computer {

struct Point {
  int64_t x = 0;
  int64_t y = 0;
};

enum class Button : uint8_t { left, right, middle };
DESKHAND_ENUM_NAMES(Button, "left", "right", "middle");

enum class Modifier : uint8_t { ctrl, shift, alt, cmd };
DESKHAND_ENUM_NAMES(Modifier, "ctrl", "shift", "alt", "cmd");

/// One key, as each system names it.
struct Key {
  std::string keysym;
  /// cliclick's command for it.
  std::string on_macos;

  static Result<Key> named(const std::string& name);
};

/// What the pointer does, in order: it goes to `from`, clicks, drags to `to`, and scrolls.
struct Gesture {
  std::optional<Point> from;
  Button button = Button::left;
  int64_t clicks = 0;
  std::optional<Point> to;
  /// In notches; down and right are positive.
  Point scroll;
};

/// One kind of desktop. Points are the desktop's own, which need not be a screenshot's pixels.
class Driver {
 public:
  /// Fails unless the owner has turned desktop control on, and its time has not run out.
  static Result<std::unique_ptr<Driver>> open(Call& call);

  explicit Driver(Call& call) : call_(call) {}
  virtual ~Driver() = default;

  virtual Task<image::Raster> capture() = 0;
  virtual Task<image::Size> size() = 0;
  /// Nothing where the desktop does not tell.
  virtual Task<std::optional<Point>> pointer() = 0;
  virtual Task<> perform(Gesture gesture) = 0;
  virtual Task<> type(std::string text) = 0;
  virtual Task<> press(Key key, std::vector<Modifier> modifiers, int64_t times) = 0;
  virtual Task<> paste(std::string text) = 0;
  virtual Task<std::vector<std::string>> apps();
  virtual Task<> open_app(std::string name);

 protected:
  /// The first word is a program's name. It runs outside the sandbox, so only if callers cannot change it.
  Task<std::string> run(std::vector<std::string> words, std::string input = {});
  /// The same for one that leaves a child to keep the clipboard.
  Task<> run_lingering(std::vector<std::string> words, std::string input);
  Result<os::Program> program_for(std::vector<std::string> words) const;

  Call& call_;
};

std::unique_ptr<Driver> x11_driver(Call& call);
std::unique_ptr<Driver> wayland_driver(Call& call);
std::unique_ptr<Driver> macos_driver(Call& call);

}  // namespace deskhand::tools::computer
