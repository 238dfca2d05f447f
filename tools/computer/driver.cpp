#include "tools/computer/driver.hpp"

#include <re2/re2.h>

#include "actors/job/step.hpp"
#include "base/os/sockets.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "config/program_environment.hpp"
#include "config/protected_paths.hpp"

namespace deskhand::tools::computer {
namespace {

/// Each app's name and its desktop entry. One that callers could have written would run anything.
std::map<std::string, std::string> installed_apps(const Call& call) {
  static const RE2 name(R"((?m)^Name *= *(.*\S))");
  static const RE2 unlisted(R"((?m)^(NoDisplay|Hidden) *= *true)");
  const std::string system = os::variable("XDG_DATA_DIRS");
  std::vector<std::string> folders =
      with_moved_places("~/.local/share/applications", call.context.home.user, os::own_environment());
  for (const std::string_view folder :
       text::split(system.empty() ? "/usr/local/share:/usr/share" : std::string_view(system), ':'))
    folders.push_back(os::join(folder, "applications"));
  std::map<std::string, std::string> apps;
  for (const std::string& folder : folders) {
    for (const os::Entry& entry : os::list_folder(os::real_path(folder).value_or("/nowhere"))) {
      const std::string path = os::join(folder, entry.name);
      if (!path.ends_with(".desktop") || !is_beyond_callers(path, *call.snapshot().paths)) continue;
      const std::string content = os::read_trusted(path).value_or("");
      if (std::string found;
          RE2::PartialMatch(content, name, &found) && !RE2::PartialMatch(content, unlisted))
        apps.emplace(found, path);
    }
  }
  return apps;
}

}  // namespace

Result<Key> Key::named(const std::string& name) {
  static const std::map<std::string, Key> keys = {{"enter", {"Return", "kp:return"}},
                                                  {"return", {"Return", "kp:return"}},
                                                  {"tab", {"Tab", "kp:tab"}},
                                                  {"space", {"space", "kp:space"}},
                                                  {"escape", {"Escape", "kp:esc"}},
                                                  {"esc", {"Escape", "kp:esc"}},
                                                  {"backspace", {"BackSpace", "kp:delete"}},
                                                  {"delete", {"Delete", "kp:fwd-delete"}},
                                                  {"home", {"Home", "kp:home"}},
                                                  {"end", {"End", "kp:end"}},
                                                  {"pageup", {"Prior", "kp:page-up"}},
                                                  {"pagedown", {"Next", "kp:page-down"}},
                                                  {"up", {"Up", "kp:arrow-up"}},
                                                  {"down", {"Down", "kp:arrow-down"}},
                                                  {"left", {"Left", "kp:arrow-left"}},
                                                  {"right", {"Right", "kp:arrow-right"}}};
  static const RE2 function_key("f([1-9]|1[0-6])");
  static const RE2 filler("[-_]|arrow");
  if (name.size() == 1 && name[0] > ' ' && name[0] <= '~')
    return Key{std::isalnum(name[0]) != 0 ? name : fmt::format("0x{:x}", name[0]), "t:" + name};
  std::string plain = text::ascii_lower(name);
  RE2::GlobalReplace(&plain, filler, "");
  if (RE2::FullMatch(plain, function_key)) return Key{"F" + plain.substr(1), "kp:" + plain};
  if (const auto found = keys.find(plain); found != keys.end()) return found->second;
  std::vector<std::string_view> names;
  names.reserve(keys.size());
  for (const auto& [known, key] : keys) names.emplace_back(known);
  return fail(
      codes::invalid,
      "Unknown key {}. Give one ASCII character, f1 to f16, {}; ctrl and the like go in \"modifiers\".",
      json::quote(name), fmt::join(names, ", "));
}

Result<std::unique_ptr<Driver>> Driver::open(Call& call) {
  const Settings::Computer& settings = call.settings().computer;
  if (epoch_ms() >= settings.until_ms)
    return fail(codes::not_ready,
                "Desktop control is off. It equals the owner's own hands, so only the owner can turn it on, "
                "for a time: `deskhand desktop on`.");
  const bool is_automatic = settings.driver == DesktopDriver::automatic;
  if (settings.driver == DesktopDriver::macos) return macos_driver(call);
  const bool wants_wayland = settings.driver == DesktopDriver::wayland;
  if ((wants_wayland || is_automatic) && !os::variable("WAYLAND_DISPLAY").empty())
    return wayland_driver(call);
  if (!wants_wayland && !os::variable("DISPLAY").empty()) return x11_driver(call);
  return fail(
      codes::desktop,
      "The gateway was started without a display. The owner can run `deskhand restart` on the desktop.");
}

Result<os::Program> Driver::program_for(std::vector<std::string> words) const {
  static const std::map<std::string, std::string> packages = {
      {"xwd", "x11-apps"}, {"wl-copy", "wl-clipboard"}, {"gio", "libglib2.0-bin"}};
  const os::PathRules& rules = *call_.snapshot().paths;
  os::Program program{std::move(words), session_environment(os::own_environment()), "/"};
  const std::string& path = program.environment["PATH"] =
      trusted_search_path(call_.snapshot().program_environment.at("PATH"), rules);
  std::string& name = program.arguments[0];
  name = TRY(pinned_or_trusted("", "", {name},
                               fmt::format("The owner can install the package {}.",
                                           packages.contains(name) ? packages.at(name) : name),
                               path, rules));
  program.environment["LC_ALL"] = "C.UTF-8";
  return program;
}

Task<std::string> Driver::run(std::vector<std::string> words, std::string input) {
  JobOrder order{.program = CO_TRY(program_for(std::move(words))),
                 .confinement = {.is_exempt = true},
                 .most_output_bytes = 512 << 20};
  order.program.input = std::move(input);
  co_return output_of(CO_TRY(co_await run_step(call_, std::move(order), codes::desktop)));
}

Task<> Driver::run_lingering(std::vector<std::string> words, std::string input) {
  JobOrder order{.program = CO_TRY(program_for(std::move(words))),
                 .title = "Keep the clipboard",
                 .confinement = {.is_exempt = true},
                 .cover = Cover::none};
  order.program.input = std::move(input);
  const JobHandle job = CO_TRY(co_await JobHandle::start(call_, std::move(order)));
  CO_TRY(co_await job.await_program_exit(call_, call_.deadline));
  if (job.state().exit_code == 0) co_return {};
  co_return fail(codes::desktop, "The clipboard cannot be set: {}", output_of(job).value_or(""));
}

Task<std::vector<std::string>> Driver::apps() {
  std::vector<std::string> names;
  for (const auto& [name, path] : installed_apps(call_)) names.push_back(name);
  co_return names;
}

Task<> Driver::open_app(std::string name) {
  const std::string wanted = text::ascii_lower(name);
  const auto all = installed_apps(call_);
  std::vector<std::string_view> names;
  for (const auto& [known, path] : all) {
    names.emplace_back(known);
    if (text::ascii_lower(known) != wanted && text::ascii_lower(os::name_in(path)) != wanted + ".desktop")
      continue;
    // It is the owner's app from now on, and no job that `deskhand stop` would end.
    const os::Program launcher = CO_TRY(program_for({"gio", "launch", path}));
    auto [ours, theirs] = CO_TRY(os::stream_pair());
    os::Command command{{"/bin/sh", "-c", R"("$@" 3>&- && echo started >&3)", "sh"},
                        os::own_environment(),
                        {-1, -1, -1, theirs.get()}};
    std::ranges::copy(launcher.arguments, std::back_inserter(command.arguments));
    command.environment["PATH"] = launcher.environment.at("PATH");
    CO_TRY(os::spawn(command));
    theirs = {};
    if (!os::read_some(ours.get()).empty()) co_return {};
    co_return fail(codes::desktop, "{} did not start. The owner can see why with `gio launch {}`.",
                   json::quote(known), path);
  }
  co_return fail(codes::not_found, "No app is called {}.{} computer_info lists them.", json::quote(name),
                 text::did_you_mean(name, names));
}

}  // namespace deskhand::tools::computer
