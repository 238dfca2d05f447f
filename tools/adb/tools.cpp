#include <re2/re2.h>

#include "base/text/strings.hpp"
#include "config/command_screen.hpp"
#include "tools/adb/adb.hpp"
#include "tools/adb/screen.hpp"
#include "tools/families.hpp"
#include "tools/files/saving.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/running.hpp"

namespace deskhand::tools {
namespace adb {
namespace {

/// It may take longer than a call, so it is a job, and the device is not held for it.
Task<Text<JobFacts>> run_as_job(Call& call, std::string serial, std::vector<std::string> arguments,
                                bool changes_screen, bool waits = true) {
  const std::string title = fmt::format("adb {}", fmt::join(arguments, " "));
  JobOrder order;
  {
    const Device device = CO_TRY(co_await Device::take(call, std::move(serial)));
    if (changes_screen) device.screen().points.clear();
    order = device.order(std::move(arguments));
  }
  order.title = title;
  order.program.time_limit_ms = waits ? call.settings().security.command_timeout_ms : 0;
  const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(order)));
  if (waits) CO_TRY(co_await see_through(call, job));
  co_return output_overview(call, job, std::nullopt);
}

Result<> check_device_path(const std::string& path) {
  return path.starts_with('/') ? Result<>() : fail(codes::invalid, "\"devicePath\" must start with /.");
}

struct Devices : ForDevice {
  static constexpr ToolInfo info{
      "adb_devices", Risk::read, Profile::full,
      "List Android devices. Of one, also the screen size, the activity in front and, if asked, the apps."};
  bool lists_apps = false;

  void describe(json::Fields& fields) {
    ForDevice::describe(fields);
    fields.optional("apps", lists_apps);
  }

  Task<Text<>> run(Call& call) const {
    static const RE2 size(R"((?s).*size: (\d+x\d+))");
    static const RE2 activity(R"(ResumedActivity.* ([\w.]+/[\w.$]+))");
    const auto devices = CO_TRY(co_await list_devices(call));
    std::string lines = devices.empty() ? "No device is connected.\n" : "";
    for (const Listed& each : devices)
      lines += fmt::format("{} {} {}\n", each.serial, each.state, each.model);
    if (serial.empty() && !lists_apps && (devices.size() != 1 || devices[0].state != "device"))
      co_return Text<>{lines};
    const Device device = CO_TRY(co_await Device::take(call, serial));
    const std::string facts = CO_TRY(co_await device.run_there(
        {"sh", "-c", "wm size; dumpsys activity activities | grep ResumedActivity; true"}));
    if (std::string found; RE2::PartialMatch(facts, size, &found))
      lines += fmt::format("Screen: {}\n", found);
    if (std::string found; RE2::PartialMatch(facts, activity, &found))
      lines += fmt::format("In front: {}\n", found);
    if (lists_apps)
      lines += "Apps:\n" + text::replace_all(CO_TRY(co_await device.run_there({"pm", "list", "packages"})),
                                             "package:", "");
    co_return Text<>{lines};
  }
};

enum class Action : uint8_t { start, stop, install, uninstall };
DESKHAND_ENUM_NAMES(Action, "start", "stop", "install", "uninstall");

struct App : ForDevice {
  static constexpr ToolInfo info{"adb_app", Risk::execute, Profile::full,
                                 "Start, stop, install or uninstall an Android app."};
  Action action = Action::start;
  std::string package;
  std::optional<ReadablePath> path;

  void describe(json::Fields& fields) {
    ForDevice::describe(fields);
    fields.required("action", action);
    fields.optional("package", package, "To start, also package/activity.");
    fields.optional("path", path, "The APK.");
  }

  Task<Text<JobFacts>> run(Call& call) const {
    static const RE2 name(R"([a-zA-Z][\w.]*(/[\w.$]+)?)");
    if (action == Action::install) {
      if (!path) co_return fail(codes::invalid, "install needs \"path\".");
      // A streamed install needs a service that some devices announce and lack.
      co_return co_await run_as_job(call, serial, {"install", "--no-streaming", "-r", path->real}, true);
    }
    if (!RE2::FullMatch(package, name) || (action != Action::start && package.contains('/')))
      co_return fail(codes::invalid, "{} needs \"package\", such as com.example.app.", name_of(action));
    const std::string_view command = action == Action::stop        ? "am force-stop"
                                     : action == Action::uninstall ? "pm uninstall"
                                     : package.contains('/')
                                         ? "am start -n"
                                         : "monkey -c android.intent.category.LAUNCHER -p";
    co_return co_await run_as_job(call, serial,
                                  {"shell", "-n", "--",
                                   fmt::format("{} {}{}", command, text::shell_word(package),
                                               command.starts_with("monkey") ? " 1" : "")},
                                  true);
  }
};

struct Push : ForDevice {
  static constexpr ToolInfo info{"adb_push", Risk::execute, Profile::full,
                                 "Copy a file or directory to an Android device."};
  ReadablePath local;
  std::string remote;

