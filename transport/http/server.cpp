#include <boost/asio/dispatch.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/beast/http/string_body.hpp>
#include <list>

#include "base/mcp/messages.hpp"
#include "base/text/strings.hpp"
#include "transport/http/site.hpp"
#include "transport/link.hpp"

namespace deskhand::transport {
namespace {

namespace http = boost::beast::http;

constexpr size_t max_connections = 4096;
constexpr uint32_t max_header_bytes = 1 << 15;
constexpr size_t max_anonymous_body_bytes = 1 << 14;
constexpr size_t max_queued_events = 1 << 20;
constexpr Millis time_idle{120'000};
constexpr Millis time_for_header{10'000};
constexpr Millis time_for_body{60'000};
constexpr Millis time_stalled{30'000};
constexpr Millis time_to_linger{2000};
constexpr Millis keep_alive_gap{15'000};

class Connection;

struct Listening {
  Site& site;
  uint16_t port;
  /// Those that wait for a request or have shown no credential, longest first.
  std::list<Connection*> idle;
  size_t count = 0;
};

class Connection : public Link {
 public:
  Connection(Socket socket, std::shared_ptr<Listening> listening)
      : Link(std::move(socket)), listening_(std::move(listening)) {
    ++listening_->count;
  }

  ~Connection() override {
    leave_idle();
    --listening_->count;
  }

  void await_request() {
    state_ = State::reading;
    parser_.emplace();
    parser_->header_limit(max_header_bytes);
    parser_->body_limit(body_limit_ = listening_->site.max_body_bytes());
    is_screened_ = false;
    leave_idle();
    idle_at_ = listening_->idle.insert(listening_->idle.end(), this);
    expire_after(time_idle);
    parse();
  }

 private:
  enum class State : uint8_t { reading, waiting, streaming, finishing, lingering };

  /// One read stays pending while a request is being served, which is how a hang-up shows.
  void read_more() {
    if (is_reading_ || !is_open() || buffer_.size() > max_header_bytes + (1 << 16)) return;
    is_reading_ = true;
    chunk_.resize(state_ == State::reading && is_screened_ ? 1 << 16 : 1 << 12);
    socket_.async_read_some(asio::buffer(chunk_),
                            [this, self = shared_from_this()](ErrorCode failed, size_t count) {
                              is_reading_ = false;
                              if (failed) return close();
                              if (state_ != State::lingering) buffer_.append(chunk_, 0, count);
                              if (state_ != State::reading) return read_more();
                              const bool is_first = parser_ && !parser_->got_some();
                              parse();
                              if (is_first && state_ == State::reading && !is_screened_)
                                expire_after(time_for_header);
                            });
  }

  void parse() {
    while (parser_ && !parser_->is_done() && !buffer_.empty()) {
      ErrorCode failed;
      buffer_.erase(0, parser_->put(asio::buffer(buffer_), failed));
      if (failed == http::error::need_more) break;
      if (failed == http::error::body_limit) return refuse_body();
      if (failed)
        return refuse(
            http_error(failed == http::error::header_limit ? 431 : 400, "Bad HTTP: " + failed.message()));
      if (parser_->is_header_done() && !is_screened_ && !screen(parser_->get(), parser_->is_done())) return;
    }
    if (parser_ && parser_->is_done()) serve(std::move(parser_->get().body()));
    read_more();
  }

  bool screen(const http::request<http::string_body>& head, bool is_complete) {
    is_screened_ = true;
    keeps_alive_ = head.keep_alive();
    std::string_view target(head.target().data(), head.target().size());
    request_ = {head.method_string(), std::string(text::take_until(target, '?')), std::string(target), {}, {},
                listening_->port};
    request_.headers.reserve(12);
    for (const auto& field : head)
      request_.headers.emplace_back(text::ascii_lower(field.name_string()), field.value());
    if (auto refusal = listening_->site.screen(request_)) {
      refuse(std::move(*refusal));
      return false;
    }
    if (request_.is_anonymous) {
      parser_->body_limit(body_limit_ = max_anonymous_body_bytes);
    } else if (idle_at_) {
      listening_->idle.splice(listening_->idle.end(), listening_->idle, *idle_at_);
    }
    if (parser_->content_length().value_or(0) > body_limit_) {
      refuse_body();
      return false;
    }
    if (is_complete) return true;
    expire_after(time_for_body);
    if (head[http::field::expect] == "100-continue") send("HTTP/1.1 100 Continue\r\n\r\n");
    return true;
  }

  void serve(std::string body) {
    state_ = State::waiting;
    if (!request_.is_anonymous) leave_idle();
    never_expire();
    request_.body = std::move(body);
    gone_ = {};
    const auto self = std::static_pointer_cast<Connection>(shared_from_this());
    // A late event of an earlier request must not land in this one's response.
    const auto event = [self, number = ++number_](std::string json) {
      self->on_loop([connection = self.get(), number, json = std::move(json)] {
        if (connection->number_ == number) connection->stream(json);
      });
    };
    const auto finish = [self](HttpResponse response) {
      self->on_loop([connection = self.get(), response = std::move(response)]() mutable {
        connection->respond(std::move(response));
      });
    };
    listening_->site.handle(std::move(request_), {event, finish, gone_.get_token()});
  }

  void refuse(HttpResponse response) {
    keeps_alive_ = false;
    respond(std::move(response));
  }

  void refuse_body() {
    refuse(http_error(413, fmt::format("The body is over the limit of {} bytes.", body_limit_)));
  }

  void send_chunk(std::string_view before, std::string_view content) {
    send(fmt::format("{:x}\r\n{}{}\n\n\r\n", before.size() + content.size() + 2, before, content));
    expire_after(keep_alive_gap);
  }

  void stream(const std::string& json) {
    if (state_ == State::waiting) {
      state_ = State::streaming;
      send(
          "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: "
          "no-store\r\nX-Accel-Buffering: no\r\nTransfer-Encoding: chunked\r\n\r\n");
    }
    if (state_ == State::streaming && queued_bytes() < max_queued_events)
      send_chunk(json.empty() ? ":" : "event: message\ndata: ", json);
  }

  void respond(HttpResponse response) {
    if (state_ == State::streaming) {
      if (!response.body.empty()) send_chunk("event: message\ndata: ", response.body);
      send("0\r\n\r\n");
    } else {
      std::string head = fmt::format(
          "HTTP/1.1 {} {}\r\nContent-Length: {}\r\nCache-Control: no-store\r\n{}{}{}\r\n", response.status,
          std::string_view(obsolete_reason(http::int_to_status(static_cast<unsigned>(response.status)))),
          response.body.size(),
          response.body.empty() ? "" : fmt::format("Content-Type: {}\r\n", response.type),
          keeps_alive_ ? "" : "Connection: close\r\n", response.headers);
      // One write, so one packet.
      if (response.body.size() < 1 << 15) head += std::exchange(response.body, {});
      send(std::move(head));
      send(std::move(response.body));
    }
    state_ = State::finishing;
    expire_after(time_stalled);
  }

  void on_sent() override {
    if (state_ != State::finishing) return;
    if (queued_bytes() > 0) return expire_after(time_stalled);
    if (keeps_alive_) return await_request();
    // Closing with a body unread would reset the connection before the client saw why.
    state_ = State::lingering;
    ErrorCode ignored;
    socket_.shutdown(Socket::shutdown_send, ignored);
    expire_after(time_to_linger);
    buffer_.clear();
    read_more();
  }

  void on_expired() override {
    if (state_ == State::streaming && queued_bytes() == 0) return stream("");
    if (state_ == State::reading && (is_screened_ || !buffer_.empty()))
      return refuse(http_error(408, "The request did not arrive in time."));
    close();
  }

  void on_closed() override {
    leave_idle();
    if (state_ == State::waiting || state_ == State::streaming) gone_.request_stop();
  }

  void leave_idle() {
    if (idle_at_) listening_->idle.erase(*idle_at_);
    idle_at_.reset();
  }

  std::shared_ptr<Listening> listening_;
  std::optional<std::list<Connection*>::iterator> idle_at_;
  State state_ = State::reading;
  std::string chunk_;
  /// Read, and not yet parsed.
  std::string buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  HttpRequest request_;
  std::stop_source gone_{std::nostopstate};
  uint64_t number_ = 0;
  size_t body_limit_ = 0;
  bool is_reading_ = false;
  bool is_screened_ = false;
  bool keeps_alive_ = true;
};

void turn_away(Socket socket) {
  const std::string body =
      http_error(503, fmt::format("All {} connections are in use. Try again shortly.", max_connections)).body;
  ErrorCode ignored;
  socket.non_blocking(true, ignored);
  socket.write_some(
      asio::buffer(
          fmt::format("HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                      body.size(), body)),
      ignored);
}

}  // namespace

std::optional<std::string> HttpRequest::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &std::pair<std::string, std::string>::first);
  return found == headers.end() ? std::nullopt : std::optional(found->second);
}

HttpResponse http_error(int status, std::string_view message, std::string headers) {
  return {status, mcp::error_response("null", mcp::RpcError::invalid_request, message), std::move(headers)};
}

Result<uint16_t> serve_http(Network& network, uint16_t port, Site& site) try {
  asio::ip::tcp::acceptor listener(network.loop().io, {asio::ip::address_v4::loopback(), port});
  const auto listening = std::make_shared<Listening>(site, listener.local_endpoint().port());
  listener.set_option(asio::ip::tcp::no_delay(true));  // connections inherit it
  network.loop().accept(os::Fd(listener.release()), AF_INET, [listening](Socket socket) {
    // Clients that only hold connections open must not keep others out.
    if (listening->count >= max_connections) {
      if (listening->idle.empty()) return turn_away(std::move(socket));
      listening->idle.front()->close();
    }
    // A call that outlasts its client holds the last reference, on another thread.
    const auto end_on_loop = [loop = socket.get_executor()](Connection* ended) {
      asio::dispatch(loop, [owned = std::unique_ptr<Connection>(ended)] {});
    };
    std::shared_ptr<Connection>(new Connection(std::move(socket), listening), end_on_loop)->await_request();
  });
  return listening->port;
} catch (const boost::system::system_error& error) {
  if (error.code() != asio::error::address_in_use)
    return fail(codes::io, "Cannot listen on port {}: {}.", port, error.code().message());
  return fail(codes::busy,
              "Port {} is already in use. Stop what uses it, or choose another with --port or `deskhand "
              "config set gateway.port`.",
              port);
}

}  // namespace deskhand::transport
