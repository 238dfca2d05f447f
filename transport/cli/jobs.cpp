#include "base/crypto.hpp"
#include "base/os/terminal.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {
namespace {

constexpr char detach_key = '\x1D';  // Ctrl-]

/// Copies the job's output until it ends, through restarts of the gateway. Returns how it ended.
Result<std::string> follow(OwnerClient& client, const std::string& id) {
  for (int64_t offset = 0;;) {
    if (!client.is_running()) TRY(client.start());
    const auto part = client.call("jobs.follow", json::object_of("processId", id, "offset", offset));
    if (!part && part.error().code == codes::busy) continue;
    if (!part) return std::unexpected(part.error());
    const json::View facts = part->root();
    TRY(os::write_all(1, crypto::from_base64(facts["output"].text()).value_or("")));
    if (facts["last"].boolean() == true) {
      return fmt::format("[{}{}]\n", facts["status"].text(),
                         facts["exitCode"].is_null() ? "" : ", exit " + facts["exitCode"].dump());
    }
    offset = facts["nextOffset"].integer().value_or(offset);
  }
}

}  // namespace

Result<> jobs_list(OwnerClient& client, const Options& options) {
  const json::Document answer = TRY(client.call("jobs.list", json::object_of("limit", int64_t{1000})));
  print_table(answer.root()["jobs"], options.json, "No jobs.", {"ID", "STATUS", "EXIT", "STARTED", "COMMAND"},
              [](json::View job) -> Row {
                return {std::string(job["processId"].text()), std::string(job["status"].text()),
                        job["exitCode"].is_null() ? "" : job["exitCode"].dump(),
                        std::string(job["createdAt"].text()), one_line(job["command"].text(), 80)};
              });
  return {};
}

Result<> jobs_tail(OwnerClient& client, const Options& options) {
  return os::write_all(2, TRY(follow(client, options.name)));
}

Result<> jobs_attach(OwnerClient& client, const Options& options) {
  TRY(client.start());
  // Typing nothing fails in the same cases as typing would, before the terminal is changed.
  const bool has_terminal =
      TRY(client.call("jobs.type", json::object_of("processId", options.name, "input", "")))
          .root()["pty"]
          .boolean() == true;
  TRY(os::write_all(2, has_terminal ? "[Attached. Ctrl-] detaches.]\n" : "[Attached. Ctrl-C detaches.]\n"));
  const auto mode =
      has_terminal ? std::make_shared<std::optional<os::TerminalMode>>(os::TerminalMode::Keys::raw) : nullptr;
  // Nothing can interrupt its read of the keyboard, so it is left to end with the process.
  std::thread([home = client.home(), families = client.families(), id = options.name, mode] {
    OwnerClient typist(home, families);
    for (std::string keys; !(keys = os::read_some(0)).empty(); typist.let_go()) {
      const size_t detach = mode ? keys.find(detach_key) : std::string::npos;
      std::ignore = typist.call(
          "jobs.type", json::object_of("processId", id, "input", crypto::base64(keys.substr(0, detach))));
      if (detach == std::string::npos) continue;
      mode->reset();
      std::_Exit(EXIT_SUCCESS);
    }
  }).detach();
  const auto ending = follow(client, options.name);
  if (mode) mode->reset();
  return os::write_all(2, TRY(ending));
}

Result<> jobs_stop(OwnerClient& client, const Options& options) {
  say(fmt::format(
      "Job {} is {}.", options.name,
      TRY(client.call("jobs.stop", json::object_of("processId", options.name))).root()["status"].text()));
  return {};
}

}  // namespace deskhand::transport::cli
