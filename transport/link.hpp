#pragma once

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <stop_token>

#include "base/time.hpp"
#include "transport/network.hpp"

namespace deskhand::transport {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::generic::stream_protocol, Executor>;
using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;

struct Network::Loop {
  asio::io_context io{1};
  asio::signal_set signals{io, SIGINT, SIGTERM, SIGHUP};
  Ending ending = Ending::leave_jobs;
  bool is_ending = false;

  /// Takes connections from a listening socket for as long as the loop runs.
  void accept(os::Fd listener, int family, std::function<void(Socket)> accepted);
};

/// One client's connection: a queue of what to send, and one deadline. Only `on_loop` is safe off the network
/// thread.
class Link : public std::enable_shared_from_this<Link> {
 public:
  explicit Link(Socket socket) : socket_(std::move(socket)), timer_(socket_.get_executor()) {}
  virtual ~Link() = default;

  void close();

 protected:
  void send(std::string bytes);
  size_t queued_bytes() const { return queued_bytes_; }
  bool is_open() const { return socket_.is_open(); }

  /// Moving the deadline later costs no system call.
  void expire_after(Millis time);
  void never_expire() { deadline_ = Instant::max(); }

  template <class Work>
  void on_loop(Work work) {
    asio::post(timer_.get_executor(),
               [self = shared_from_this(), work = std::move(work)]() mutable { work(); });
  }

  /// Some of the queue has gone out.
  virtual void on_sent() = 0;
  virtual void on_expired() { close(); }
  virtual void on_closed() = 0;

  Socket socket_;

 private:
  void write_some();
  void arm();

  Timer timer_;
  Instant deadline_ = Instant::max();
  Instant armed_for_ = Instant::max();
  std::deque<std::string> queue_;
  size_t queued_bytes_ = 0;
  /// Of the queue's first item.
  size_t sent_bytes_ = 0;
  bool is_writing_ = false;
};

}  // namespace deskhand::transport
