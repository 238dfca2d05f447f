#include "base/os/job/keeper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>

#include "base/os/files.hpp"
#include "base/os/job/child.hpp"
#include "base/os/job/spool.hpp"
#include "base/time.hpp"

namespace deskhand::os {
namespace {

constexpr Millis time_to_die{2000};
/// Children such as a process substitution end just after their shell, and are not worth a notice.
constexpr Millis time_to_settle{50};
constexpr Millis kill_interval{20};
constexpr Millis orphan_check_interval{2000};
constexpr Instant never = Instant::max();

/// One of the program's output streams on its way to a spool.
struct Stream {
  Spool spool;
  SpoolHeader header = spool.header();
  Fd source;
  /// May be the start of a secret.
  std::string held;
};

class Keeper {
 public:
  Keeper(Packet request, const std::function<bool(const Program&)>& confine) : confine_(confine) {
    const auto take = [&](char role) {
      const size_t at = request.bytes.find(role);
      return at < request.fds.size() ? std::move(request.fds[at]) : Fd();
    };
    const Fd packed = take(keeper_fd::program);
    program_ = Program::unpack(read_at(packed.get(), 0, inspect(packed).value().size).value());
    secrets_ = text::Secrets(program_.secrets);
    streams_.push_back({Spool(take(keeper_fd::output))});
    if (Fd errors = take(keeper_fd::errors)) streams_.push_back({Spool(std::move(errors))});
    gateway_ = take(keeper_fd::gateway);
    listener_ = take(keeper_fd::listener);
    own_streams_ = {take(keeper_fd::own_input), take(keeper_fd::own_output)};
    input_ = program_.input;
    close_input_ = program_.input_kind == Program::Input::fixed;

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::ignore = signal(SIGCHLD, SIG_DFL);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    deaths_ = Fd(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  }

  [[noreturn]] void run() {
    for (;;) {
      std::vector<pollfd> fds = {{gateway_.get(), POLLIN, 0},
                                 {listener_.get(), POLLIN, 0},
                                 {deaths_.get(), POLLIN, 0},
                                 {input_.empty() ? -1 : sink_.get(), POLLOUT, 0}};
      for (const Stream& stream : streams_) fds.push_back({stream.source.get(), POLLIN, 0});
      const Instant wake = std::min({limit_at_, kill_at_, settled_at_, orphan_check_at_});
      const auto wait =
          std::clamp<int64_t>(std::chrono::ceil<Millis>(wake - Clock::now()).count(), 0, INT32_MAX);
      poll(fds.data(), fds.size(), static_cast<int>(wait));
      if (fds[0].revents != 0) obey(receive_packet(gateway_.get()).bytes);
      if (fds[1].revents != 0) gateway_ = Fd(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (fds[3].revents != 0) feed();
      for (size_t i = 0; i < streams_.size(); ++i) {
        if (fds[4 + i].revents != 0) drain(streams_[i]);
      }
      if (fds[2].revents != 0) reap();
      if (state().written > watched_) poke();
      keep_time();
    }
  }

 private:
  SpoolHeader& state() { return streams_[0].header; }
  void publish() { std::ignore = streams_[0].spool.publish(state()); }

  void poke() {
    watched_ = UINT64_MAX;
    std::ignore = send_packet(gateway_.get(), "!", {}, Patience::give_up);
  }

  void obey(std::string_view packet) {
    if (packet.empty()) {
      gateway_ = {};
      orphan_check_at_ = Clock::now();
      return;
    }
    const std::string_view argument = packet.substr(1);
    switch (static_cast<Order>(packet[0])) {
      case Order::start:
        if (state().status == JobStatus::queued) start();
        break;
      case Order::cancel:
        stop(JobStatus::cancelled);
        break;
      case Order::input:
        input_ += argument;
        feed();
        break;
      case Order::end_input:
        end_input();
        break;
      case Order::limit:
        std::from_chars(argument.begin(), argument.end(), program_.time_limit_ms);
        if (limit_at_ != never) limit_at_ = Clock::now() + Millis(program_.time_limit_ms);
        break;
      case Order::watch:
        std::from_chars(argument.begin(), argument.end(), watched_);
        break;
    }
  }

  void start() {
    state().status = JobStatus::running;
    state().started_ms = epoch_ms();
    publish();
    auto child = start_child(program_, streams_.size() > 1, std::move(own_streams_), confine_);
    forbid_inspection();  // the child's change of credentials may have reset it
    if (!child) {
      streams_.back().spool.append(streams_.back().header, "deskhand: " + child.error().message + "\n");
      finish();
    }
    pid_ = child->pid;
    sink_ = std::move(child->input);
    streams_[0].source = std::move(child->output);
    if (child->errors) streams_[1].source = std::move(child->errors);
    if (program_.time_limit_ms > 0) limit_at_ = Clock::now() + Millis(program_.time_limit_ms);
    if (sink_) feed();
  }

  void end_input() {
    if (program_.input_kind == Program::Input::terminal) {
      input_ += '\x04';
    } else {
      close_input_ = true;
      state().takes_input = false;
    }
    feed();
  }

  void feed() {
    if (sink_ && !input_.empty()) {
      const ssize_t count = write(sink_.get(), input_.data(), input_.size());
      if (count > 0) input_.erase(0, static_cast<size_t>(count));
      if (count < 0 && errno != EAGAIN) {
        input_.clear();
        close_input_ = true;
        state().takes_input = false;
      }
    }
    if (input_.empty() && close_input_) sink_ = {};
    state().unread_input = static_cast<uint32_t>(input_.size());
    publish();
  }

  /// Returns whether there was anything.
  bool drain(Stream& stream) {
    static std::array<char, Spool::max_append> buffer;
    const ssize_t count = read(stream.source.get(), buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EAGAIN)) stream.source = {};
    if (count <= 0) return false;
    // Pipe memory is rationed per user, so only a pipe that fills up gets more.
    if (count == 1 << 16) fcntl(stream.source.get(), F_SETPIPE_SZ, 1 << 20);
    const std::string_view bytes(buffer.data(), static_cast<size_t>(count));
    if (program_.secrets.empty()) {
      stream.spool.append(stream.header, bytes);
    } else {
      stream.held += bytes;
      release(stream, secrets_.unfinished(stream.held));
    }
    return true;
  }

  void release(Stream& stream, size_t kept_back) {
    const auto spans = secrets_.find(stream.held);
    size_t end = stream.held.size() - kept_back;
    for (const text::Span& span : spans) {
      if (span.begin < end) end = std::max(end, span.end);
    }
    stream.spool.append(stream.header, text::mask(stream.held, spans, 0, end));
    stream.held.erase(0, end);
  }

  /// Bounded, since children that live on may print without end.
  void drain_all() {
    for (Stream& stream : streams_) {
      for (int round = 0; round < 256 && drain(stream);) ++round;
      release(stream, 0);
    }
  }

  void reap() {
    signalfd_siginfo ignored{};
    std::ignore = read(deaths_.get(), &ignored, sizeof ignored);
    int status = 0;
    pid_t pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
      if (pid != pid_ || exit_status_) continue;
      exit_status_ = status;
      limit_at_ = never;
      settled_at_ = Clock::now() + time_to_settle;
    }
    if (pid < 0 && exit_status_) finish();
  }

