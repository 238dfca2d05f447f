#include "actors/browser/tracker.hpp"

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::browser {
namespace {

constexpr size_t max_log_lines = 200;
constexpr size_t max_line_bytes = 8000;
constexpr size_t max_downloads = 100;
constexpr Millis patience_for_page{10'000};
/// A request may be a long poll.
constexpr Millis patience_for_request{2000};
constexpr std::string_view popup = "popup";

std::string in_words(json::View value) {
  if (value["value"].exists())
    return value["value"].string() ? std::string(value["value"].text()) : value["value"].dump();
  std::vector<std::string> members;
  for (const json::View member : value["preview"]["properties"].items())
    members.push_back(fmt::format("{}: {}", member["name"].text(), member["value"].text()));
  if (members.empty() || value["subtype"].text() == "error")
    return std::string(value["description"].string().value_or(value["type"].text()));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

}  // namespace

BrowserTab* Tracker::tab_of_session(std::string_view session) {
  for (BrowserTab& tab : visit.tabs) {
    if (tab.session == session ||
        std::ranges::any_of(tab.frames, [&](const auto& frame) { return frame.second == session; }))
      return &tab;
  }
  return nullptr;
}

BrowserTab* Tracker::tab_of_frame(std::string_view frame) {
  for (BrowserTab& tab : visit.tabs) {
    if (tab.target == frame || tab.frames.contains(std::string(frame))) return &tab;
  }
  return nullptr;
}

void Tracker::add_tab(json::View target, std::string_view session, Instant now) {
  const std::string id(target["targetId"].text());
  visit.tabs.push_back({++last_tab_, id, std::string(session), std::string(target["url"].text())});
  if (std::erase_if(loads_, [](const auto& load) { return load.first == popup; }) > 0)
    loads_[id] = {id, now + patience_for_request};
}

void Tracker::use_tab(int64_t number) {
  const auto tab = std::ranges::find(visit.tabs, number, &BrowserTab::number);
  if (tab != visit.tabs.end()) std::rotate(tab, tab + 1, visit.tabs.end());
}

void Tracker::log(std::string_view level, std::string_view words) {
  if (console_.size() == max_log_lines) console_.pop_front();
  console_.push_back(fmt::format("{}: {}", level, text::abridge(words, max_line_bytes)));
}

void Tracker::hear_network(const BrowserTab& tab, std::string_view method, json::View params, Instant now) {
  const std::string id(params["requestId"].text());
  const auto settle = [&](std::string outcome) {
    const auto found = std::find_if(requests_.rbegin(), requests_.rend(),
                                    [&](const Request& each) { return each.id == id; });
    if (found == requests_.rend()) return;
    // A body that the page does not read is aborted, which must not hide the status.
    if (found->outcome == "pending") {
      found->outcome = std::move(outcome);
    } else if (outcome != "net::ERR_ABORTED") {
      found->outcome += " " + outcome;
    }
  };
  if (method == "Network.requestWillBeSent") {
    const json::View request = params["request"];
    if (request["url"].text().starts_with("data:")) return;
    if (params["redirectResponse"].exists()) settle(params["redirectResponse"]["status"].dump());
    if (requests_.size() == max_log_lines) requests_.pop_front();
    requests_.push_back({id, fmt::format("{} {}", request["method"].text(),
                                         text::abridge(request["url"].text(), max_line_bytes))});
    std::erase_if(loads_, [&](const auto& load) { return load.second.give_up < now; });
    if (const std::string_view type = params["type"].text();
        type == "XHR" || type == "Fetch" || type == "Script")
      loads_[id] = {tab.target, now + patience_for_request};
  } else if (method == "Network.responseReceived") {
    settle(params["response"]["status"].dump());
  } else if (method == "Network.loadingFailed" || method == "Network.loadingFinished") {
    if (params["errorText"].exists()) settle(std::string(params["errorText"].text()));
    loads_.erase(id);
  }
}

void Tracker::hear(BrowserTab& tab, std::string_view method, json::View params, Instant now) {
  const std::string frame(params["frameId"].text());
  if (method.starts_with("Network.")) {
    hear_network(tab, method, params, now);
  } else if (method == "Page.frameStartedLoading") {
    loads_[frame] = {tab.target, now + (frame == tab.target ? patience_for_page : patience_for_request)};
  } else if (method == "Page.frameRequestedNavigation" && params["disposition"].text() == "currentTab") {
    loads_.try_emplace(frame, tab.target, now + patience_for_request);
  } else if (method == "Page.frameStoppedLoading" || method == "Page.navigatedWithinDocument") {
    loads_.erase(frame);
  } else if (method == "Page.windowOpen") {
    loads_[std::string(popup)] = {tab.target, now + patience_for_request};
  } else if (method == "Page.frameAttached") {
    tab.frames.try_emplace(frame);
  } else if (method == "Page.frameDetached") {
    if (params["reason"].text() == "swap") return;
    tab.frames.erase(frame);
    loads_.erase(frame);
  } else if (method == "Target.attachedToTarget") {
    tab.frames[std::string(params["targetInfo"]["targetId"].text())] = params["sessionId"].text();
  } else if (method == "Target.detachedFromTarget") {
    std::erase_if(tab.frames, [&](const auto& each) { return each.second == params["sessionId"].text(); });
  } else if (method == "Page.javascriptDialogOpening") {
    tab.dialog = fmt::format(
        "The page shows a dialog ({}): {}. Answer it with browser_act: accept or dismiss.",
        params["type"].text(), json::quote(text::abridge(params["message"].text(), max_line_bytes)));
    suggested_answer = params["defaultPrompt"].text();
  } else if (method == "Page.javascriptDialogClosed") {
    tab.dialog.clear();
  } else if (method == "Inspector.targetCrashed" || method == "Inspector.targetReloadedAfterCrash") {
    tab.has_crashed = method == "Inspector.targetCrashed";
  } else if (method == "Runtime.consoleAPICalled") {
    std::vector<std::string> words;
    for (const json::View value : params["args"].items()) words.push_back(in_words(value));
    log(params["type"].text(), fmt::to_string(fmt::join(words, " ")));
  } else if (method == "Runtime.exceptionThrown") {
    const json::View details = params["exceptionDetails"];
    log("uncaught", details["exception"].exists() ? in_words(details["exception"]) : details["text"].text());
  } else if (method == "Log.entryAdded") {
    log(params["entry"]["level"].text(),
        fmt::format("{} {}", params["entry"]["text"].text(), params["entry"]["url"].text()));
  }
}

void Tracker::hear(std::string_view method, json::View params) {
  if (method == "Target.detachedFromTarget") {
    std::erase_if(visit.tabs,
                  [&](const BrowserTab& tab) { return tab.session == params["sessionId"].text(); });
  } else if (method == "Target.targetInfoChanged") {
    const json::View target = params["targetInfo"];
    const auto tab = std::ranges::find(visit.tabs, target["targetId"].text(), &BrowserTab::target);
    if (tab == visit.tabs.end()) return;
    tab->url = text::abridge(target["url"].text(), max_line_bytes);
    tab->title = text::abridge(target["title"].text(), max_line_bytes);
  } else if (method == "Browser.downloadWillBegin") {
    if (tab_of_frame(params["frameId"].text()) != nullptr && visit.downloads.size() < max_downloads)
      visit.downloads.push_back({std::string(params["guid"].text()),
                                 std::string(params["suggestedFilename"].text()), "inProgress"});
  } else if (method == "Browser.downloadProgress") {
    const auto download = std::ranges::find(visit.downloads, params["guid"].text(), &Download::id);
    if (download != visit.downloads.end()) download->state = params["state"].text();
  }
}

Instant Tracker::busy_until() const {
  Instant until;
  if (visit.tabs.empty() || !visit.tabs.back().dialog.empty() || visit.tabs.back().has_crashed) return until;
  for (const auto& [id, load] : loads_) {
    if (load.target == visit.tabs.back().target) until = std::max(until, load.give_up);
  }
  return until;
}

bool Tracker::is_downloading() const {
  return std::ranges::count(visit.downloads, "inProgress", &Download::state) > 0;
}

std::string Tracker::console_log() const {
  return fmt::to_string(fmt::join(console_, "\n"));
}

std::string Tracker::network_log() const {
  std::string lines;
  for (const Request& request : requests_) lines += fmt::format("{} {}\n", request.outcome, request.words);
  return lines;
}

}  // namespace deskhand::browser
