#include <charconv>

#include "actors/downstream/channel.hpp"
#include "base/mcp/messages.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::downstream {
namespace {

constexpr size_t shown_body_bytes = 300;
constexpr int max_fruitless_resumes = 5;

/// What the transfers of one channel share.
struct Endpoint {
  net::HttpClient& client;
  std::string url;
  net::Headers headers;
  Channel::Hear hear;
  std::mutex mutex;
  std::string session;
  /// By request; the legacy stream has -1.
  std::map<int64_t, std::stop_source> open;

  net::Headers headers_with(net::Headers more) {
    more.insert(headers.begin(), headers.end());
    const std::lock_guard lock(mutex);
    if (!session.empty()) more.emplace("Mcp-Session-Id", session);
    return more;
  }
};

constexpr int64_t standing_stream = -1;

/// One message's transfer, and those that resume its event stream. Used on the client's thread.
class Response : public std::enable_shared_from_this<Response> {
 public:
  Response(std::shared_ptr<Endpoint> endpoint, int64_t id, net::Headers headers)
      : endpoint_(std::move(endpoint)), id_(id), headers_(std::move(headers)) {
    const std::lock_guard lock(endpoint_->mutex);
    stop_ = endpoint_->open[id].get_token();
  }

  /// Without a message, it asks for the stream.
  void fetch(std::string message, Instant not_before = {}) {
    net::HttpCall call{message.empty() ? "GET" : "POST",
                       endpoint_->url,
                       endpoint_->headers_with(headers_),
                       {},
                       not_before,
                       {},
                       stop_};
    call.headers["Accept"] = message.empty() ? "text/event-stream" : "application/json, text/event-stream";
    if (!message.empty()) call.headers["Content-Type"] = "application/json";
    if (!last_event_.empty()) call.headers["Last-Event-ID"] = last_event_;
    may_be_resent_ = !message.empty() && call.headers.contains("Mcp-Session-Id");
    call.body = std::move(message);
    const auto self = shared_from_this();
    call.on_head = [self](int status, const net::Headers& headers) { self->take_head(status, headers); };
    call.on_body = [self](std::string_view bytes) { return self->take_body(bytes); };
    call.on_end = [self](const Result<>& outcome) { self->end(outcome); };
    endpoint_->client.send(std::move(call));
  }

 private:
  void take_head(int status, const net::Headers& headers) {
    status_ = status;
    const auto type = headers.find("content-type");
    is_stream_ = status == 200 && type != headers.end() && type->second.starts_with("text/event-stream");
    const auto session = headers.find("mcp-session-id");
    const std::lock_guard lock(endpoint_->mutex);
    if (status == 200 && session != headers.end() && endpoint_->session.empty())
      endpoint_->session = session->second;
  }

  bool take_body(std::string_view bytes) {
    for (size_t end = 0; is_stream_ && (end = bytes.find('\n')) != std::string_view::npos;
         bytes.remove_prefix(end + 1))
      take_line(std::exchange(unread_, {}).append(bytes.substr(0, end)));
    unread_ += bytes;
    is_too_large_ = unread_.size() + data_.size() > mcp::max_message_bytes;
    return !is_too_large_;
  }