  void describe(json::Fields& fields) {
    ForDevice::describe(fields);
    fields.required("localPath", local);
    fields.required("devicePath", remote);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    CO_TRY(check_device_path(remote));
    co_return co_await run_as_job(call, serial, {"push", local.real, remote}, false);
  }
};

struct Pull : ForDevice {
  static constexpr ToolInfo info{"adb_pull", Risk::execute, Profile::full,
                                 "Copy one file from an Android device."};
  std::string remote;
  WritablePath local;
  bool overwrite = false;

  void describe(json::Fields& fields) {
    ForDevice::describe(fields);
    fields.required("devicePath", remote);
    fields.required("localPath", local);
    fields.optional("overwrite", overwrite);
  }

  /// `adb pull` would remove the old file first, and leave half a new one if the device went.
  Task<Saved> run(Call& call) const {
    CO_TRY(check_device_path(remote));
    CO_TRY(check_may_replace(local.real, overwrite));
    const Device device = CO_TRY(co_await Device::take(call, serial));
    const std::string bytes = CO_TRY(co_await device.run_there({"cat", remote}));
    CO_TRY(save_bytes(call, local.real, bytes, overwrite));
    co_return Saved{local.real, std::ssize(bytes)};
  }
};

struct Shell : ForDevice {
  static constexpr ToolInfo info{"adb_shell", Risk::execute, Profile::full,
                                 "Run a command in an Android device's shell. A long one goes on as a job."};
  std::string command;

  void describe(json::Fields& fields) {
    ForDevice::describe(fields);
    fields.required("command", command).within(1, 60'000);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    static const std::vector<std::string> blocked = {"wipe", "format", "fastboot", "recovery"};
    static const RE2 clearing(R"(\b(pm|cmd[\s'"]+package)[\s'"]+clear\b)");
    const std::string refused =
        RE2::PartialMatch(command, clearing) ? "pm clear" : CO_TRY(screen_command(command, blocked)).blocked;
    if (!refused.empty())
      co_return fail(codes::command_denied, "`{}` destroys data on a device, and is refused.", refused);
    co_return co_await run_as_job(call, serial, {"shell", "-n", "--", command}, true);
  }
};

struct Logcat : ForDevice {
  static constexpr ToolInfo info{
      "adb_logcat", Risk::draft, Profile::full,
      "An Android device's last log lines. With follow, a job to read with shell_get_output."};
  int64_t lines = 200;
  std::string filter;
  bool follows = false;

  void describe(json::Fields& fields) {
    ForDevice::describe(fields);
    fields.optional("lines", lines).within(1, 2000);
    fields.optional("filter", filter, "Such as MyTag:D *:S").within(0, 1000);
    fields.optional("follow", follows);
  }

  Task<Text<JobFacts>> run(Call& call) const {
    std::string command = fmt::format("logcat -{} {}", follows ? 'T' : 't', lines);
    for (const std::string_view word : text::split(filter, ' ')) {
      if (word.starts_with('-'))
        co_return fail(codes::invalid, "\"filter\" takes TAG:LEVEL words, and no options.");
      if (!word.empty()) command += " " + text::shell_word(word);
    }
    co_return co_await run_as_job(call, serial, {"shell", "-n", "--", command}, false, !follows);
  }
};

}  // namespace
}  // namespace adb

Family adb_family() {
  using namespace adb;
  Family family{"adb",
                2,
                {declare<Devices>(), declare<App>(), declare<Push>(), declare<Pull>(), declare<Shell>(),
                 declare<Logcat>()}};
  std::ranges::copy(screen_tools(), std::back_inserter(family.tools));
  return family;
}

}  // namespace deskhand::tools
