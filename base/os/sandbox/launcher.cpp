#include "base/os/sandbox/launcher.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/os/job/keeper.hpp"
#include "base/os/paths.hpp"
#include "base/os/sandbox/layout.hpp"
#include "base/os/sandbox/spawner.hpp"
#include "base/text/strings.hpp"

namespace deskhand::os {

struct Launcher::Spawner {
  Fd socket;
  std::shared_ptr<const PrivateNetwork> network;
};

namespace {

constexpr int program_fd = spawner_socket + 1;
constexpr int options_fd = program_fd + 1;
constexpr int first_layout_fd = options_fd + 1;

/// Waits until the spawner is ready, and returns the socket to it.
Result<Fd> start_spawner(const Fd& own_program, const Layout* layout, const PrivateNetwork* network) {
  auto [ours, theirs] = TRY(packet_pair());
  const Fd complaints = TRY(memory_file());
  Command command{{fmt::format("/proc/self/fd/{}", program_fd), std::string(spawner_argument)},
                  {{"OWNER_UID", std::to_string(getuid())}, {"OWNER_GID", std::to_string(getgid())}},
                  {-1, -1, complaints.get(), theirs.get(), own_program.get()}};
  Fd options;
  if (layout != nullptr) {
    // Never from PATH, where a caller could have put one.
    const std::string bubblewrap =
        find_program("bwrap", "/usr/bin:/usr/local/bin:/run/current-system/sw/bin");
    if (bubblewrap.empty()) return fail(codes::no_sandbox, "bubblewrap is not installed");
    options =
        TRY(memory_file(fmt::format("{}{}", fmt::join(layout->arguments, std::string_view("\0", 1)), '\0')));
    command.fds.push_back(options.get());
    for (const Fd& fd : layout->fds) command.fds.push_back(fd.get());
    command.arguments.insert(command.arguments.begin(),
                             {bubblewrap, "--unshare-user", "--unshare-ipc", "--uid", "0", "--gid", "0",
                              "--cap-add", "ALL", "--args", std::to_string(options_fd)});
    command.arguments.emplace_back(spawner_confined);
  }
  if (network != nullptr) command.namespaces = {network->user_namespace.get(), network->net_namespace.get()};
  TRY(spawn(command));
  theirs = {};
  const std::string answer = receive_packet(ours.get()).bytes;
  if (answer == spawner_ready) return std::move(ours);
  return fail(codes::no_sandbox, "{}", text::trim(answer + read_at(complaints.get(), 0, 1000).value_or("")));
}

}  // namespace

Launcher::Launcher(const std::string& own_program)
    : own_program_(open(own_program.c_str(), O_PATH | O_CLOEXEC)) {}

Result<std::shared_ptr<Launcher::Spawner>> Launcher::spawner_for(const Enclosure& enclosure, bool rebuild) {
  const std::lock_guard lock(mutex_);
  if (!rebuild && recent_ && recent_->enclosure == enclosure && !recent_->witnesses.changed()) {
    if (const auto* warm = warm_.find(recent_->signature)) return *warm;
  }
  const Layout layout =
      enclosure.rules ? TRY(lay_out(*enclosure.rules, first_layout_fd, enclosure.is_apart)) : Layout{};
  recent_ = {enclosure, layout.witnesses,
             fmt::format("{}{}{}", layout.signature, enclosure.is_apart, fmt::ptr(enclosure.network.get()))};
  if (const auto* warm = warm_.find(recent_->signature); warm != nullptr && !rebuild) return *warm;
  Fd socket = TRY(start_spawner(own_program_, enclosure.rules ? &layout : nullptr, enclosure.network.get()));
  return warm_.put(recent_->signature,
                   std::make_shared<Spawner>(Spawner{std::move(socket), enclosure.network}));
}

Result<Fd> Launcher::launch(const Program& program, const Enclosure& enclosure, const JobFiles& files) {
  auto [ours, theirs] = TRY(packet_pair());
  const Fd packed = TRY(memory_file(program.pack()));
  std::string roles = {keeper_fd::program, keeper_fd::output, keeper_fd::gateway};
  std::vector<int> fds = {packed.get(), files.output->file().get(), theirs.get()};
  if (files.errors != nullptr) {
    roles += keeper_fd::errors;
    fds.push_back(files.errors->file().get());
  }
  const Fd listener = files.socket_path.empty() ? Fd() : TRY(listen_at(files.socket_path, Framing::packets));
  if (listener) {
    roles += keeper_fd::listener;
    fds.push_back(listener.get());
  }
  if (files.streams[0]) {
    roles += {keeper_fd::own_input, keeper_fd::own_output};
    fds.insert(fds.end(), {files.streams[0].get(), files.streams[1].get()});
  }
  const auto send = [&](bool rebuild) -> Result<> {
    return send_packet(TRY(spawner_for(enclosure, rebuild))->socket.get(), roles, fds);
  };
  // A warm sandbox may have died, and a file may vanish while a new one is built. Neither ran anything.
  if (!send(false)) TRY(send(true));
  return std::move(ours);
}

}  // namespace deskhand::os
