#include "base/net/proxy.hpp"

#include <re2/re2.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <thread>

#include "base/crypto.hpp"
#include "base/text/strings.hpp"

namespace deskhand::net {
namespace {

namespace asio = boost::asio;
using asio::use_awaitable;
using asio::ip::tcp;

constexpr size_t max_head_bytes = 1 << 16;
constexpr long max_connections = 512;

struct Request {
  std::string host;
  std::string port;
  std::string password;
  /// What to send on; empty for CONNECT.
  std::string head;
};

std::optional<Request> parse(std::string_view head) {
  static const RE2 first_line(
      R"(([A-Z]+) (?:http://)?(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::(\d{1,5}))?(/\S*)? (HTTP/1\.[01])\r)");
  std::string method, address, path, version;
  Request request;
  if (!RE2::FullMatch(std::string(text::take_until(head, '\n')), first_line, &method, &address, &request.host,
                      &request.port, &path, &version)) {
    return std::nullopt;
  }
  request.host = text::ascii_lower(request.host + address);
  if (request.port.empty()) request.port = "80";
  request.head = fmt::format("{} {} {}\r\nConnection: close\r\n", method, path.empty() ? "/" : path, version);
  for (const std::string_view line : text::split(head, '\n')) {
    const std::string name = text::ascii_lower(line.substr(0, line.find(':')));
    if (name == "proxy-authorization") {
      const std::string login =
          crypto::from_base64(text::trim(line.substr(line.rfind(' ') + 1))).value_or("");
      request.password = login.substr(login.find(':') + 1);
    }
    if (name != "connection" && !name.starts_with("proxy-")) request.head.append(line).append("\n");
  }
  if (method == "CONNECT") request.head.clear();
  return request;
}

bool is_local(asio::ip::address address) {
  if (address.is_v6() && address.to_v6().is_v4_mapped())
    address = make_address_v4(asio::ip::v4_mapped, address.to_v6());
  return address.is_loopback() || address.is_unspecified() ||
         (address.is_v4() ? address.to_v4().to_uint() >> 16 == 0xA9FE : address.to_v6().is_link_local());
}

struct Tunnel {
  tcp::socket client;
  tcp::socket server;
  std::shared_ptr<void> slot;
  bool needs_pass;
};

asio::awaitable<void> relay(std::shared_ptr<Tunnel> tunnel, tcp::socket* from, tcp::socket* to) {
  std::vector<char> buffer(1 << 16);
  for (;;) {
    const auto [ended, count] = co_await from->async_read_some(asio::buffer(buffer), as_tuple(use_awaitable));
    if (ended) break;
    const auto [failed, sent] =
        co_await async_write(*to, asio::buffer(buffer, count), as_tuple(use_awaitable));
    if (failed) break;
  }
  to->shutdown(tcp::socket::shutdown_send);
  tunnel.reset();
}

asio::awaitable<void> refuse(tcp::socket& client, std::string_view status, std::string reason) {
  const std::string response =
      fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}\n", status,
                  reason.size() + 1, reason);
  co_await async_write(client, asio::buffer(response), as_tuple(use_awaitable));
}

}  // namespace

bool host_matches(std::string_view pattern, std::string_view host, std::string_view port) {
  if (const size_t colon = pattern.rfind(':'); colon != std::string_view::npos && !pattern.ends_with(']')) {
    if (pattern.substr(colon + 1) != port) return false;
    pattern = pattern.substr(0, colon);
  }
  if (pattern.starts_with('[')) pattern = pattern.substr(1, pattern.size() - 2);
  const std::string wanted = text::ascii_lower(pattern);
  return wanted.starts_with("*.") ? host.ends_with(wanted.substr(1)) : host == wanted;
}

struct Proxy::State {
  std::string key = crypto::random_bytes(crypto::key_bytes);
  std::vector<std::string> allowed;
  std::shared_ptr<void> slots = std::make_shared<char>();
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> work = make_work_guard(io);
  std::thread thread{[this] { io.run(); }};

  std::string sign(std::string_view patterns) const { return crypto::hex(crypto::digest({patterns}, key)); }

