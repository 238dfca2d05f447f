#include "base/crypto.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/computer/driver.hpp"
#include "tools/control/settings.hpp"
#include "tools/families.hpp"

namespace deskhand::tools {
namespace computer {
namespace {

/// One call's hold on the desktop, so that two calls' keys never mix.
struct Desktop {
  Turns::Turn turn;
  std::unique_ptr<Driver> driver;

  static Task<Desktop> take(Call& call) {
    auto turn = CO_TRY(co_await call.take_turn("the desktop"));
    call.refresh();  // its time may have ended meanwhile
    co_return Desktop{std::move(turn), CO_TRY(Driver::open(call))};
  }
};

/// Between a screenshot's pixels and the desktop's own points.
struct Scale {
  image::Size real;
  image::Size shown;

  static Task<Scale> of(const Call& call, Driver& driver) {
    const image::Size real = CO_TRY(co_await driver.size());
    co_return Scale{real, real.within(static_cast<int>(call.settings().computer.max_side))};
  }

  static Point convert(Point point, image::Size from, image::Size to) {
    return {((2 * point.x) + 1) * to.width / (2L * from.width),
            ((2 * point.y) + 1) * to.height / (2L * from.height)};
  }

  Result<std::optional<Point>> to_real(std::optional<int64_t> x, std::optional<int64_t> y) const {
    if (!x && !y) return std::nullopt;
    if (!x || !y || *x >= shown.width || *y >= shown.height)
      return fail(codes::invalid, "A point needs both coordinates, within the screenshot's {} by {}.",
                  shown.width, shown.height);
    return convert({*x, *y}, shown, real);
  }
};

struct Info {
  static constexpr ToolInfo info{"computer_info", Risk::read, Profile::full,
                                 "The desktop's size, the pointer's place, and the apps that can be opened."};

  void describe(json::Fields&) {}

  static Task<Output> run(Call& call) {
    const Desktop desktop = CO_TRY(co_await Desktop::take(call));
    const Scale scale = CO_TRY(co_await Scale::of(call, *desktop.driver));
    json::Raw pointer{"null"};
    if (const auto real = CO_TRY(co_await desktop.driver->pointer())) {
      const Point shown = Scale::convert(*real, scale.real, scale.shown);
      pointer = {json::object_of("x", shown.x, "y", shown.y)};
    }
    co_return Output{.data = json::object_of("width", int64_t{scale.shown.width}, "height",
                                             int64_t{scale.shown.height}, "pointer", pointer, "apps",
                                             CO_TRY(co_await desktop.driver->apps()), "allowedUntil",
                                             iso_time(call.settings().computer.until_ms))};
  }
};

enum class Format : bool { png, jpg };
DESKHAND_ENUM_NAMES(Format, "png", "jpg");

struct Screenshot {
  static constexpr ToolInfo info{
      "computer_screenshot", Risk::draft, Profile::full,
      "See the owner's desktop. The picture's pixels are the other tools' coordinates."};
  Format format = Format::png;

  void describe(json::Fields& fields) { fields.optional("format", format); }

  Task<Output> run(Call& call) const {
    const Desktop desktop = CO_TRY(co_await Desktop::take(call));
    const image::Size size = CO_TRY(co_await Scale::of(call, *desktop.driver)).shown;
    const image::Raster picture = CO_TRY(co_await desktop.driver->capture()).resized(size);
    co_return Output{fmt::format("The desktop, {} by {}.", size.width, size.height),
                     json::object_of("width", int64_t{size.width}, "height", int64_t{size.height}),
                     format == Format::png ? mcp::Image{"image/png", crypto::base64(picture.png())}
                                           : mcp::Image{"image/jpeg", crypto::base64(picture.jpeg())}};
  }
};

enum class Motion : uint8_t { click, move, drag, scroll };
DESKHAND_ENUM_NAMES(Motion, "click", "move", "drag", "scroll");

enum class Direction : uint8_t { down, up, right, left };
DESKHAND_ENUM_NAMES(Direction, "down", "up", "right", "left");

struct Click {
  static constexpr ToolInfo info{"computer_click", Risk::execute, Profile::full,
                                 "Use the owner's mouse: click, move, drag to x2 and y2, or scroll."};
  Motion motion = Motion::click;
  std::optional<int64_t> x, y, to_x, to_y;
  Button button = Button::left;
  int64_t count = 1;
  Direction direction = Direction::down;