  void note_exit() {
    drain_all();
    if (!exit_status_) return;
    if (WIFSIGNALED(*exit_status_)) {
      state().signal = WTERMSIG(*exit_status_);
    } else {
      state().exit_code = WEXITSTATUS(*exit_status_);
    }
  }

  void stop(std::optional<JobStatus> verdict) {
    if (kill_at_ != never) return;
    verdict_ = verdict;
    if (pid_ == 0) finish();
    limit_at_ = never;
    kill_at_ = Clock::now() + time_to_die;
    signal_descendants(SIGTERM);
    // An interactive shell ignores TERM, and a stopped process cannot act on it.
    if (program_.input_kind == Program::Input::terminal) signal_descendants(SIGHUP);
    signal_descendants(SIGCONT);
  }

  void keep_time() {
    const Instant now = Clock::now();
    if (now >= limit_at_) stop(JobStatus::timed_out);
    if (now >= kill_at_) {
      signal_descendants(SIGKILL);
      kill_at_ = now + kill_interval;
    }
    if (now >= settled_at_) {
      settled_at_ = never;
      if (!program_.may_linger) stop(std::nullopt);
      if (kill_at_ == never) {
        note_exit();
        publish();
        poke();
      }
    }
    if (now >= orphan_check_at_) {
      orphan_check_at_ = gateway_ ? never : now + orphan_check_interval;
      // Without a spool on disk, no gateway will ever find this job again.
      if (!gateway_ && inspect(streams_[0].spool.file()).value().links == 0) stop(JobStatus::cancelled);
    }
  }

  [[noreturn]] void finish() {
    note_exit();
    state().status = verdict_.value_or(state().exit_code == 0 ? JobStatus::succeeded : JobStatus::failed);
    state().finished_ms = epoch_ms();
    state().takes_input = false;
    publish();
    gateway_ = {};  // sooner than by exiting, which first tears the namespaces down
    _exit(0);
  }

  const std::function<bool(const Program&)>& confine_;
  Program program_;
  text::Secrets secrets_;
  std::vector<Stream> streams_;
  Fd gateway_, listener_, deaths_, sink_;
  std::array<Fd, 2> own_streams_;
  std::string input_;
  bool close_input_ = false;
  uint64_t watched_ = UINT64_MAX;
  int pid_ = 0;
  std::optional<int> exit_status_;
  std::optional<JobStatus> verdict_;
  Instant limit_at_ = never, kill_at_ = never, settled_at_ = never, orphan_check_at_ = never;
};

}  // namespace

void keep_job(Packet request, const std::function<bool(const Program&)>& confine) {
  Keeper(std::move(request), confine).run();
}

}  // namespace deskhand::os
