#include "base/os/sandbox/spawner.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/os/job/keeper.hpp"
#include "base/os/process.hpp"
#include "base/os/sandbox/namespaces.hpp"

namespace deskhand::os {
namespace {

/// What a program enters just before it starts.
struct Confinement {
  Fd user_namespace;
  Fd scope;
  bool is_root = false;

  bool enter(const Program& program) const {
    const __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    const std::array<__user_cap_data_struct, 2> no_capabilities{};
    syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr);  // leaves the owner's keyring behind
    return setns(user_namespace.get(), CLONE_NEWUSER) == 0 &&
           syscall(SYS_capset, &header, &no_capabilities) == 0 &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           (!scope || program.draws_on_x11 || syscall(SYS_landlock_restrict_self, scope.get(), 0) == 0);
  }
};

Result<Fd> make_scope() {
  if (!can_scope_sockets()) return Fd();
  // Debian 12's headers predate scoping: no file or network rule, then abstract sockets and signals.
  const std::array<uint64_t, 3> ruleset = {0, 0, 0b11};
  return own(syscall(SYS_landlock_create_ruleset, &ruleset, sizeof ruleset, 0), "create",
             "a Landlock ruleset");
}

Result<Confinement> prepare_confinement() {
  const auto id = [](const std::string& name) { return static_cast<uint32_t>(std::stoul(variable(name))); };
  const bool is_root = id("OWNER_UID") == 0;
  const auto shown = [&](const std::string& name) { return is_root ? root_stand_in : id(name); };
  Fd user_namespace = TRY(make_program_namespace(shown("OWNER_UID"), shown("OWNER_GID")));
  return Confinement{std::move(user_namespace), TRY(make_scope()), is_root};
}

/// Gives the keeper's new PID namespace a /proc and terminals of its own.
Result<> mount_private_parts(bool is_root) {
  constexpr unsigned long harmless = MS_NOSUID | MS_NOEXEC;
  TRY(check(mount("proc", "/proc", "proc", harmless | MS_NODEV, nullptr), "mount", "/proc"));
  TRY(check(mount("devpts", "/dev/pts", "devpts", harmless, "ptmxmode=0666,mode=620"), "mount", "/dev/pts"));
  if (!is_root) return {};
  // The kernel lets the owner of these change it, with or without capabilities.
  for (const char* path : {"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs",
                           "/proc/acpi", "/proc/scsi"}) {
    if (mount(path, path, nullptr, MS_BIND, nullptr) != 0 && errno == ENOENT) continue;
    TRY(check(mount(nullptr, path, nullptr, MS_BIND | MS_REMOUNT | MS_RDONLY | MS_NODEV | harmless, nullptr),
              "protect", path));
  }
  return {};
}

/// Runs in the forked keeper. Writing to `taken` asks the spawner for the next one.
Result<> await_request(const Confinement* confinement, Fd taken, bool is_first) {
  if (confinement != nullptr) TRY(mount_private_parts(confinement->is_root));
  if (is_first) TRY(send_packet(spawner_socket, spawner_ready));
  Packet request = receive_packet(spawner_socket);
  if (request.bytes.empty()) return {};
  close(spawner_socket);
  std::ignore = send_packet(taken.get(), "taken");
  taken = {};
  keep_job(std::move(request), [confinement](const Program& program) {
    return confinement == nullptr || confinement->enter(program);
  });
}

Result<> serve(bool confined) {
  close_range(spawner_socket + 1, ~0U, 0);
  const Confinement confinement = confined ? TRY(prepare_confinement()) : Confinement{};
  forbid_inspection();
  for (bool is_first = true;; is_first = false) {
    auto [ours, theirs] = TRY(packet_pair());
    const long keeper = syscall(SYS_clone, SIGCHLD | (confined ? CLONE_NEWPID | CLONE_NEWNS : 0), nullptr,
                                nullptr, nullptr, nullptr);
    TRY(check(keeper, "create", "a job's namespaces"));
    if (keeper == 0) return await_request(confined ? &confinement : nullptr, std::move(theirs), is_first);
    theirs = {};
    if (receive_packet(ours.get()).bytes.empty()) return {};
  }
}

}  // namespace

bool can_scope_sockets() {
  constexpr long first_with_scopes = 6;
  return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) >=
         first_with_scopes;
}

void run_spawner(bool confined) {
  prctl(PR_SET_NAME, "deskhand-keeper");
  if (const auto served = serve(confined); !served)
    std::ignore = send_packet(spawner_socket, served.error().message);
  _exit(0);
}

}  // namespace deskhand::os
