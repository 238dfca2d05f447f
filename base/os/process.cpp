#include "base/os/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/os/paths.hpp"
#include "base/os/sockets.hpp"
#include "base/text/strings.hpp"

namespace deskhand::os {

void prepare_process() {
  std::ignore = signal(SIGPIPE, SIG_IGN);
  std::ignore = signal(SIGCHLD, SIG_IGN);
  std::ignore = signal(SIGXFSZ, SIG_IGN);
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
  setrlimit(RLIMIT_NOFILE, &limit);
}

const Environment& own_environment() {
  // Other threads read it until the process ends.
  [[clang::no_destroy]] static const Environment all = [] {
    Environment found;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      std::string_view value = *entry;
      const std::string_view name = text::take_until(value, '=');
      found.emplace(name, value);
    }
    return found;
  }();
  return all;
}

std::string variable(const std::string& name) {
  const auto found = own_environment().find(name);
  return found == own_environment().end() ? "" : found->second;
}

std::string own_program() {
  // Once an upgrade has replaced the file, the link no longer names it.
  static const std::string path = link_target("/proc/self/exe");
  return path;
}

std::string working_folder() {
  return std::filesystem::current_path();
}
int64_t own_pid() {
  return getpid();
}
uint32_t own_uid() {
  return getuid();
}
void yield_to_other_threads() {
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), PRIO_MAX - 1);
}

void* library_symbol(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY);
  return handle == nullptr ? nullptr : dlsym(handle, name);
}

void forbid_inspection() {
  prctl(PR_SET_DUMPABLE, 0);
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = const_cast<char*>(strings[i].c_str());
  return pointers;
}

std::vector<std::string> assignments(const Environment& environment) {
  std::vector<std::string> all;
  all.reserve(environment.size());
  for (const auto& [name, value] : environment) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

void reset_signals() {
  for (int number = 1; number < SIGRTMIN; ++number) std::ignore = signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

static Result<pid_t> start(const Command& command) {
  const Fd null = TRY(own(open("/dev/null", O_RDWR | O_CLOEXEC), "open", "/dev/null"));
  const auto environment = assignments(command.environment);
  const auto argv = c_strings(command.arguments);
  const auto envp = c_strings(environment);
  std::vector<int> fds = command.fds;
  const int count = static_cast<int>(fds.size());
  const pid_t child = fork();
  if (child < 0) return fail_errno("start", command.arguments[0]);
  if (child > 0) return child;

  reset_signals();
  bool ready = setsid() > 0 && chdir("/") == 0;
  for (const int space : command.namespaces) ready = ready && setns(space, 0) == 0;
  // Out of the way first, since a source may have the number that another is to get.
  for (int& fd : fds) fd = fcntl(fd < 0 ? null.get() : fd, F_DUPFD, count);
  for (int target = 0; target < count; ++target) ready = ready && dup2(fds[target], target) == target;
  if (ready && close_range(count, ~0U, 0) == 0) execve(argv[0], argv.data(), envp.data());
  _exit(127);
}

Result<> spawn(const Command& command) {
  auto [ours, theirs] = TRY(packet_pair());
  TRY(start(command));
  // The child closes its copy once it has a session of its own. Until then, our exit could hang it up.
  theirs = {};
  receive_packet(ours.get());
  return {};
}

Result<> run(Command command) {
  const Fd output = TRY(memory_file());
  command.fds = {command.fds[0], output.get(), output.get()};
  std::ignore = signal(SIGCHLD, SIG_DFL);
  const auto child = start(command);
  int status = -1;
  if (child) waitpid(*child, &status, 0);
  std::ignore = signal(SIGCHLD, SIG_IGN);
  TRY(child);
  if (status == 0) return {};
  return fail(codes::io, "{} failed: {}", name_in(command.arguments[0]),
              text::trim(read_at(output.get(), 0, 1000).value_or("")));
}

void announce_ready() {
  const std::string path = variable("NOTIFY_SOCKET");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  path.copy(address.sun_path, path.size());
  if (path[0] == '@') address.sun_path[0] = '\0';
  constexpr std::string_view ready = "READY=1";
  const Fd sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sendto(sender.get(), ready.data(), ready.size(), MSG_DONTWAIT, reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
}

void notify_desktop(const std::string& title, const std::string& body) {
  // It runs outside the sandbox, so only from a folder that callers cannot write to.
  const std::string program = find_program("notify-send", "/usr/bin");
  if (program.empty()) return;
  Environment environment;
  for (const char* name : {"DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "LANG", "XDG_RUNTIME_DIR"}) {
    if (std::string value = variable(name); !value.empty()) environment[name] = std::move(value);
  }
  std::ignore = spawn({{program, "--app-name=Deskhand", "--", title, body}, environment});
}

}  // namespace deskhand::os
