#include "base/text/utf8.hpp"
#include "tools/browser/address.hpp"
#include "tools/browser/capture.hpp"
#include "tools/browser/input.hpp"
#include "tools/browser/report.hpp"
#include "tools/families.hpp"

namespace deskhand::tools {
namespace browser {
namespace {

constexpr Millis time_to_react{5000};
constexpr size_t source_bytes = 50'000;

struct Aim {
  std::string target;
  int64_t timeout_ms = 5000;

  void describe(json::Fields& fields) {
    fields.optional("target", target, "A reference such as e7, or a CSS selector. It is waited for.")
        .within(0, 2000);
    fields.optional("timeoutMs", timeout_ms).within(0, 30'000);
  }

  /// Early enough for the page to say what is in the way.
  Instant until(const Call& call) const {
    return std::min(call.after(timeout_ms), call.deadline - Millis(500));
  }
};

struct Open {
  static constexpr ToolInfo info{"browser_open", Risk::execute, Profile::full,
                                 "Open a page in this conversation's own Chromium, and get its outline: the "
                                 "text, with each control as [e7 role \"name\"]."};
  std::string url;
  bool in_new_tab = false;
  std::optional<bool> is_lasting;
  std::optional<int64_t> width;
  int64_t height = 800;

  void describe(json::Fields& fields) {
    fields.required("url", url, "Or a file's path, or back, forward or reload.").within(1, 1 << 20);
    fields.optional("newTab", in_new_tab);
    fields.optional("useLoginProfile", is_lasting, "Switch to or from the profile that keeps logins.");
    fields.optional("width", width, "Of the window.").within(200, 4000);
    fields.optional("height", height).within(200, 4000);
  }

  Task<> step_through_history(Page& page) const {
    const json::Document history = CO_TRY(co_await page.send("Page.getNavigationHistory"));
    const auto entries = result_of(history)["entries"].items();
    const int64_t place = result_of(history)["currentIndex"].integer().value_or(0) + (url == "back" ? -1 : 1);
    if (url != "reload" && (place < 0 || place >= std::ssize(entries)))
      co_return fail(codes::not_found, "There is no page to go {} to.", url);
    const auto sent = url == "reload"
                          ? co_await page.send("Page.reload")
                          : co_await page.send("Page.navigateToHistoryEntry",
                                               json::object_of("entryId", entries[place]["id"].integer()));
    if (!sent && sent.error().code != codes::dialog) co_return std::unexpected(sent.error());
    co_return co_await page.settle(2 * time_to_react);
  }

  Task<Report> run(Call& call) const {
    const bool is_step = url == "back" || url == "forward" || url == "reload";
    const std::string address = is_step ? "" : CO_TRY(checked_url(call, url));
    Page page = CO_TRY(is_step ? co_await Page::current(call)
                               : co_await Page::open(call, is_lasting, address, in_new_tab));
    if (!page.tab().dialog.empty())
      CO_TRY(co_await page.send("Page.handleJavaScriptDialog", json::object_of("accept", false)));
    if (width)
      page.post("Emulation.setDeviceMetricsOverride",
                json::object_of("width", *width, "height", height, "deviceScaleFactor", int64_t{1}, "mobile",
                                false));
    CO_TRY(is_step ? co_await step_through_history(page) : co_await navigate(page, address));
    co_return co_await report_outline(page);
  }
};

enum class Format : uint8_t { outline, text, html, console, network };
DESKHAND_ENUM_NAMES(Format, "outline", "text", "html", "console", "network");

struct Snapshot {
  static constexpr ToolInfo info{
      "browser_snapshot", Risk::read, Profile::full,
      "Read the page, one element of it, or its logs. It can wait for text, and switch tabs."};
  Format format = Format::outline;
  Aim aim;
  Paging paging;
  std::string awaited;
  bool is_gone = false;
  int64_t tab = 0;

  void describe(json::Fields& fields) {
    fields.optional("format", format);
    aim.describe(fields);
    paging.describe(fields);
    fields.optional("waitFor", awaited, "Text to wait for.").within(0, 2000);
    fields.optional("gone", is_gone, "Wait until that text is gone.");
    fields.optional("tab", tab).within(0, INT32_MAX);
  }

