#include "tools/video/publish.hpp"

#include "tools/browser/address.hpp"
#include "tools/browser/input.hpp"
#include "tools/browser/report.hpp"
#include "tools/files/text_file.hpp"
#include "tools/video/project.hpp"

namespace deskhand::tools::video {
namespace {

using browser::Need;
using browser::Page;

/// An upload page's parts, as CSS selectors.
struct Form {
  std::string url;
  /// Clicked in order: to reach the file input, then the text fields, then to post.
  std::vector<std::string> to_file;
  std::vector<std::string> to_fields;
  std::vector<std::string> to_submit;
  std::string title;
  std::string description;

  static Form of(Platform platform) {
    if (platform == Platform::youtube) {
      return {"https://www.youtube.com/upload",
              {},
              {},
              {"#next-button", "#next-button", "#next-button", "#done-button"},
              "#title-textarea #textbox",
              "#description-textarea #textbox"};
    }
    if (platform == Platform::tiktok)
      return {"https://www.tiktok.com/tiktokstudio/upload",
              {},
              {},
              {"[data-e2e=post_video_button]"},
              "",
              "[contenteditable=true]"};
    const std::string next = "[role=dialog] [role=heading] ~ * [role=button]";
    return {
        "https://www.instagram.com/",          {R"(svg[aria-label="New post"])"}, {next, next}, {next}, "",
        "[role=dialog] [contenteditable=true]"};
  }

  void describe(json::Fields& fields) {
    fields.optional("open", to_file).within(0, 8);
    fields.optional("next", to_fields).within(0, 8);
    fields.optional("submit", to_submit).within(1, 8);
    fields.optional("title", title);
    fields.optional("description", description);
  }
};

struct Publish : ForProject {
  static constexpr ToolInfo info{"video_studio_publish", Risk::execute, Profile::coding,
                                 "Fill in a platform's upload page, in the browser profile that keeps "
                                 "logins. With submit it also posts, at risk 4."};
  Platform platform = Platform::youtube;
  bool submits = false;
  json::Object selectors;

  void describe(json::Fields& fields) {
    ForProject::describe(fields);
    fields.required("platform", platform);
    fields.optional("submit", submits);
    fields.optional(
        "selectors", selectors,
        "If the page has changed: title, description, and the lists of clicks open, next and submit.");
  }

  Result<Assessment> assess(const Call&) const {
    // A click of the caller's choosing could be the one that posts.
    const json::Document given = TRY(json::Document::parse(selectors.json));
    const bool may_post = submits || given.root()["open"].exists() || given.root()["next"].exists();
    return Assessment{may_post ? Risk::destroy : info.risk, std::string(info.name)};
  }

  struct Plan {
    Form form;
    std::string video;
    Upload words;
    std::string sha256;
    std::string summary;
  };

  Result<Plan> plan(Call& call) const {
    const Project loaded = TRY(project(call));
    Plan made{Form::of(platform), TRY(loaded.rendered(call)), Upload::of(loaded, platform)};
    TRY(json::Fields::of(made.form).read(TRY(json::Document::parse(selectors.json)).root(), "selectors"));
    const auto& moved = call.settings().video_studio.upload_urls;
    if (const auto url = moved.find(std::string(name_of(platform))); url != moved.end())
      made.form.url = url->second;
    made.sha256 = TRY(sha256_of(TRY(os::open_file(made.video))));
    made.summary = fmt::format("{} (SHA-256 {:.16}) at {}\n{}", made.video, made.sha256, made.form.url,
                               TRY(json::Document::parse(json::to_text(made.words))).root().pretty());
    return made;
  }

  std::string summary_of(const Plan& made) const {
    return fmt::format("{} {}{}", submits ? "Post" : "Upload", made.summary,
                       selectors.json == "{}" ? "" : "\nwith the selectors " + selectors.json);
  }

  Result<Review> review(Call& call) const { return Review{summary_of(TRY(plan(call)))}; }

  static Task<browser::Located> find(Page& page, std::string selector, Need need) {
    auto found = co_await page.locate(
        std::move(selector), need, std::min(page.call().after(15'000), page.call().deadline - Millis(1000)));
    if (found) co_return found;
    co_return fail(found.error().code,
                   "{} The owner may have to log in (see browser.visible), or the page has changed and needs "
                   "\"selectors\". It is at {}",
                   found.error().message, page.tab().url);
  }

  static Task<> click_each(Page& page, std::vector<std::string> all) {
    for (std::string& selector : all) {
      CO_TRY(co_await browser::click(page, CO_TRY(co_await find(page, std::move(selector), Need::usable))));
      CO_TRY(co_await page.settle(Millis(3000)));
    }
    co_return {};
  }

  /// Notes in our own world of the page what it has been given, and returns what it had. A new page has
  /// nothing.
  static Task<std::string> exchange_note(const Page& page, std::string note) {
    const std::string expression =
        fmt::format("[globalThis.upload, globalThis.upload = {}][0]", json::quote(note));
    const browser::World world = CO_TRY(co_await page.top_world());
    co_return std::string(browser::result_of(CO_TRY(co_await page.send(
        "Runtime.evaluate",
        json::object_of("expression", expression, "contextId", world.context))))["result"]["value"]
                              .text());
  }

  Task<browser::Report> run(Call& call) const {
    const Plan made = CO_TRY(plan(call));
    if (!call.approved_summary.empty() && call.approved_summary != summary_of(made))
      co_return fail(codes::conflict, "The video has changed since the owner saw it. Ask again.");
    const std::string url = CO_TRY(browser::checked_url(call, made.form.url));
    Page page = CO_TRY(co_await Page::open(call, true, url, false));
    // Starting again would upload it a second time.
    if ((co_await exchange_note(page, "")).value_or("") != made.summary) {
      CO_TRY(co_await browser::navigate(page, url));
      CO_TRY(co_await click_each(page, made.form.to_file));
      CO_TRY(co_await browser::upload(page, CO_TRY(co_await find(page, "input[type=file]", Need::present)),
                                      made.video, made.sha256));
      CO_TRY(co_await click_each(page, made.form.to_fields));
    }
    CO_TRY(co_await exchange_note(page, made.summary));
    for (const auto& [selector, words] :
         {std::pair{made.form.title, made.words.title}, {made.form.description, made.words.description}}) {
      if (!selector.empty())
        CO_TRY(co_await browser::type_into(page, CO_TRY(co_await find(page, selector, Need::usable)), words));
    }
    if (submits) {
      CO_TRY(co_await click_each(page, made.form.to_submit));
      std::ignore = co_await exchange_note(page, "");
    }
    call.notes.emplace_back(submits ? "It was submitted; the page says whether the platform took it"
                                    : "Nothing is posted yet");
    co_return co_await browser::report_outline(page);
  }
};

}  // namespace

Tool publish_tool() {
  return declare<Publish>();
}

}  // namespace deskhand::tools::video
