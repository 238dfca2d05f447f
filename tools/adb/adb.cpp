#include "tools/adb/adb.hpp"

#include <re2/re2.h>

#include "actors/job/step.hpp"
#include "base/os/saving.hpp"
#include "base/os/sockets.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "config/protected_paths.hpp"

namespace deskhand::tools::adb {
namespace {

/// Any command can reach the server, and through a made-up device have it connect to any socket that it sees.
/// So it is a job in the sandbox too, with a home of its own for its keys.
Task<> ensure_server(Call& call, std::string program) {
  const auto port = static_cast<uint16_t>(call.settings().adb.port);
  const auto turn = CO_TRY(co_await call.take_turn("the adb server"));
  if (!os::is_port_free(port)) co_return {};
  const std::string home = call.context.home.android();
  const std::string owners_key = os::join(call.context.home.user, ".android/adbkey");
  CO_TRY(os::make_folders(home, os::private_folder));
  const os::PathRules usual = call.paths();
  call.set_paths(call.snapshot().paths->with(
      {{home, os::Access::writable, {}, false}, {owners_key, os::Access::read_only}}));
  const auto server = co_await JobHandle::start(
      call,
      {.program = {.arguments = {"/bin/sh", "-c", R"(exec "$0" -L "$1" fork-server server --reply-fd 3 3>&1)",
                                 program, fmt::format("tcp:{}", port)},
                   .environment = {{"HOME", home}, {"TMPDIR", home}, {"ADB_VENDOR_KEYS", owners_key}},
                   .folder = "/"},
       .title = "The adb server",
       .confinement = {.is_apart = true},
       .cover = Cover::none});
  call.set_paths(usual);
  if (!server) co_return std::unexpected(server.error());
  CO_TRY(co_await server->await_output(call, call.deadline, 0));
  const std::string words = CO_TRY(output_of(*server));
  co_return words.starts_with("OK") ? Result<>()
                                    : fail(codes::device, "The adb server did not start. {}", words);
}

Task<std::string> ready_program(Call& call) {
  std::string program = CO_TRY(pinned_or_trusted(
      call.settings().adb.program, "adb.program", {"adb"}, "The owner can install the package adb.",
      call.snapshot().program_environment.at("PATH"), *call.snapshot().paths));
  CO_TRY(co_await ensure_server(call, program));
  co_return program;
}

JobOrder order_of(const Call& call, const std::string& program, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program, "-P", std::to_string(call.settings().adb.port)});
  // adb runs a program that a file in its home names.
  return {
      .program = {.arguments = std::move(arguments), .environment = {{"HOME", "/dev/shm"}}, .folder = "/"},
      .confinement = {.is_apart = true},
      .cover = Cover::none};
}

Task<std::string> run_order(Call& call, JobOrder order) {
  co_return output_of(CO_TRY(co_await run_step(call, std::move(order), codes::device)));
}

Task<std::vector<Listed>> list_with(Call& call, std::string program) {
  static const RE2 entry(
      R"((?m)^(\S+) +(device|offline|unauthorized|authorizing|connecting|no permissions|recovery|sideload|bootloader|rescue)\b(?:.* model:(\S+))?)");
  const std::string listing = CO_TRY(co_await run_order(call, order_of(call, program, {"devices", "-l"})));
  std::vector<Listed> devices;
  re2::StringPiece rest(listing);
  for (Listed device; RE2::FindAndConsume(&rest, entry, &device.serial, &device.state, &device.model);)
    devices.push_back(device);
  co_return devices;
}

Result<std::string> chosen_among(const std::vector<Listed>& devices, const std::string& serial) {
  std::vector<std::string_view> serials;
  serials.reserve(devices.size());
  for (const Listed& device : devices) serials.emplace_back(device.serial);
  if (serial.empty() && devices.size() > 1)
    return fail(codes::invalid, "Several devices are connected. Give one as serial: {}.",
                fmt::join(serials, ", "));
  const auto device = serial.empty() ? devices.begin() : std::ranges::find(devices, serial, &Listed::serial);
  if (device == devices.end())
    return fail(codes::device,
                "{} connected. Ask the owner to plug it in, with USB debugging on, and try again.",
                serial.empty() ? "No device is" : json::quote(text::abridge(serial, 100)) + " is not");
  if (device->state == "device") return device->serial;
  return fail(codes::device, "{} is {}. Ask the owner to {}, and try again.", device->serial, device->state,
              device->state == "unauthorized" ? "allow USB debugging on its screen" : "connect it again");
}

}  // namespace

Task<std::vector<Listed>> list_devices(Call& call) {
  co_return co_await list_with(call, CO_TRY(co_await ready_program(call)));
}

Task<Device> Device::take(Call& call, std::string serial) {
  Device device(call);
  device.program_ = CO_TRY(co_await ready_program(call));
  device.serial_ = CO_TRY(chosen_among(CO_TRY(co_await list_with(call, device.program_)), serial));
  device.screen_ = CO_TRY(co_await call.wait(TakeDevice{device.serial_}));
  co_return device;
}

JobOrder Device::order(std::vector<std::string> arguments) const {
  // `adb shell` exits with 0 when the device goes in the middle.
  constexpr const char* script = R"("$0" "$@" && exec "$0" "$1" "$2" "$3" "$4" get-state >/dev/null)";
  arguments.insert(arguments.begin(), {"-s", serial_});
  JobOrder order = order_of(call_, program_, std::move(arguments));
  order.program.arguments.insert(order.program.arguments.begin(), {"/bin/sh", "-c", script});
  return order;
}

Task<std::string> Device::run_there(std::vector<std::string> words) const {
  std::ranges::transform(words, words.begin(), text::shell_word);
  // Only this shows that the output is whole.
  constexpr std::string_view end_mark = "deskhand-end-of-output";
  const std::string command = fmt::format("{} && echo -n {}", fmt::join(words, " "), end_mark);
  std::string output = CO_TRY(
      co_await run_order(call_, order_of(call_, program_, {"-s", serial_, "shell", "-n", "--", command})));
  if (!output.ends_with(end_mark))
    co_return fail(codes::device, "{} was disconnected. Ask the owner to connect it again, and try again.",
                   serial_);
  output.resize(output.size() - end_mark.size());
  co_return output;
}

}  // namespace deskhand::tools::adb
