#include "actors/browser/process.hpp"

#include "base/crypto.hpp"
#include "base/net/url.hpp"

namespace deskhand::browser {
namespace {

constexpr size_t max_tabs = 20;
constexpr int64_t max_download_bytes = int64_t{2} << 30;
constexpr Millis time_to_start{30'000};

std::string attaching_to(std::string_view type) {
  return fmt::format(
      R"({{"autoAttach":true,"waitForDebuggerOnStart":true,"flatten":true,"filter":[{{"type":"{}"}}]}})",
      type);
}

/// Such a command also brings a crashed tab back.
bool is_navigation(std::string_view method) {
  return method.starts_with("Page.navigate") || method == "Page.reload" ||
         method == "Page.getNavigationHistory";
}

/// The lasting profile has no context to name.
std::string for_visit(const Visit& visit, std::string params) {
  if (!visit.context.empty())
    params.insert(1, fmt::format(R"("browserContextId":{},)", json::quote(visit.context)));
  return params;
}

Error crashed() {
  return fail(codes::browser, "The tab has crashed. Open the page again with browser_open.").error();
}

}  // namespace

Process::Process(Context& context, BrowserKind of_kind, std::string in_folder,
                 std::unique_ptr<PipedProgram> program)
    : kind(std::move(of_kind)),
      folder(std::move(in_folder)),
      confinement(confinement_of(context.policy->latest()->settings)),
      context_(context),
      program_(std::move(program)) {
  tell("", "Fetch.enable", R"({"patterns":[{"urlPattern":"file:*"}]})");
  tell("", "Target.setDiscoverTargets", R"({"discover":true,"filter":[{"type":"page"}]})");
  tell("", "Target.setAutoAttach", attaching_to("page"));
}

void Process::begin(const std::string& conversation, Instant now, const Reply<>& reply) {
  visits[conversation].visit = {.kind = kind, .folder = os::join(folder, "visit-" + crypto::random_hex(4))};
  const auto on_answer = [this, conversation, reply](const Result<json::Document>& answer) {
    // A failure may come while this object is being destroyed.
    if (!answer) return reply(std::unexpected(answer.error()));
    const auto found = visits.find(conversation);
    if (found == visits.end())
      return reply(fail(codes::busy, "Too many conversations use the browser. Try again."));
    Visit& visit = found->second.visit;
    visit.context = answer->root()["result"]["browserContextId"].text();
    tell("", "Browser.setDownloadBehavior",
         for_visit(visit, json::object_of("behavior", "allowAndName", "downloadPath", visit.folder,
                                          "eventsEnabled", true)));
    reply({});
  };
  send({.method = kind.is_lasting ? "Browser.getVersion" : "Target.createBrowserContext",
        .params = "{}",
        .until = now + time_to_start,
        .reply = Reply<json::Document>(on_answer)});
}

void Process::end(const std::string& conversation) {
  auto ended = visits.extract(conversation);
  if (!ended) return;
  const Visit& visit = ended.mapped().visit;
  for (const BrowserTab& tab : visit.tabs)
    fail_commands(ended.mapped(), tab, fail(codes::browser, "The tab was closed.").error());
  if (!visit.context.empty())
    tell("", "Target.disposeBrowserContext", json::object_of("browserContextId", visit.context));
  std::error_code ignored;
  std::filesystem::remove_all(visit.folder, ignored);
}

void Process::tell(std::string_view session, std::string method, std::string params) {
  program_->send(fmt::format(R"({{"id":{},"sessionId":"{}","method":"{}","params":{}}})", ++last_id_, session,
                             method, params) +
                 '\0');
}

void Process::send(DevToolsCommand command) {
  if (!command.session.empty()) {
    const BrowserTab* tab = visits.at(command.conversation).tab_of_session(command.session);
    if (tab == nullptr) return command.reply(fail(codes::stale, "The tab or frame has closed."));
    if (tab->has_crashed && !is_navigation(command.method)) return command.reply(std::unexpected(crashed()));
    // The page answers nothing while it shows one.
    if (!tab->dialog.empty() && command.method != "Page.handleJavaScriptDialog")
      return command.reply(fail(codes::dialog, "{}", tab->dialog));
    // Chromium would answer a prompt with nothing, where a person's OK keeps what it suggests.
    if (!tab->dialog.empty() && command.params == json::object_of("accept", true))
      command.params =
          json::object_of("accept", true, "promptText", visits.at(command.conversation).suggested_answer);
  } else if (command.method == "Target.closeTarget") {
    // Chromium answers before the tab is gone, and the next call must not find it.
    std::erase_if(visits.at(command.conversation).visit.tabs, [&](const BrowserTab& tab) {
      return command.params == json::object_of("targetId", tab.target);
    });
  }
  tell(command.session, command.method, std::move(command.params));
  pending_.emplace(last_id_, std::move(command));
}

void Process::fail_commands(Tracker& tracker, const BrowserTab& tab, const Error& why) {
  std::erase_if(pending_, [&](const auto& entry) {
    const bool is_its = !entry.second.session.empty() && tracker.tab_of_session(entry.second.session) == &tab;
    if (is_its) entry.second.reply(std::unexpected(why));
    return is_its;
  });
}

void Process::prepare(std::string_view session) {
  for (const char* method : {"Page.enable", "Runtime.enable", "Log.enable", "Inspector.enable"})
    tell(session, method);
  tell(session, "Network.enable",
       R"({"maxTotalBufferSize":1,"maxResourceBufferSize":1,"maxPostDataSize":0})");
  tell(session, "Emulation.setFocusEmulationEnabled", R"({"enabled":true})");
  tell(session, "Page.setInterceptFileChooserDialog", R"({"enabled":true})");
  tell(session, "Target.setAutoAttach", attaching_to("iframe"));
  tell(session, "Runtime.runIfWaitingForDebugger");
}

void Process::adopt(json::View attached, Instant now) {
  const json::View target = attached["targetInfo"];
  const std::string_view session = attached["sessionId"].text();
  const auto owner = std::ranges::find_if(visits, [&](const auto& entry) {
    return kind.is_lasting || entry.second.visit.context == target["browserContextId"].text();
  });
  prepare(session);
  if (owner == visits.end() || owner->second.visit.tabs.size() >= max_tabs)
    return tell("", "Target.closeTarget", json::object_of("targetId", target["targetId"].text()));
  owner->second.add_tab(target, session, now);
}

/// The sandbox shows Chromium more than the file tools may read: the system's folders, and its own.
void Process::screen_file(json::View request) {
  constexpr std::string_view scheme = "file://";
  const std::string_view url = request["request"]["url"].text();
  const std::string path = net::percent_decoded(url.substr(0, url.find('?')).substr(scheme.size()));
  const auto real = os::real_path(path);
  const bool is_allowed = !kind.is_lasting && path.starts_with('/') && real && os::inspect(*real) &&
                          context_.policy->latest()->paths->rule_for(*real).access >= os::Access::read_only;
  const std::string_view id = request["requestId"].text();
  if (is_allowed) return tell("", "Fetch.continueRequest", json::object_of("requestId", id));
  tell("", "Fetch.failRequest", json::object_of("requestId", id, "errorReason", "AccessDenied"));
}

void Process::hear(const json::Document& message, Instant now) {
  const json::View root = message.root();
  if (const auto id = root["id"].integer()) {
    const auto answered = pending_.extract(*id);
    if (!answered) return;
    // screen_file lets only files that exist get this far.
    if (root["result"]["errorText"].text() == "net::ERR_FILE_NOT_FOUND") is_outdated = true;
    if (!root["error"].exists()) return answered.mapped().reply(message);
    return answered.mapped().reply(fail(codes::browser, "The browser refused {}: {}.",
                                        answered.mapped().method, root["error"]["message"].text()));
  }
  const std::string_view method = root["method"].text();
  const std::string_view session = root["sessionId"].text();
  const json::View params = root["params"];
  if (method == "Fetch.requestPaused") return screen_file(params);
  if (method == "Target.attachedToTarget" && session.empty()) return adopt(params, now);
  if (method == "Target.attachedToTarget") prepare(params["sessionId"].text());
  if (method == "Browser.downloadProgress" && params["receivedBytes"].integer() > max_download_bytes) {
    for (const auto& [conversation, tracker] : visits)
      tell("", "Browser.cancelDownload",
           for_visit(tracker.visit, json::object_of("guid", params["guid"].text())));
  }
  if (method == "Target.detachedFromTarget") {
    std::erase_if(pending_, [&](const auto& entry) {
      const bool is_its = entry.second.session == params["sessionId"].text();
      if (is_its) entry.second.reply(fail(codes::stale, "The tab or frame has closed."));
      return is_its;
    });
  }
  for (auto& [conversation, tracker] : visits) {
    if (session.empty()) {
      tracker.hear(method, params);
    } else if (BrowserTab* tab = tracker.tab_of_session(session)) {
      if (method == "Inspector.targetCrashed" && tab->session != session) return;
      tracker.hear(*tab, method, params, now);
      if (method == "Page.javascriptDialogOpening")
        fail_commands(tracker, *tab, {std::string(codes::dialog), tab->dialog});
      if (method == "Inspector.targetCrashed") fail_commands(tracker, *tab, crashed());
    }
  }
}

Instant Process::expire(Instant now) {
  Instant next = Instant::max();
  std::erase_if(pending_, [&](const auto& entry) {
    const DevToolsCommand& command = entry.second;
    if (command.until > now) next = std::min(next, command.until);
    if (command.until <= now)
      command.reply(
          fail(codes::deadline,
               "The browser did not answer {} in time. If the page hangs, close it with browser_close.",
               command.method));
    return command.until <= now;
  });
  return next;
}

void Process::fail_all(const Error& why) {
  for (const auto& [id, command] : std::exchange(pending_, {})) command.reply(std::unexpected(why));
}

}  // namespace deskhand::browser
