#include "transport/stdio/pump.hpp"

#include <mutex>
#include <set>
#include <thread>

#include "base/mcp/messages.hpp"
#include "base/os/sockets.hpp"
#include "base/text/lines.hpp"

namespace deskhand::transport {
namespace {

constexpr int standard_input = 0;
constexpr int standard_output = 1;

void print(std::string line) {
  static std::mutex printing;
  line += '\n';
  const std::lock_guard lock(printing);
  if (!os::write_all(standard_output, line)) std::_Exit(EXIT_SUCCESS);  // the client has gone
}

/// Reads the id off the front, so that a large response is not parsed.
std::string_view answered_id(std::string_view line) {
  if (!line.starts_with(mcp::response_start)) return {};
  line.remove_prefix(mcp::response_start.size());
  for (size_t at = 0; (at = line.find(R"(,")", at)) != std::string_view::npos; ++at) {
    if (line.substr(at).starts_with(R"(,"result":)") || line.substr(at).starts_with(R"(,"error":)"))
      return line.substr(0, at);
  }
  return {};
}

/// One connection to the gateway, and the requests that it has not answered.
class Conduit {
 public:
  explicit Conduit(os::Fd socket) : socket_(std::move(socket)), reader_([this] { relay(); }) {}
  ~Conduit() { os::finish_sending(socket_); }

  /// False if the gateway was gone before it could have got the whole line.
  bool send(const std::string& line, const std::string& id, const std::string& withdrawn_id) {
    {
      const std::lock_guard lock(mutex_);
      if (is_broken_) return false;
      if (!id.empty()) unanswered_.insert(id);
      unanswered_.erase(withdrawn_id);
    }
    if (os::write_all(socket_.get(), line)) return true;
    const std::lock_guard lock(mutex_);
    return !id.empty() && unanswered_.erase(id) == 0;
  }

 private:
  void relay() {
    text::LineSplitter lines;
    while (auto line = lines.read(socket_.get())) {
      if (lines.has_ended()) break;  // cut off by the gateway's death
      {
        const std::lock_guard lock(mutex_);
        unanswered_.erase(std::string(answered_id(line->text)));
      }
      print(std::move(line->text));
    }
    const std::lock_guard lock(mutex_);
    is_broken_ = true;
    for (const std::string& id : std::exchange(unanswered_, {})) {
      print(mcp::error_response(id, mcp::RpcError::internal,
                                "The gateway stopped before it answered. Jobs go on: see shell_list. Check "
                                "what the call did before you repeat it."));
    }
  }

  os::Fd socket_;
  std::mutex mutex_;
  std::set<std::string> unanswered_;
  bool is_broken_ = false;
  std::jthread reader_;
};

}  // namespace

Result<> pump_stdio(const std::function<Result<os::Fd>()>& connect) {
  auto conduit = std::make_unique<Conduit>(TRY(connect()));
  text::LineSplitter lines(mcp::max_message_bytes);
  while (auto line = lines.read(standard_input)) {
    if (line->is_too_long) {
      print(mcp::too_long_response());
      continue;
    }
    const json::Document document = json::Document::parse(line->text).value_or(json::Document());
    const json::View message = document.root();
    const bool is_request = message["method"].string() &&
                            message["method"].text() != "subscriptions/listen" &&
                            (message["id"].string() || message["id"].is_number());
    const std::string id = is_request ? message["id"].dump() : "";
    const std::string withdrawn =
        message["method"].text() == "notifications/cancelled" ? message["params"]["requestId"].dump() : "";
    line->text += '\n';
    if (conduit->send(line->text, id, withdrawn) || !is_request) continue;
    auto socket = connect();
    if (socket) conduit = std::make_unique<Conduit>(std::move(*socket));
    if (!socket || !conduit->send(line->text, id, withdrawn)) {
      print(mcp::error_response(id, mcp::RpcError::internal,
                                socket ? "The gateway stopped. Try again." : socket.error().message));
    }
  }
  return {};
}

}  // namespace deskhand::transport
