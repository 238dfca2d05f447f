#include "tools/browser/capture.hpp"

#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "tools/browser/report.hpp"
#include "tools/files/saving.hpp"

namespace deskhand::tools::browser {
namespace {

struct Framing {
  std::string target;
  bool is_full = false;

  void describe(json::Fields& fields) {
    fields.optional("target", target, "Only this element.").within(0, 2000);
    fields.optional("fullPage", is_full);
  }

  /// As base64.
  Task<std::string> capture(Page& page, std::string format) const {
    constexpr int64_t longest_side = 8000;
    std::string params = json::object_of("format", format, "optimizeForSpeed", true);
    if (is_full || !target.empty()) {
      const auto number = [](const json::Document& box, const char* name) {
        return value_of(box)[name].integer().value_or(0);
      };
      const auto element =
          is_full ? Located() : CO_TRY(co_await page.locate(target, Need::visible, page.call().after(5000)));
      const json::Document whole = CO_TRY(co_await page.run(CO_TRY(co_await page.top_world()), "page"));
      const json::Document box = is_full ? whole : CO_TRY(co_await page.run(element.world, "bounds"));
      if (number(box, "height") > longest_side)
        page.call().notes.push_back(fmt::format("Only its top {} pixels are shown", longest_side));
      const auto start = [&](const char* name, int64_t frame) {
        return is_full ? 0 : number(whole, name) + frame + number(box, name);
      };
      const auto side = [&](const char* name) {
        return std::clamp<int64_t>(number(box, name), 1, longest_side);
      };
      params = json::object_of(
          "format", format, "captureBeyondViewport", true, "clip",
          json::Raw{json::object_of("x", start("x", element.world.left), "y", start("y", element.world.top),
                                    "width", side("width"), "height", side("height"), "scale", int64_t{1})});
    }
    co_return std::string(
        result_of(CO_TRY(co_await page.send("Page.captureScreenshot", params)))["data"].text());
  }
};

struct Screenshot : Framing {
  static constexpr ToolInfo info{"browser_screenshot", Risk::read, Profile::full,
                                 "See the page as a picture."};

  Task<Report> run(Call& call) const {
    constexpr size_t most_png_bytes = 2 << 20;
    Page page = CO_TRY(co_await Page::current(call));
    mcp::Image image{"image/png", CO_TRY(co_await capture(page, "png"))};
    if (image.base64.size() > most_png_bytes) image = {"image/jpeg", CO_TRY(co_await capture(page, "jpeg"))};
    Report report = headed(page, "");
    report.image = std::move(image);
    co_return report;
  }
};

enum class Thing : uint8_t { download, pdf, screenshot };
DESKHAND_ENUM_NAMES(Thing, "download", "pdf", "screenshot");

struct Save : Framing {
  static constexpr ToolInfo info{"browser_save", Risk::execute, Profile::full,
                                 "Save a download, or the page as a PDF or a PNG, to a file."};
  Thing thing = Thing::download;
  WritablePath path;
  std::string name;
  bool overwrite = false;

  void describe(json::Fields& fields) {
    fields.required("what", thing);
    fields.required("path", path);
    fields.optional("name", name, "Of the download; the newest unless set.");
    fields.optional("overwrite", overwrite);
    Framing::describe(fields);
  }

  Task<Saved> save_download(Page& page) const {
    CO_TRY(co_await page.await_downloads());
    const auto& all = page.visit().downloads;
    const auto download = std::find_if(
        all.rbegin(), all.rend(), [&](const Download& each) { return name.empty() || each.name == name; });
    if (download == all.rend())
      co_return fail(codes::not_found, "There is no such download. Click its link first.");
    if (download->state == "inProgress")
      co_return fail(codes::not_ready, "It is still downloading. Repeat this call.");
    if (download->state != "completed") co_return fail(codes::io, "The download failed, or is over 2 GB.");
    os::OpenFile file = CO_TRY(os::open_file(os::join(page.visit().folder, download->id)));
    CO_TRY(os::copy_file(file, path.real, overwrite));
    co_return Saved{path.real, static_cast<int64_t>(file.info.size)};
  }

  Task<Saved> run(Call& call) const {
    CO_TRY(check_may_replace(path.real, overwrite));
    Page page = CO_TRY(co_await Page::current(call));
    if (thing == Thing::download) co_return co_await save_download(page);
    const std::string encoded = thing == Thing::screenshot
                                    ? CO_TRY(co_await capture(page, "png"))
                                    : std::string(result_of(CO_TRY(co_await page.send(
                                          "Page.printToPDF", R"({"printBackground":true})")))["data"]
                                                      .text());
    const std::string bytes = crypto::from_base64(encoded).value_or("");
    CO_TRY(save_bytes(call, path.real, bytes, overwrite));
    co_return Saved{path.real, std::ssize(bytes)};
  }
};

}  // namespace

std::vector<Tool> capture_tools() {
  return {declare<Screenshot>(), declare<Save>()};
}

}  // namespace deskhand::tools::browser
