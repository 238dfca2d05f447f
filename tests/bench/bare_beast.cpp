// The least that a read over HTTP can cost: one thread, no checks and no record. Usage: bare_beast FILE
#include <fcntl.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <unistd.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <iostream>

namespace {

namespace http = boost::beast::http;
using boost::asio::ip::tcp;
using ErrorCode = boost::system::error_code;

std::string answer(std::string_view request, const char* path) {
  static std::vector<char> content(16 << 20);
  const int file = open(path, O_RDONLY);
  const ssize_t size = read(file, content.data(), content.size());
  close(file);
  rapidjson::StringBuffer text;
  rapidjson::Writer<rapidjson::StringBuffer>(text).String(
      content.data(), static_cast<rapidjson::SizeType>(std::max<ssize_t>(size, 0)));
  request.remove_prefix(std::min(request.size(), request.find(R"("id":)")));
  return std::string(R"({"jsonrpc":"2.0",)")
      .append(request.substr(0, request.find_first_of(",}")))
      .append(R"(,"result":{"content":[{"type":"text","text":)")
      .append(text.GetString(), text.GetSize())
      .append("}]}}");
}

struct Connection : std::enable_shared_from_this<Connection> {
  Connection(tcp::socket accepted, const char* file) : socket(std::move(accepted)), path(file) {}

  void serve() {
    http::async_read(socket, buffer, request = {},
                     [this, self = shared_from_this()](ErrorCode failed, size_t) {
                       if (failed) return;
                       response = {http::status::ok, request.version(), answer(request.body(), path)};
                       response.set(http::field::content_type, "application/json");
                       response.prepare_payload();
                       http::async_write(socket, response, [self](ErrorCode broken, size_t) {
                         if (!broken) self->serve();
                       });
                     });
  }

  tcp::socket socket;
  const char* path;
  boost::beast::flat_buffer buffer;
  http::request<http::string_body> request;
  http::response<http::string_body> response;
};

void accept(tcp::acceptor& listener, const char* path) {
  listener.async_accept([&listener, path](ErrorCode failed, tcp::socket socket) {
    if (!failed) std::make_shared<Connection>(std::move(socket), path)->serve();
    accept(listener, path);
  });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  boost::asio::io_context io(1);
  tcp::acceptor listener(io, {boost::asio::ip::address_v4::loopback(), 0});
  listener.set_option(tcp::no_delay(true));
  std::cout << listener.local_endpoint().port() << '\n' << std::flush;
  accept(listener, argv[1]);
  io.run();
} catch (...) {
  return 1;
}