  void describe(json::Fields& fields) {
    fields.optional("action", motion);
    for (const auto& [name, value] : {std::pair{"x", &x}, {"y", &y}, {"x2", &to_x}, {"y2", &to_y}})
      fields.optional(name, *value).within(0, 99'999);
    fields.optional("button", button);
    fields.optional("count", count, "Clicks, or notches to scroll.").within(1, 30);
    fields.optional("direction", direction);
  }

  Task<Text<>> run(Call& call) const {
    if (!x && motion != Motion::scroll)
      co_return fail(codes::invalid, R"({} needs "x" and "y".)", name_of(motion));
    if (to_x.has_value() != (motion == Motion::drag))
      co_return fail(codes::invalid, R"("x2" and "y2" go with the action drag, which needs them.)");
    if (motion == Motion::click && count > 3) co_return fail(codes::invalid, "A click counts at most 3.");
    const Desktop desktop = CO_TRY(co_await Desktop::take(call));
    const Scale scale = CO_TRY(co_await Scale::of(call, *desktop.driver));
    Gesture gesture{CO_TRY(scale.to_real(x, y)), button, motion == Motion::click ? count : 0,
                    CO_TRY(scale.to_real(to_x, to_y))};
    if (motion == Motion::scroll)
      (direction <= Direction::up ? gesture.scroll.y : gesture.scroll.x) =
          direction == Direction::up || direction == Direction::left ? -count : count;
    CO_TRY(co_await desktop.driver->perform(gesture));
    co_return Text<>{"Done."};
  }
};

struct Type {
  static constexpr ToolInfo info{
      "computer_type", Risk::execute, Profile::full,
      "Type text on the owner's desktop, or paste it through the clipboard, which is quicker."};
  std::string text;
  bool pastes = false;

  void describe(json::Fields& fields) {
    fields.required("text", text).within(1, 300'000);
    fields.optional("paste", pastes);
  }

  Task<Text<>> run(Call& call) const {
    if (!pastes && text.size() > (text::is_ascii(text) ? 5000 : 600))
      co_return fail(codes::invalid, "That would take too long to type. Pass paste true.");
    const Desktop desktop = CO_TRY(co_await Desktop::take(call));
    CO_TRY(pastes ? co_await desktop.driver->paste(text)
                  : co_await desktop.driver->type(text::replace_all(text, "\r\n", "\n")));
    co_return Text<>{"Done."};
  }
};

struct Press {
  static constexpr ToolInfo info{"computer_key", Risk::execute, Profile::full,
                                 "Press a key on the owner's desktop, such as enter, f5 or s."};
  std::string key;
  std::vector<Modifier> modifiers;
  int64_t times = 1;

  void describe(json::Fields& fields) {
    fields.required("key", key).within(1, 30);
    fields.optional("modifiers", modifiers).within(0, 4);
    fields.optional("repeat", times).within(1, 50);
  }

  Task<Text<>> run(Call& call) const {
    const Desktop desktop = CO_TRY(co_await Desktop::take(call));
    // Ctrl+S is written with a capital, and means no shift.
    const Key named =
        CO_TRY(Key::named(key.size() == 1 && !modifiers.empty() ? text::ascii_lower(key) : key));
    CO_TRY(co_await desktop.driver->press(named, modifiers, times));
    co_return Text<>{"Done."};
  }
};

struct OpenApp {
  static constexpr ToolInfo info{"computer_open_app", Risk::execute, Profile::full,
                                 "Open an app on the owner's desktop."};
  std::string name;

  void describe(json::Fields& fields) { fields.required("name", name).within(1, 200); }

  Task<Text<>> run(Call& call) const {
    const Desktop desktop = CO_TRY(co_await Desktop::take(call));
    CO_TRY(co_await desktop.driver->open_app(name));
    co_return Text<>{"It is opening."};
  }
};

struct Allow {
  static constexpr ToolInfo info{"desktop.allow", Risk::change, Profile::minimal,
                                 "Turns desktop control on for some minutes; 0 turns it off."};
  int64_t minutes = 0;

  void describe(json::Fields& fields) { fields.required("minutes", minutes).within(0, int64_t{24} * 60); }

  Task<json::Nothing> run(Call& call) const {
    return set_settings(
        call, {{"tools.features.computer", json::to_text(minutes > 0)},
               {"computer.untilMs", json::to_text(minutes > 0 ? epoch_ms() + (minutes * 60'000) : 0)}});
  }
};

}  // namespace
}  // namespace computer

Family computer_family() {
  using namespace computer;
  return {"computer",
          1,
          {declare<Info>(), declare<Screenshot>(), declare<Click>(), declare<Type>(), declare<Press>(),
           declare<OpenApp>()},
          {declare<Allow>()},
          Reach::anywhere,
          true};
}

}  // namespace deskhand::tools
