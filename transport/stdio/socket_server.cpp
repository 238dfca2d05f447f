#include "transport/stdio/socket_server.hpp"

#include "base/crypto.hpp"
#include "base/mcp/messages.hpp"
#include "base/os/sockets.hpp"
#include "base/text/lines.hpp"
#include "transport/link.hpp"

namespace deskhand::transport {
namespace {

/// Past either, nothing more is read from the client until it has caught up.
constexpr size_t max_unanswered = 256;
constexpr size_t max_queued_bytes = 8 << 20;

class Connection : public Link {
 public:
  Connection(Socket socket, LineHandler handler) : Link(std::move(socket)), handler_(std::move(handler)) {}

  void advance() {
    while (is_open() && unanswered_ < max_unanswered && queued_bytes() < max_queued_bytes) {
      auto line = lines_.next();
      if (!line) return has_ended_ ? wind_down() : read_more();
      if (line->is_too_long) {
        send(mcp::too_long_response() + "\n");
      } else {
        serve(std::move(line->text));
      }
    }
  }

 private:
  void read_more() {
    if (std::exchange(is_reading_, true)) return;
    socket_.async_read_some(asio::buffer(chunk_),
                            [this, self = shared_from_this()](ErrorCode ended, size_t count) {
                              is_reading_ = false;
                              has_ended_ = ended.failed();
                              lines_.feed({chunk_.data(), count});
                              advance();
                            });
  }

  void serve(std::string line) {
    ++unanswered_;
    const auto self = std::static_pointer_cast<Connection>(shared_from_this());
    const auto deliver = [self](bool is_answer) {
      return [self, is_answer](std::string text) {
        if (!text.empty()) text += '\n';
        self->on_loop([connection = self.get(), is_answer, text = std::move(text)]() mutable {
          if (is_answer || connection->queued_bytes() < max_queued_bytes) connection->send(std::move(text));
          if (is_answer) --connection->unanswered_;
          connection->advance();
        });
      };
    };
    handler_(std::move(line), {name_, deliver(false), deliver(true), gone_.get_token()});
  }

  void wind_down() {
    gone_.request_stop();
    if (unanswered_ == 0 && queued_bytes() == 0) close();
  }

  void on_sent() override { advance(); }
  void on_closed() override { gone_.request_stop(); }

  LineHandler handler_;
  std::string name_ = crypto::random_hex(6);
  std::vector<char> chunk_ = std::vector<char>(1 << 15);
  text::LineSplitter lines_{mcp::max_message_bytes};
  std::stop_source gone_;
  size_t unanswered_ = 0;
  bool is_reading_ = false;
  bool has_ended_ = false;
};

}  // namespace

Result<> serve_lines(Network& network, const std::string& path, LineHandler handler) {
  network.loop().accept(TRY(os::listen_at(path, os::Framing::stream)), AF_UNIX,
                        [handler = std::move(handler)](Socket socket) {
                          std::make_shared<Connection>(std::move(socket), handler)->advance();
                        });
  return {};
}

}  // namespace deskhand::transport