  bool permits(const Request& request, bool needs_pass) const {
    const auto covers = [&](std::string_view pattern) {
      return host_matches(pattern, request.host, request.port);
    };
    std::string_view pass = request.password;
    const std::string_view signature = text::take_until(pass, '.');
    const std::string granted =
        crypto::from_base64(text::replace_all(text::replace_all(pass, "-", "+"), "_", "=")).value_or("");
    return (!needs_pass && std::ranges::any_of(allowed, covers)) ||
           (crypto::same_secret(signature, sign(granted)) &&
            std::ranges::any_of(text::split(granted, ' '), covers));
  }

  asio::awaitable<void> handle(std::shared_ptr<Tunnel> tunnel) {
    std::string received;
    const size_t head_size = co_await async_read_until(
        tunnel->client, asio::dynamic_buffer(received, max_head_bytes), "\r\n\r\n", use_awaitable);
    const auto request = parse(std::string_view(received).substr(0, head_size));
    if (!request)
      co_return co_await refuse(tunnel->client, "400 Bad Request",
                                "Deskhand's proxy takes CONNECT and http:// requests.");
    if (!permits(*request, tunnel->needs_pass)) {
      co_return co_await refuse(
          tunnel->client, "403 Forbidden by Deskhand",
          request->host +
              (tunnel->needs_pass
                   ? " is not among this program's allowed hosts."
                   : " is not in security.allowedHosts. Ask the owner with approval_request(host)."));
    }
    tcp::resolver resolver(io);
    const auto [unknown, found] =
        co_await resolver.async_resolve(request->host, request->port, as_tuple(use_awaitable));
    std::vector<tcp::endpoint> addresses;
    for (const tcp::endpoint endpoint : found) {
      if (!is_local(endpoint.address()) || endpoint.address().to_string() == request->host)
        addresses.push_back(endpoint);
    }
    const auto [failed, reached] = co_await async_connect(tunnel->server, addresses, as_tuple(use_awaitable));
    if (failed) {
      const bool all_local = !unknown && addresses.empty();
      co_return co_await refuse(
          tunnel->client, all_local ? "403 Forbidden by Deskhand" : "502 Bad Gateway",
          fmt::format("Cannot reach {}: {}.", request->host,
                      all_local ? "it names a local address" : (unknown ? unknown : failed).message()));
    }
    if (request->head.empty())
      co_await async_write(tunnel->client, asio::buffer(std::string_view("HTTP/1.1 200 OK\r\n\r\n")),
                           use_awaitable);
    received.replace(0, head_size, request->head);
    co_await async_write(tunnel->server, asio::buffer(received), use_awaitable);
    for (tcp::socket* socket : {&tunnel->client, &tunnel->server}) socket->set_option(tcp::no_delay(true));
    co_spawn(io, relay(tunnel, &tunnel->client, &tunnel->server), asio::detached);
    co_await relay(tunnel, &tunnel->server, &tunnel->client);
  }

  asio::awaitable<void> accept(tcp::acceptor listener, bool needs_pass) {
    for (;;) {
      auto [failed, client] = co_await listener.async_accept(as_tuple(use_awaitable));
      if (failed) {
        co_await asio::steady_timer(io, std::chrono::milliseconds(100)).async_wait(use_awaitable);
      } else if (slots.use_count() <= max_connections) {
        co_spawn(
            io,
            handle(std::make_shared<Tunnel>(Tunnel{std::move(client), tcp::socket(io), slots, needs_pass})),
            asio::detached);
      } else {
        co_await refuse(client, "503 Service Unavailable",
                        fmt::format("Deskhand's proxy has {} connections open.", max_connections));
      }
    }
  }
};

Proxy::Proxy() : state_(std::make_unique<State>()) {}

Proxy::~Proxy() {
  state_->io.stop();
  state_->thread.join();
}

void Proxy::serve(os::Fd listener, bool needs_pass) {
  co_spawn(state_->io, state_->accept(tcp::acceptor(state_->io, tcp::v4(), listener.release()), needs_pass),
           asio::detached);
}

void Proxy::allow(std::vector<std::string> patterns) {
  post(state_->io, [this, patterns = std::move(patterns)] { state_->allowed = patterns; });
}

std::string Proxy::pass_for(const std::vector<std::string>& patterns) const {
  const std::string list = fmt::to_string(fmt::join(patterns, " "));
  // Host names never encode to a slash, and these two would need escaping in a URL.
  return fmt::format("{}.{}", state_->sign(list),
                     text::replace_all(text::replace_all(crypto::base64(list), "+", "-"), "=", "_"));
}

}  // namespace deskhand::net
