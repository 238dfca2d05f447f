#include "tools/lsp/connection.hpp"

#include <re2/re2.h>

#include "base/mcp/messages.hpp"
#include "base/os/sockets.hpp"
#include "tools/shell/output.hpp"

namespace deskhand::tools::lsp {
namespace {

constexpr int64_t idle_limit_ms = 600'000;
constexpr size_t max_message_bytes = 60 << 20;
constexpr int64_t no_such_method = -32601;
constexpr int64_t content_modified = -32801;
constexpr int64_t server_cancelled = -32802;

}  // namespace

Task<Connection> Connection::start(Call& call, std::vector<std::string> command, std::string folder) {
  Connection connection;
  connection.name_ = command[0];
  JobOrder order{{.arguments = std::move(command),
                  .folder = std::move(folder),
                  .input_kind = os::Program::Input::pipe,
                  .time_limit_ms = idle_limit_ms}};
  order.errors_apart = true;
  connection.job_ = CO_TRY(co_await JobHandle::start(call, std::move(order)));
  co_return connection;
}

Task<bool> Connection::keep_alive(Call& call) const {
  CO_TRY(co_await job_.tell(call, os::Order::limit, std::to_string(idle_limit_ms)));
  // A spool lives in memory, so a server that has said a great deal makes way for a new one.
  const os::SpoolHeader state = job_.state();
  co_return !state.program_exited() && state.written + job_.errors().header().written < state.head_bytes / 2;
}

Task<> Connection::send(Call& call, std::string message) const {
  message.insert(0, fmt::format("Content-Length: {}\r\n\r\n", message.size()));
  constexpr size_t step = os::max_packet_bytes - 1;
  for (size_t at = 0; at < message.size();) {
    const Result<> told = co_await job_.tell(call, os::Order::input, message.substr(at, step));
    if (told) {
      at += step;
    } else if (told.error().code != codes::busy || Clock::now() >= call.deadline) {
      std::ignore = co_await stop(call);  // half a message would spoil the rest
      co_return told;
    }
  }
  co_return {};
}

Task<> Connection::notify(Call& call, std::string_view method, std::string_view params) const {
  return send(call, mcp::notification(method, params));
}

Task<json::Document> Connection::request(Call& call, std::string method, std::string params) {
  for (;;) {
    response_.reset();
    CO_TRY(co_await send(call, mcp::request(std::to_string(++last_id_), method, params)));
    CO_TRY(co_await listen_until(call, [this] { return response_.has_value(); }));
    const json::View error = response_->root()["error"];
    if (!error.exists()) co_return *response_;
    const auto code = error["code"].integer();
    if (code != content_modified && code != server_cancelled) {
      co_return fail(code == no_such_method ? codes::unknown_tool : codes::language_server,
                     "{} answered {} with: {}", name_, method, error["message"].text());
    }
    CO_TRY(co_await job_.await_output(call, call.after(100), offset_));
  }
}

Result<std::optional<json::Document>> Connection::next_message() {
  static const RE2 length_header(R"((?i)Content-Length: *(\d+))");
  const size_t head = received_.find("\r\n\r\n");
  if (head == std::string::npos) return std::nullopt;
  size_t size = 0;
  if (!RE2::PartialMatch({received_.data(), head}, length_header, &size))
    return fail(codes::language_server, "{} does not speak LSP on its standard output.", name_);
  if (size > max_message_bytes)
    return fail(codes::language_server, "{} sent a message of over {} MB.", name_, max_message_bytes >> 20);
  if (received_.size() < head + 4 + size) return std::nullopt;
  const std::string body = received_.substr(head + 4, size);
  received_.erase(0, head + 4 + size);
  return TRY(json::Document::parse(body, json::Origin::own));
}

Task<> Connection::handle(Call& call, json::Document message) {
  const json::View root = message.root();
  const auto method = root["method"].string();
  if (!method) {
    if (root["id"].integer() == last_id_) response_ = message;
    co_return {};
  }
  listener(*method, root["params"]);
  if (!root["id"].exists()) co_return {};
  // Every setting is left at its default, and every other request is just acknowledged.
  const std::vector<std::string_view> nulls(root["params"]["items"].items().size(), "null");
  const std::string result =
      *method == "workspace/configuration" ? fmt::format("[{}]", fmt::join(nulls, ",")) : "null";
  co_return co_await send(
      call, fmt::format(R"({}{},"result":{}}})", mcp::response_start, root["id"].dump(), result));
}

Task<> Connection::listen_until(Call& call, std::function<bool()> is_done) {
  constexpr size_t read_bytes = 1 << 18;
  constexpr size_t last_words_bytes = 1500;
  for (;;) {
    const os::SpoolHeader state = job_.state();
    while (auto message = CO_TRY(next_message())) CO_TRY(co_await handle(call, std::move(*message)));
    const bool is_caught_up = offset_ >= state.written;
    if (is_caught_up && is_done()) co_return {};
    if (call.should_stop())
      co_return fail(codes::not_ready, "{} is still working, so there is no answer yet. Repeat the call.",
                     name_);
    if (!is_caught_up) {
      const os::Spool::Slice slice = CO_TRY(job_.output().read(offset_, read_bytes));
      if (slice.offset != offset_)
        co_return fail(codes::language_server, "{} said more than could be kept. Repeat the call.", name_);
      received_ += slice.bytes;
      offset_ += slice.bytes.size();
    } else if (state.program_exited()) {
      const os::SpoolHeader errors = job_.errors().header();
      const Excerpt words =
          CO_TRY(excerpt(call, job_.errors(), errors,
                         errors.written - std::min(errors.written, last_words_bytes), last_words_bytes));
      co_return fail(codes::language_server,
                     "{} ended, and starts again at the next call. Its last words: {}", name_, words.text);
    } else {
      CO_TRY(co_await job_.await_program_exit(call, call.deadline, offset_));
    }
  }
}

}  // namespace deskhand::tools::lsp
