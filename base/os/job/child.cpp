#include "base/os/job/child.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/os/files.hpp"
#include "base/text/strings.hpp"

namespace deskhand::os {
namespace {

using Streams = std::array<Fd, 3>;

Result<> make_pipe(Fd& reader, Fd& writer) {
  std::array<int, 2> ends{};
  TRY(check(pipe2(ends.data(), O_CLOEXEC), "create", "a pipe"));
  reader = Fd(ends[0]);
  writer = Fd(ends[1]);
  return {};
}

Fd duplicate(const Fd& fd) {
  return Fd(fcntl(fd.get(), F_DUPFD_CLOEXEC, 3));
}

Result<> connect_terminal(Child& child, Streams& streams) {
  constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  child.output = TRY(own(posix_openpt(flags), "open", "a terminal"));
  const winsize size{terminal_rows, terminal_columns, 0, 0};
  unlockpt(child.output.get());
  ioctl(child.output.get(), TIOCSWINSZ, &size);
  child.input = duplicate(child.output);
  for (Fd& stream : streams)
    stream = TRY(own(ioctl(child.output.get(), TIOCGPTPEER, flags), "open", "a terminal"));
  return {};
}

Result<> connect_pipes(Child& child, Streams& streams, const Program& program, bool errors_apart) {
  // Some programs, such as ripgrep, act differently when their input is a pipe.
  if (program.input_kind == Program::Input::fixed && program.input.empty()) {
    streams[0] = TRY(own(open("/dev/null", O_RDONLY | O_CLOEXEC), "open", "/dev/null"));
  } else {
    TRY(make_pipe(streams[0], child.input));
  }
  TRY(make_pipe(child.output, streams[1]));
  if (errors_apart) return make_pipe(child.errors, streams[2]);
  streams[2] = duplicate(streams[1]);
  return {};
}

[[noreturn]] void give_up(const char* action, const char* subject) {
  const int cause = errno;
  dprintf(STDERR_FILENO, "deskhand: cannot %s %s: %s\n", action, subject, strerrordesc_np(cause));
  _exit(cause == ENOENT ? 127 : 126);
}

[[noreturn]] void become(const Program& program, char* const* argv, const Streams& streams,
                         const std::function<bool(const Program&)>& confine) {
  for (int target = 0; target < 3; ++target) dup2(streams[target].get(), target);
  reset_signals();
  setsid();
  if (program.input_kind == Program::Input::terminal) ioctl(STDIN_FILENO, TIOCSCTTY, 0);
  if (!confine(program) || close_range(3, ~0U, 0) != 0) give_up("confine", argv[0]);
  if (chdir(program.folder.c_str()) != 0) give_up("enter", program.folder.c_str());
  execvp(argv[0], argv);
  give_up("run", argv[0]);
}

}  // namespace

Result<Child> start_child(const Program& program, bool errors_apart, std::array<Fd, 2> own_streams,
                          const std::function<bool(const Program&)>& confine) {
  Child child;
  Streams streams;
  TRY(program.input_kind == Program::Input::terminal ? connect_terminal(child, streams)
                                                     : connect_pipes(child, streams, program, errors_apart));
  if (own_streams[0]) std::ranges::move(own_streams, streams.begin());
  for (const Fd* end : {&child.input, &child.output, &child.errors}) fcntl(end->get(), F_SETFL, O_NONBLOCK);
  const auto environment = assignments(program.environment);
  const auto argv = c_strings(program.arguments);
  auto envp = c_strings(environment);
  char** const own = std::exchange(environ, envp.data());
  // The keeper has one thread and nothing to do until the exec; fork would copy its page tables.
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (pid == 0) become(program, argv.data(), streams, confine);
  environ = own;
  TRY(check(pid, "start", program.arguments[0]));
  child.pid = pid;
  return child;
}

void signal_descendants(int number) {
  if (getpid() == 1) {
    kill(-1, number);
    return;
  }
  // Without the sandbox there is no PID namespace, but orphans still come to the keeper.
  std::multimap<int, int> children;
  for (const Entry& entry : list_folder("/proc")) {
    if (std::isdigit(entry.name[0]) == 0) continue;
    const std::string status = read_trusted("/proc/" + entry.name + "/stat").value_or("");
    const auto fields = text::split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
    if (fields.size() > 2) children.emplace(std::stoi(std::string(fields[2])), std::stoi(entry.name));
  }
  for (std::vector<int> parents{getpid()}; !parents.empty();) {
    const auto found = children.extract(parents.back());
    if (!found) {
      parents.pop_back();
      continue;
    }
    kill(found.mapped(), number);
    parents.push_back(found.mapped());
  }
}

}  // namespace deskhand::os
