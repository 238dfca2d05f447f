#include "actors/browser/launch.hpp"

#include <re2/re2.h>

#include "base/net/url.hpp"
#include "base/os/sandbox/namespaces.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "config/program_environment.hpp"
#include "config/protected_paths.hpp"

namespace deskhand::browser {
namespace {

constexpr size_t max_message_bytes = 128 << 20;

constexpr std::string_view usual_flags =
    "--remote-debugging-pipe --no-startup-window --no-first-run --no-default-browser-check --mute-audio "
    "--disable-background-networking --disable-component-update --disable-sync --disable-extensions "
    "--disable-breakpad "
    "--disable-component-extensions-with-background-pages --disable-default-apps "
    "--disable-field-trial-config "
    "--disable-background-timer-throttling --disable-backgrounding-occluded-windows "
    "--disable-renderer-backgrounding "
    "--disable-ipc-flooding-protection --disable-back-forward-cache --disable-smooth-scrolling "
    "--disable-hang-monitor "
    "--disable-search-engine-choice-screen --password-store=basic --window-size=1280,900 "
    "--disable-features=Translate,OptimizationHints,MediaRouter,AutofillServerCommunication,PaintHolding,"
    "NetworkTimeServiceQuerying,HttpsUpgrades,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,"
    "InitialWebUI,RenderDocument";

/// Lets it reach the owner's screen.
Result<> show_window(Call& call, JobOrder& order, std::vector<os::PathRule>& grants) {
  if (call.settings().security.mode == Mode::strict)
    return fail(
        codes::browser,
        "A visible window cannot be held to strict mode's hosts. The owner can turn browser.visible off.");
  os::Environment session = session_environment(os::own_environment());
  std::vector<std::string> paths;
  if (const std::string wayland = session["WAYLAND_DISPLAY"]; !wayland.empty()) {
    paths = {os::absolute(wayland, session["XDG_RUNTIME_DIR"], "/")};
    order.program.environment["WAYLAND_DISPLAY"] = paths[0];
    order.program.arguments.emplace_back("--ozone-platform=wayland");
  } else if (const std::string display = session["DISPLAY"]; !display.empty()) {
    paths = {
        fmt::format("/tmp/.X11-unix/X{}", std::strtol(display.c_str() + display.rfind(':') + 1, nullptr, 10)),
        session["XAUTHORITY"].empty() ? os::join(call.context.home.user, ".Xauthority")
                                      : session["XAUTHORITY"]};
    order.program.draws_on_x11 = true;
    order.program.environment.insert({{"DISPLAY", display}, {"XAUTHORITY", paths[1]}});
    // A grant changes nothing in /tmp, where the sandbox covers the displays unless a rule singles one out.
    call.set_paths(
        call.paths().capped({{"/tmp/.X11-unix", os::Access::hidden}, {paths[0], os::Access::read_only}}));
  } else {
    return fail(codes::browser, "browser.visible is on, but the gateway was started without a display.");
  }
  for (const std::string& path : paths)
    grants.push_back({os::real_path(path).value_or(path), os::Access::read_only});
  order.confinement.is_apart = true;
  return {};
}

Task<JobOrder> order_for(Call& call, BrowserKind kind, std::string folder,
                         std::shared_ptr<Turns::Turn> turn) {
  const Settings& settings = call.settings();
  const std::string program =
      CO_TRY(pinned_or_trusted(settings.browser.program, "browser.program",
                               {"chromium", "google-chrome-stable", "google-chrome", "chromium-browser"},
                               "The owner can install the package chromium, or Chrome.",
                               call.snapshot().program_environment.at("PATH"), call.paths()));
  // The last process on the lasting profile may still be saving it.
  if (kind.is_lasting) *turn = CO_TRY(co_await call.take_turn("the lasting browser profile"));
  const std::string profile =
      kind.is_lasting ? call.context.home.browser_profile() : os::join(folder, "profile");
  std::vector<os::PathRule> grants;
  for (const std::string& own : {folder, profile}) {
    CO_TRY(os::make_folders(own, os::private_folder));
    grants.push_back({own, os::Access::writable, {}, false});
  }
  // In /tmp, any job could reach the socket by which Chromium takes URLs to open.
  JobOrder order{{.arguments = {"/bin/sh", "-c", R"(exec "$@" 3<&0 4>&1 </dev/null >&2)", "sh", program,
                                "--user-data-dir=" + profile},
                  .environment = {{"HOME", folder}, {"XDG_CONFIG_HOME", folder}, {"TMPDIR", "/dev/shm"}},
                  .folder = kind.network.empty() ? "/" : kind.network}};
  // Debian's is a script, and what it runs sees the lasting profile.
  order.program.environment["PATH"] =
      trusted_search_path(call.snapshot().program_environment.at("PATH"), call.paths());
  auto& arguments = order.program.arguments;
  for (const std::string_view flag : text::split(usual_flags, ' ')) arguments.emplace_back(flag);
  // On every host, as any name may lead to loopback.
  if (const auto dashboard = net::Url::parse(call.context.presence.dashboard_url))
    arguments.push_back(fmt::format("--host-resolver-rules=MAP *:{} ~NOTFOUND", dashboard->port));
  // Left to itself, Chromium keeps more addresses from the proxy than jobs do, allowed ones included.
  if (settings.security.mode == Mode::strict && settings.security.sandbox != Switch::off &&
      !call.context.workspace)
    arguments.insert(arguments.end(),
                     {fmt::format("--proxy-server=127.0.0.1:{}", os::proxy_port),
                      "--proxy-bypass-list=<-loopback>;localhost;*.localhost;127.0.0.1;[::1]"});
  if (settings.security.sandbox == Switch::off && os::own_uid() == 0) arguments.emplace_back("--no-sandbox");
  if (settings.browser.is_visible) {
    CO_TRY(show_window(call, order, grants));
  } else {
    arguments.insert(arguments.end(), {"--headless", "--disable-gpu", "--hide-scrollbars"});
  }
  call.set_paths(call.paths().with(std::move(grants)));
  co_return order;
}

}  // namespace

std::string confinement_of(const Settings& settings) {
  const Settings::Security& security = settings.security;
  return json::object_of("strict", security.mode == Mode::strict, "sandbox", security.sandbox, "hidden",
                         security.hidden_paths, "allowed", security.allowed_directories, "hosts",
                         security.allowed_hosts, "browser", settings.browser);
}

Result<std::unique_ptr<PipedProgram>> launch(Context& context, const BrowserKind& kind,
                                             const std::string& folder,
                                             const std::function<void(Result<json::Document>)>& hear) {
  const auto on_message = [hear](const text::LineSplitter::Line& line) {
    static const RE2 surrogate(R"(\\ud[89a-f][0-9a-f]{2})");
    static const RE2 id(R"(^\{"id":(\d+))");
    auto message = json::Document::parse(line.text, json::Origin::own);
    // A page's strings may hold half a character.
    if (!message) {
      std::string text(line.text);
      if (RE2::GlobalReplace(&text, surrogate, "?") > 0)
        message = json::Document::parse(text, json::Origin::own);
    }
    if (std::string number; !message && RE2::PartialMatch(line.text, id, &number))
      message = json::Document::parse(
          fmt::format(R"({{"id":{},"error":{{"message":"its answer is too large"}}}})", number));
    if (message) hear(std::move(message));
  };
  const auto on_end = [hear, folder](const Result<std::string>& ending) {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
    if (!ending) return hear(std::unexpected(ending.error()));
    hear(fail(codes::browser, "The browser {}\nIts tabs are gone; browser_open starts it again.",
              text::abridge(*ending, 600)));
  };
  return PipedProgram::start(context, {{"browser", "gateway", "browser"},
                                       "browser",
                                       {},
                                       [kind, folder, turn = std::make_shared<Turns::Turn>()](Call& call) {
                                         return order_for(call, kind, folder, turn);
                                       },
                                       text::LineSplitter(max_message_bytes, '\0'),
                                       Millis(kind.is_lasting ? 3000 : 0),
                                       on_message,
                                       on_end});
}

}  // namespace deskhand::browser
