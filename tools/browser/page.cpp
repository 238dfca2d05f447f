#include "tools/browser/page.hpp"

#include <re2/re2.h>

#include "actors/job/job_handle.hpp"
#include "tools/browser/script.hpp"

namespace deskhand::tools::browser {
namespace {

int64_t ms_until(Instant until) {
  return std::max<int64_t>(std::chrono::ceil<Millis>(until - Clock::now()).count(), 0);
}

bool is_local(const std::string& url) {
  static const RE2 local(R"((?i)https?://(localhost|[^/?#]*\.localhost|127\.[\d.]+|\[::1\])([:/?#].*)?)");
  return RE2::FullMatch(url, local);
}

/// In strict mode each allowed directory has a loopback of its own, and the browser can be on only one: that
/// of the newest running job, which is likely the dev server.
Task<std::string> network_for(Call& call) {
  auto jobs = CO_TRY(co_await call.ask(ListJobs{}));
  std::erase_if(jobs, [&](const storage::JobRecord& job) {
    const auto handle = JobHandle::open(call.context.home, job);
    return !handle || handle->state().has_ended();
  });
  const auto own =
      std::ranges::find(jobs, call.request->caller.conversation(), &storage::JobRecord::conversation);
  co_return network_of(call, own != jobs.end() ? own->folder
                             : jobs.empty()    ? call.default_folder()
                                               : jobs[0].folder);
}

}  // namespace

Task<Page> Page::current(Call& call, int64_t tab) {
  Page page(call, CO_TRY(co_await call.take_turn("browser " + call.request->caller.conversation())));
  CO_TRY(co_await page.look({.tab = tab}));
  if (tab != 0 && page.tab().number != tab) co_return fail(codes::not_found, "There is no tab {}.", tab);
  // Chromium sends no event for a new title.
  if (const auto known =
          co_await page.send("Target.getTargetInfo", json::object_of("targetId", page.tab().target), ""))
    page.visit_.tabs.back().title = result_of(*known)["targetInfo"]["title"].text();
  co_return page;
}

Task<Page> Page::open(Call& call, std::optional<bool> is_lasting, std::string url, bool in_new_tab) {
  const std::string conversation = call.request->caller.conversation();
  Page page(call, CO_TRY(co_await call.take_turn("browser " + conversation)));
  const auto before = co_await call.wait(AwaitVisit{conversation});
  BrowserKind kind = before ? before->kind : BrowserKind();
  kind.is_lasting = is_lasting.value_or(kind.is_lasting);
  if (kind.is_lasting && !call.settings().browser.has_lasting_profile)
    co_return fail(
        codes::not_ready,
        "The lasting profile is off. The owner can run `deskhand config set browser.lastingProfile true`.");
  if (kind.is_lasting && url.starts_with("file:"))
    co_return fail(codes::path_denied, "The lasting profile opens no files.");
  if (call.settings().security.mode == Mode::strict && (!before || is_local(url)))
    kind.network = CO_TRY(co_await network_for(call));
  CO_TRY(co_await call.wait(BeginVisit{conversation, kind}));
  page.visit_ = CO_TRY(co_await call.wait(AwaitVisit{conversation}));
  if (!in_new_tab && !page.visit_.tabs.empty()) co_return page;
  constexpr size_t most_tabs = 16;
  if (page.visit_.tabs.size() >= most_tabs)
    co_return fail(codes::queue_full, "{} tabs are open. Close some with browser_close.", most_tabs);
  const std::string& context = page.visit_.context;
  CO_TRY(co_await page.send("Target.createTarget",
                            context.empty()
                                ? json::object_of("url", "about:blank")
                                : json::object_of("url", "about:blank", "browserContextId", context),
                            ""));
  CO_TRY(co_await page.look({}));
  // Chromium can crash if the tab navigates while the commands that prepare it are still queued.
  CO_TRY(co_await page.send("Page.getFrameTree"));
  co_return page;
}

Task<> Page::look(AwaitVisit wish) {
  wish.conversation = call_.request->caller.conversation();
  visit_ = CO_TRY(co_await call_.wait(std::move(wish)));
  if (visit_.tabs.empty()) co_return fail(codes::not_ready, "No tab is open. Call browser_open.");
  co_return {};
}

Task<json::Document> Page::send(std::string method, std::string params,
                                std::optional<std::string> session) const {
  co_return co_await call_.wait(DevToolsCommand{call_.request->caller.conversation(),
                                                session ? *session : tab().session, std::move(method),
                                                std::move(params), call_.deadline});
}

void Page::post(std::string method, std::string params) const {
  call_.context.post.send(DevToolsCommand{call_.request->caller.conversation(), tab().session,
                                          std::move(method), std::move(params), call_.deadline});
}

Task<World> Page::world_of(std::string frame, World world) const {
  const json::Document made = CO_TRY(co_await send(
      "Page.createIsolatedWorld", json::object_of("frameId", frame, "worldName", "deskhand"), world.session));
  world.context = result_of(made)["executionContextId"].integer().value_or(0);
  co_return world;
}

Task<World> Page::top_world() const {
  return world_of(tab().target, {tab().session});
}

Task<World> Page::world_inside(World outer, std::string reference) const {
  const json::Document node = CO_TRY(co_await send(
      "DOM.describeNode", json::object_of("objectId", CO_TRY(co_await held_object(outer))), outer.session));
  const std::string frame(result_of(node)["node"]["frameId"].text());
  if (frame.empty()) co_return fail(codes::invalid, "{} is not a frame.", reference);
  if (const auto own = tab().frames.find(frame); own != tab().frames.end() && !own->second.empty())
    outer.session = own->second;
  outer.prefix += reference + "/";
  co_return co_await world_of(frame, std::move(outer));
}

Task<json::Document> Page::run(const World& world, std::string operation, std::string input) const {
  const json::Document response = CO_TRY(co_await send(
      "Runtime.evaluate",
      json::object_of("expression", in_page(fmt::format("run({},{})", json::quote(operation), input)),
                      "contextId", world.context, "awaitPromise", true, "returnByValue", true),
      world.session));
  if (const json::View thrown = result_of(response)["exceptionDetails"]; thrown.exists())
    co_return fail(codes::browser, "The page cannot be read: {}", thrown["exception"]["description"].text());
  const json::View answer = result_of(response)["result"]["value"];
  if (answer["code"].exists()) co_return fail(answer["code"].text(), "{}", answer["message"].text());
  co_return response;
}

Task<std::string> Page::held_object(const World& world) const {
  const json::Document response = CO_TRY(co_await send(
      "Runtime.evaluate", json::object_of("expression", "deskhand.held", "contextId", world.context),
      world.session));
  co_return std::string(result_of(response)["result"]["objectId"].text());
}

Task<Located> Page::locate_once(std::string target, Need need, Instant until) const {
  static const RE2 in_frame(R"((e\d+)/)");
  const auto seek = [&](const std::string& what, Need how) {
    return json::object_of("target", what, "need", how, "waitMs", ms_until(until));
  };
  std::vector<World> worlds = {CO_TRY(co_await top_world())};
  re2::StringPiece rest(target);
  for (std::string frame; RE2::Consume(&rest, in_frame, &frame);) {
    CO_TRY(co_await run(worlds.back(), "locate", seek(frame, Need::present)));
    if (need == Need::usable) CO_TRY(co_await run(worlds.back(), "reveal"));
    worlds.push_back(CO_TRY(co_await world_inside(worlds.back(), frame)));
  }
  const json::Document found = CO_TRY(co_await run(worlds.back(), "locate", seek(std::string(rest), need)));
  Located located{worlds.back()};
  worlds.pop_back();
  for (const World& outer : worlds) {
    // Input finds its frame by what was last drawn.
    if (need == Need::usable) CO_TRY(co_await run(outer, "drawn"));
    const json::Document corner = CO_TRY(co_await run(outer, "frameCorner"));
    located.world.left += value_of(corner)["x"].integer().value_or(0);
    located.world.top += value_of(corner)["y"].integer().value_or(0);
  }
  const auto number = [&](const char* name) { return value_of(found)[name].integer().value_or(0); };
  located.x = located.world.left + number("x") + (number("width") / 2);
  located.y = located.world.top + number("y") + (number("height") / 2);
  co_return located;
}

Task<bool> Page::is_worth_repeating(Error error, Instant until) {
  static const RE2 replaced("context|navigated|No frame");
  if (error.code != codes::browser || !RE2::PartialMatch(error.message, replaced) || Clock::now() >= until)
    co_return false;
  CO_TRY(co_await look({.until = until}));
  co_return true;
}

Task<Located> Page::locate(std::string target, Need need, Instant until) {
  for (;;) {
    auto located = co_await locate_once(target, need, until);
    if (located || !CO_TRY(co_await is_worth_repeating(located.error(), until))) co_return located;
  }
}

Task<> Page::settle(Millis most) {
  const Instant until = call_.after(most.count()) - Millis(1);
  for (;;) {
    // A page that is being replaced, or shows a dialog, is seen to by what follows.
    if (const auto world = co_await top_world()) std::ignore = co_await run(*world, "stillness");
    const std::string watched = tab().target;
    CO_TRY(co_await look({}));
    if (Clock::now() >= until || (!visit_.is_busy && tab().target == watched)) co_return {};
    CO_TRY(co_await look({.until = until}));
  }
}

Task<> Page::await_downloads() {
  return look({.until = call_.deadline - Millis(1000), .awaits_downloads = true});
}

}  // namespace deskhand::tools::browser