  Task<Report> run(Call& call) const {
    Page page = CO_TRY(co_await Page::current(call, tab));
    if (tab != 0) page.post("Page.bringToFront", "{}");
    if (!awaited.empty()) CO_TRY(co_await await_text(page, awaited, is_gone, aim.until(call)));
    if (format >= Format::console) {
      std::string log = CO_TRY(
          co_await call.wait(ReadBrowserLog{call.request->caller.conversation(), format == Format::network}));
      co_return headed(
          page, log.empty() ? "[The log is empty.]" : paging.apply(call, std::move(log), source_bytes));
    }
    std::optional<Located> element;
    if (!aim.target.empty())
      element = CO_TRY(co_await page.locate(
          aim.target, format == Format::html ? Need::present : Need::visible, aim.until(call)));
    if (format == Format::outline) co_return co_await report_outline(page, paging, element);
    const World world = element ? element->world : CO_TRY(co_await page.top_world());
    const json::Document source = CO_TRY(co_await page.run(
        world, "source", json::object_of("whole", !element, "asHtml", format == Format::html)));
    co_return headed(page, paging.apply(call, std::string(value_of(source).text()), source_bytes));
  }
};

enum class Action : uint8_t {
  click,
  double_click,
  right_click,
  hover,
  type,
  select,
  upload,
  press,
  scroll,
  accept,
  dismiss
};
DESKHAND_ENUM_NAMES(Action, "click", "doubleClick", "rightClick", "hover", "type", "select", "upload",
                    "press", "scroll", "accept", "dismiss");

struct Act {
  static constexpr ToolInfo info{
      "browser_act", Risk::execute, Profile::full,
      "Act on the page, and get the lines that changed. accept and dismiss answer a dialog."};
  Action action = Action::click;
  Aim aim;
  std::optional<std::string> text;
  std::vector<std::string> values;
  bool submits = false;
  std::optional<ReadablePath> path;
  std::optional<int64_t> x;
  std::optional<int64_t> y;

  void describe(json::Fields& fields) {
    fields.required("action", action);
    aim.describe(fields);
    fields
        .optional("text", text,
                  "What to type in place of a field's text, the option to select, a key such as Control+a, "
                  "or a prompt's answer.")
        .within(0, 1 << 20);
    fields.optional("values", values, "Several options.").within(0, 1000);
    fields.optional("submit", submits, "Press Enter after typing.");
    fields.optional("path", path, "To upload.");
    fields.optional("x", x, "Pixels to scroll by, or to click at without a target.")
        .within(-1'000'000, 1'000'000);
    fields.optional("y", y).within(-1'000'000, 1'000'000);
  }

  Result<> check() const {
    const auto lacks = [&](const char* name) {
      return fail(codes::invalid, "{} needs \"{}\".", name_of(action), name);
    };
    if (action <= Action::upload && aim.target.empty() && (action > Action::hover || !x || !y))
      return lacks("target");
    if (!text &&
        (action == Action::type || action == Action::press || (action == Action::select && values.empty())))
      return lacks("text");
    if (action == Action::upload && !path) return lacks("path");
    return {};
  }

  Task<> scroll(const Page& page, const Located& at) const {
    const bool is_whole = aim.target.empty();
    const World world = is_whole ? CO_TRY(co_await page.top_world()) : at.world;
    CO_TRY(!is_whole && !x && !y ? co_await page.run(world, "reveal")
                                 : co_await page.run(world, "scroll",
                                                     json::object_of("whole", is_whole, "x", x.value_or(0),
                                                                     "y", y.value_or(x ? 0 : 600))));
    co_return {};
  }

  Task<> perform(const Page& page, const Located& at) const {
    using enum Action;
    const std::string words = text.value_or("");
    if (action < hover)
      co_return co_await browser::click(page, at, action == right_click ? "right" : "left",
                                        action == double_click ? 2 : 1);
    if (action == hover) co_return co_await browser::hover(page, at);
    if (action == upload) co_return co_await browser::upload(page, at, path.value_or(ReadablePath()).real);
    if (action == Action::scroll) co_return co_await this->scroll(page, at);
    if (action == type) CO_TRY(co_await type_into(page, at, words));
    if (action == select)
      CO_TRY(co_await page.run(at.world, "choose",
                               json::object_of("values", text ? std::vector{words} : values)));
    if (action == press && !aim.target.empty()) CO_TRY(co_await page.run(at.world, "focus"));
    if (action == press || (action == type && submits))
      CO_TRY(co_await browser::press(page, action == press ? words : "Enter"));
    if (action >= accept)
      CO_TRY(co_await page.send("Page.handleJavaScriptDialog",
                                text ? json::object_of("accept", action == accept, "promptText", words)
                                     : json::object_of("accept", action == accept)));
    co_return {};
  }

