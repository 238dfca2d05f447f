#include "transport/link.hpp"

#include <boost/asio/basic_socket_acceptor.hpp>

namespace deskhand::transport {
namespace {

struct Acceptor : std::enable_shared_from_this<Acceptor> {
  Acceptor(Network::Loop& shared, os::Fd listening, int family, std::function<void(Socket)> receiver)
      : loop(shared),
        listener(loop.io.get_executor(), {family, 0}, listening.release()),
        pause(loop.io.get_executor()),
        accepted(std::move(receiver)) {}

  void next() {
    listener.async_accept([self = shared_from_this()](ErrorCode failed, Socket socket) {
      if (self->loop.is_ending) return;
      if (!failed) {
        self->accepted(std::move(socket));
        return self->next();
      }
      // Out of descriptors, most likely: trying again at once would spin.
      self->pause.expires_after(Millis(50));
      self->pause.async_wait([self](ErrorCode) { self->next(); });
    });
  }

  Network::Loop& loop;
  asio::basic_socket_acceptor<asio::generic::stream_protocol, Executor> listener;
  Timer pause;
  std::function<void(Socket)> accepted;
};

}  // namespace

void Network::Loop::accept(os::Fd listener, int family, std::function<void(Socket)> accepted) {
  std::make_shared<Acceptor>(*this, std::move(listener), family, std::move(accepted))->next();
}

Network::Network() : loop_(std::make_unique<Loop>()) {
  loop_->signals.async_wait(
      [this](ErrorCode, int number) { end(number == SIGINT ? Ending::cancel_jobs : Ending::leave_jobs); });
}

Network::~Network() = default;

Network::Ending Network::run() {
  loop_->io.run();
  return loop_->ending;
}

void Network::end(Ending ending) {
  post(loop_->io, [this, ending] {
    if (std::exchange(loop_->is_ending, true)) return;
    loop_->ending = ending;
    loop_->io.stop();
  });
}

void Network::after(Millis delay, std::function<void()> work) {
  const auto timer = std::make_shared<Timer>(loop_->io.get_executor(), delay);
  timer->async_wait([timer, work = std::move(work)](ErrorCode) { work(); });
}

void Network::flush() {
  loop_->io.restart();
  const Instant limit = Clock::now() + Millis(500);
  while (Clock::now() < limit && loop_->io.run_one_for(Millis(2)) > 0) {
  }
}

void Link::close() {
  if (!is_open()) return;
  const auto self = shared_from_this();
  ErrorCode ignored;
  socket_.close(ignored);
  timer_.cancel();
  on_closed();
}

void Link::send(std::string bytes) {
  if (!is_open() || bytes.empty()) return;
  queued_bytes_ += bytes.size();
  queue_.push_back(std::move(bytes));
  if (!is_writing_) write_some();
}

void Link::write_some() {
  std::array<asio::const_buffer, 16> parts;
  for (size_t i = 0; i < std::min(parts.size(), queue_.size()); ++i) parts[i] = asio::buffer(queue_[i]);
  parts[0] += sent_bytes_;
  is_writing_ = true;
  socket_.async_write_some(parts, [this, self = shared_from_this()](ErrorCode failed, size_t count) {
    is_writing_ = false;
    if (failed) return close();
    queued_bytes_ -= count;
    for (sent_bytes_ += count; !queue_.empty() && sent_bytes_ >= queue_.front().size(); queue_.pop_front())
      sent_bytes_ -= queue_.front().size();
    if (!queue_.empty()) write_some();
    on_sent();
  });
}

void Link::expire_after(Millis time) {
  deadline_ = Clock::now() + time;
  if (deadline_ < armed_for_) arm();
}

void Link::arm() {
  armed_for_ = deadline_;
  if (deadline_ == Instant::max() || !is_open()) return;
  timer_.expires_at(deadline_);
  timer_.async_wait([this, self = shared_from_this()](ErrorCode replaced) {
    if (replaced) return;
    if (Clock::now() < deadline_) return arm();
    armed_for_ = deadline_ = Instant::max();
    on_expired();
  });
}

}  // namespace deskhand::transport