  void take_line(std::string_view line) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty() && !text::trim(data_).empty()) deliver(data_);
    if (line.empty()) data_.clear();
    const std::string_view field = text::take_until(line, ':');
    if (line.starts_with(' ')) line.remove_prefix(1);
    if (field == "data") data_.append(line).push_back('\n');
    if (field == "retry") std::from_chars(line.begin(), line.end(), retry_ms_);
    if (field == "id" && std::exchange(last_event_, line) != line) resumes_ = 0;
  }

  void deliver(const std::string& text) {
    auto message = parse_message(text);
    if (!message || !message->root()["jsonrpc"].exists()) return;
    is_answered_ = is_answered_ || !message->root()["method"].exists();
    endpoint_->hear({.about = std::max<int64_t>(id_, 0), .message = std::move(message)});
  }

  std::unexpected<Error> failure(const Result<>& outcome) const {
    if (is_too_large_) return reply_too_large();
    if (!outcome) return fail(codes::server, "did not answer. {}", outcome.error().message);
    if (is_stream_) return fail(codes::server, "ended its stream without an answer");
    const bool needs_login = status_ == 401 || status_ == 403;
    return fail(needs_login ? codes::server : not_mcp, "answered HTTP {}{}: {}", status_,
                needs_login ? ", so the owner must check its headers" : "",
                text::abridge(text::trim(unread_), shown_body_bytes));
  }

  void end(const Result<>& outcome) {
    const bool has_expired =
        may_be_resent_ &&
        (status_ == 404 || (status_ == 400 && text::ascii_lower(unread_).contains("session")));
    if (!is_stream_ && !is_too_large_ && !has_expired && id_ > 0 && status_ != 401 && status_ != 403)
      deliver(unread_);
    had_stream_ = had_stream_ || is_stream_;
    const bool can_resume =
        !is_answered_ && !is_too_large_ &&
        (id_ == standing_stream ? is_stream_ || (had_stream_ && !outcome)
                                : is_stream_ && !last_event_.empty() && ++resumes_ <= max_fruitless_resumes);
    if (can_resume) {
      unread_.clear();
      data_.clear();
      is_stream_ = false;
      return fetch({}, Clock::now() + Millis(std::max(retry_ms_, 100U)));
    }
    if (id_ == 0) return;
    {
      const std::lock_guard lock(endpoint_->mutex);
      endpoint_->open.erase(id_);
    }
    if (id_ > 0 && !is_answered_)
      endpoint_->hear({.about = id_,
                       .message = has_expired ? fail(session_ended, "ended the session") : failure(outcome)});
  }

  std::shared_ptr<Endpoint> endpoint_;
  int64_t id_;
  net::Headers headers_;
  std::stop_token stop_;
  int status_ = 0;
  bool may_be_resent_ = false;
  bool is_stream_ = false;
  bool had_stream_ = false;
  bool is_answered_ = false;
  bool is_too_large_ = false;
  std::string unread_;
  std::string data_;
  std::string last_event_;
  uint32_t retry_ms_ = 1000;
  int resumes_ = 0;
};

class HttpChannel : public Channel {
 public:
  HttpChannel(std::unique_ptr<net::HttpClient> client, Settings::McpServer server, const Hear& hear)
      : client_(std::move(client)),
        endpoint_(
            std::make_shared<Endpoint>(*client_, std::move(server.url), std::move(server.headers), hear)) {}

  ~HttpChannel() override {
    net::Headers headers = endpoint_->headers_with(version_);
    if (headers.contains("Mcp-Session-Id")) client_->send({"DELETE", endpoint_->url, std::move(headers)});
    const std::lock_guard lock(endpoint_->mutex);
    for (auto& [id, stop] : endpoint_->open) stop.request_stop();
    // It waits for the goodbye, and actors share a thread.
    std::thread([client = std::move(client_)] {}).detach();
  }

  void send(int64_t id, std::string message, net::Headers headers) override {
    std::make_shared<Response>(endpoint_, id, std::move(headers))->fetch(std::move(message));
  }

  bool hang_up(int64_t id) override {
    const std::lock_guard lock(endpoint_->mutex);
    if (auto transfer = endpoint_->open.extract(id)) transfer.mapped().request_stop();
    return true;
  }

  void listen(const net::Headers& headers) override {
    version_ = headers;
    std::make_shared<Response>(endpoint_, standing_stream, headers)->fetch({});
  }

  bool is_http() const override { return true; }

 private:
  std::unique_ptr<net::HttpClient> client_;
  std::shared_ptr<Endpoint> endpoint_;
  net::Headers version_;
};

}  // namespace

Result<std::unique_ptr<Channel>> open_http(Settings::McpServer server, const Channel::Hear& hear) {
  return std::make_unique<HttpChannel>(TRY(net::HttpClient::open()), std::move(server), hear);
}

}  // namespace deskhand::downstream