  Task<Report> run(Call& call) const {
    CO_TRY(check());
    Page page = CO_TRY(co_await Page::current(call));
    if (action >= Action::accept && page.tab().dialog.empty())
      co_return fail(codes::not_found, "No dialog is open.");
    if (action < Action::accept && !page.tab().dialog.empty())
      co_return fail(codes::dialog, "{}", page.tab().dialog);
    const Need need = action == Action::upload   ? Need::present
                      : action <= Action::select ? Need::usable
                                                 : Need::visible;
    const Located at = aim.target.empty() || action >= Action::accept
                           ? Located{{}, x.value_or(0), y.value_or(0)}
                           : CO_TRY(co_await page.locate(aim.target, need, aim.until(call)));
    // It has happened if it opened a dialog, or closed the tab.
    if (const auto done = co_await perform(page, at);
        !done && done.error().code != codes::dialog && done.error().code != codes::stale)
      co_return std::unexpected(done.error());
    CO_TRY(co_await page.settle(time_to_react));
    co_return co_await report_changes(page);
  }
};

struct Evaluate {
  static constexpr ToolInfo info{"browser_evaluate", Risk::destroy, Profile::full,
                                 "Run JavaScript in the page, and get its last value as JSON."};
  std::string script;

  void describe(json::Fields& fields) { fields.required("script", script).within(1, 100'000); }

  /// The approval is for this page: on another, the summary differs and it is asked again.
  std::string summary_for(const Page& page) const {
    return fmt::format("Run in the page {}{}\n{}", page.tab().url,
                       page.visit().kind.is_lasting ? ", with the lasting profile's logins" : "", script);
  }

  Task<Review> review(Call& call) const {
    co_return Review{summary_for(CO_TRY(co_await Page::current(call)))};
  }

  Task<Report> run(Call& call) const {
    const Page page = CO_TRY(co_await Page::current(call));
    if (!call.approved_summary.empty() && call.approved_summary != summary_for(page))
      co_return fail(
          codes::conflict,
          "The page has changed since the owner saw it. Nothing ran; repeat the call to ask again.");
    const int64_t time_ms =
        std::max<int64_t>(std::chrono::floor<Millis>(call.deadline - Clock::now()).count() - 200, 1);
    const Instant cut_off = Clock::now() + Millis(time_ms);
    // As in the console, a script may await, and declare a name again.
    auto ran = co_await page.send(
        "Runtime.evaluate", json::object_of("expression", script, "replMode", true, "timeout", time_ms));
    if (!ran && ran.error().code == codes::browser && Clock::now() >= cut_off)
      co_return fail(codes::deadline, "The script ran too long, and was stopped.");
    json::Document response = CO_TRY(std::move(ran));
    if (const std::string object(result_of(response)["result"]["objectId"].text());
        !object.empty() && !result_of(response)["exceptionDetails"].exists()) {
      response = CO_TRY(co_await page.send(
          "Runtime.callFunctionOn",
          json::object_of("objectId", object, "functionDeclaration", "function () { return this }",
                          "awaitPromise", true, "returnByValue", true)));
      page.post("Runtime.releaseObject", json::object_of("objectId", object));
    }
    if (const json::View thrown = result_of(response)["exceptionDetails"]; thrown.exists())
      co_return fail(
          codes::invalid, "The script threw: {}",
          thrown["exception"]["description"].string().value_or(thrown["exception"]["value"].text()));
    const json::View value = result_of(response)["result"];
    const std::string shown = value["value"].exists()
                                  ? value["value"].dump()
                                  : std::string(value["description"].string().value_or(value["type"].text()));
    co_return headed(page, text::abridge(call.redactor()->apply(shown), source_bytes));
  }
};

struct Close {
  static constexpr ToolInfo info{"browser_close", Risk::draft, Profile::full,
                                 "Close one tab, or all of this conversation's with their cookies."};
  std::optional<int64_t> tab;

  void describe(json::Fields& fields) { fields.optional("tab", tab).within(1, INT32_MAX); }

  Task<Text<>> run(Call& call) const {
    if (!tab) {
      CO_TRY(co_await call.wait(EndVisit{call.request->caller.conversation()}));
      co_return Text<>{"Closed."};
    }
    const Page page = CO_TRY(co_await Page::current(call));
    const auto found = std::ranges::find(page.visit().tabs, *tab, &BrowserTab::number);
    if (found == page.visit().tabs.end()) co_return fail(codes::not_found, "There is no tab {}.", *tab);
    CO_TRY(co_await page.send("Target.closeTarget", json::object_of("targetId", found->target), ""));
    co_return Text<>{"Closed."};
  }
};

}  // namespace
}  // namespace browser

Family browser_family() {
  using namespace browser;
  Family family{
      "browser",
      2,
      {declare<Open>(), declare<browser::Snapshot>(), declare<Act>(), declare<Evaluate>(), declare<Close>()}};
  std::ranges::copy(capture_tools(), std::back_inserter(family.tools));
  return family;
}

}  // namespace deskhand::tools
