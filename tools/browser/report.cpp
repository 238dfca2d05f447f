#include "tools/browser/report.hpp"

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::tools::browser {
namespace {

constexpr size_t outline_bytes = 16 << 10;
constexpr size_t change_bytes = 8 << 10;
constexpr int most_frames = 24;

struct Outline {
  std::string text;
  std::string document;
  std::string url;
  std::string title;
  int64_t status = 0;
  bool shows_sought = false;
};

std::string short_of(const Page& page, std::string_view words) {
  return text::replace_all(text::abridge(page.call().redactor()->apply(std::string(words)), 300), "\n", " ");
}

class Reader {
 public:
  explicit Reader(const Page& page, std::string sought = {}) : page_(page), sought_(std::move(sought)) {}

  Task<Outline> read(World world, bool is_whole) {
    int64_t& next = page_.visit().memory->next_reference;
    const json::Document response = CO_TRY(co_await page_.run(
        world, "outline",
        json::object_of("whole", is_whole, "next", next, "prefix", world.prefix, "sought", sought_)));
    const json::View own = value_of(response);
    next = own["next"].integer().value_or(next);
    Outline outline{{},
                    std::string(own["document"].text()),
                    std::string(own["url"].text()),
                    std::string(own["title"].text()),
                    own["status"].integer().value_or(0),
                    own["showsSought"].boolean() == true};
    std::string_view rest = own["text"].text();
    int64_t line = 0;
    for (const json::View frame : own["frames"].items()) {
      for (; line <= frame.items().at(0).integer(); ++line)
        outline.text.append(text::take_until(rest, '\n')).push_back('\n');
      const auto inner =
          co_await read_frame(world, std::string(frame.items().at(1).text().substr(world.prefix.size())));
      if (inner && inner->shows_sought) outline.shows_sought = true;
      for (const std::string_view each :
           text::split(inner ? std::string_view(inner->text) : "[This frame is not shown.]", '\n'))
        outline.text.append(" ").append(each).push_back('\n');
    }
    outline.text += rest;
    co_return outline;
  }

 private:
  Task<Outline> read_frame(World outer, std::string reference) {
    if (++frames_ > most_frames) co_return fail(codes::too_large, "Too many frames.");
    CO_TRY(co_await page_.run(
        outer, "locate", json::object_of("target", reference, "need", Need::present, "waitMs", int64_t{0})));
    co_return co_await read(CO_TRY(co_await page_.world_inside(std::move(outer), std::move(reference))),
                            true);
  }

  const Page& page_;
  const std::string sought_;
  int frames_ = 0;
};

Task<Outline> read_whole(Page& page, std::string sought = {}) {
  for (int tries = 3;; CO_TRY(co_await page.settle(Millis(3000)))) {
    Reader reader(page, sought);
    const auto world = co_await page.top_world();
    auto outline = world ? co_await reader.read(*world, true) : std::unexpected(world.error());
    // The page may have gone on to another just then.
    if (outline || outline.error().code != codes::browser || --tries == 0) co_return outline;
  }
}

/// The lines of `text` that `other` lacks, counting repeats.
std::vector<std::string_view> lines_only_in(std::string_view text, std::string_view other) {
  std::unordered_map<std::string_view, int> counts;
  for (const std::string_view line : text::split(other, '\n')) ++counts[line];
  auto lines = text::split(text, '\n');
  std::erase_if(lines, [&](std::string_view line) { return --counts[line] >= 0; });
  return lines;
}

std::string changes_between(std::string_view before, std::string_view after) {
  constexpr size_t most_removed = 20;
  const auto removed = lines_only_in(before, after);
  std::string changes;
  if (removed.size() > most_removed) changes = fmt::format("- [{} lines]\n", removed.size());
  for (const std::string_view line : removed) {
    if (removed.size() <= most_removed) changes += fmt::format("- {}\n", text::trim(line));
  }
  for (const std::string_view line : lines_only_in(after, before))
    changes += fmt::format("+ {}\n", text::trim(line));
  if (changes.empty())
    return before == after ? "[Nothing on the page changed.]" : "[The page's lines changed their order.]";
  return changes;
}

Report headed(const Page& page, std::string_view body, std::string_view url, std::string_view title) {
  const Visit& visit = page.visit();
  Report report{.meta = {short_of(page, url), short_of(page, title), page.tab().number}};
  report.text = fmt::format("{} | {}\n", report.meta.title, report.meta.url);
  for (const BrowserTab& tab : visit.tabs) {
    if (visit.tabs.size() > 1)
      report.text += fmt::format("[Tab {}: {}]\n", tab.number,
                                 &tab == &page.tab() ? "this one" : short_of(page, tab.url));
  }
  for (size_t& told = visit.memory->reported_downloads; told < visit.downloads.size(); ++told)
    report.text += fmt::format("[Download: {}. Keep it with browser_save.]\n",
                               json::quote(short_of(page, visit.downloads[told].name)));
  if (visit.is_busy) report.text += "[Still loading.]\n";
  report.text += body;
  return report;
}

Task<Report> report(Page& page, Paging paging, bool only_changes) {
  auto read = co_await read_whole(page);
  if (!read && read.error().code == codes::dialog)
    co_return headed(page, fmt::format("[{}]", read.error().message));
  Outline outline = CO_TRY(std::move(read));
  VisitMemory& memory = *page.visit().memory;
  const std::string before = std::exchange(memory.outline, std::move(outline.text));
  std::string body;
  if (std::exchange(memory.document, outline.document) == outline.document && only_changes) {
    body = page.call().redactor()->apply(changes_between(before, memory.outline));
    if (body.size() > change_bytes)
      body = fmt::format("{}\n[More has changed. See browser_snapshot.]", text::head(body, change_bytes));
  } else {
    body = paging.apply(page.call(), memory.outline, outline_bytes);
    if (outline.status >= 400) body = fmt::format("[HTTP status {}]\n{}", outline.status, body);
  }
  co_return headed(page, body, outline.url, outline.title);
}

}  // namespace

Report headed(const Page& page, std::string_view body) {
  return headed(page, body, page.tab().url, page.tab().title);
}

Task<Report> report_outline(Page& page, Paging paging, std::optional<Located> element) {
  if (!element) co_return co_await report(page, std::move(paging), false);
  Reader reader(page);
  co_return headed(page, paging.apply(page.call(), CO_TRY(co_await reader.read(element->world, false)).text,
                                      outline_bytes));
}

Task<> await_text(Page& page, std::string text, bool is_gone, Instant until) {
  while (CO_TRY(co_await read_whole(page, text)).shows_sought == is_gone) {
    if (Clock::now() >= until)
      co_return fail(codes::not_found, "The page {} {}.", is_gone ? "still shows" : "does not show",
                     json::quote(text));
    // The next reading tells of whatever goes wrong here.
    if (const auto world = co_await page.top_world()) std::ignore = co_await page.run(*world, "pause");
  }
  co_return {};
}

Task<Report> report_changes(Page& page) {
  return report(page, {}, true);
}

}  // namespace deskhand::tools::browser
