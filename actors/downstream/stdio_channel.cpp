#include <re2/re2.h>

#include "actors/downstream/channel.hpp"
#include "actors/job/excerpt.hpp"
#include "actors/job/job_handle.hpp"
#include "base/mcp/messages.hpp"
#include "base/os/sockets.hpp"
#include "base/text/lines.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::downstream {
namespace {

constexpr size_t complaint_bytes = 2000;
constexpr uint64_t kept_error_bytes = 1 << 16;
constexpr size_t max_queued_bytes = 2 * mcp::max_message_bytes;
constexpr int64_t time_to_leave_ms = 500;

/// Of a response that cannot be read, from either end of it; else 0.
int64_t id_in(std::string_view line) {
  static const RE2 at_an_end(
      R"(^\{\s*(?:"jsonrpc":\s*"2.0",\s*)?"id":\s*(\d+),\s*"(?:result|error|jsonrpc)|"id":\s*(\d+)(?:,\s*"jsonrpc":\s*"2.0")?\s*\}\s*$)",
      RE2::Latin1);
  std::string first, last;
  RE2::PartialMatch({line.data(), line.size()}, at_an_end, &first, &last);
  return std::strtoll((first + last).c_str(), nullptr, 10);
}

void read_lines(const os::Fd& output, const Channel::Hear& hear) {
  text::LineSplitter lines(mcp::max_message_bytes);
  while (const auto line = lines.read(output.get())) {
    auto message = line->is_too_long ? reply_too_large() : parse_message(line->text);
    const int64_t about = message ? 0 : id_in(line->text);
    // Anything else is noise, such as a banner.
    if (message ? message->root()["jsonrpc"].exists() : about != 0)
      hear({.about = about, .message = std::move(message)});
  }
}

JobOrder order_for(const Call& call, const Settings::McpServer& server) {
  const std::string& home = call.context.home.user;
  JobOrder order{
      .program = {.arguments = {server.command.contains('/') ? os::absolute(server.command, home, home)
                                                             : server.command},
                  .environment = server.environment,
                  .folder = server.folder.empty() ? call.default_folder()
                                                  : os::absolute(server.folder, home, home)},
      .most_output_bytes = kept_error_bytes,
      .is_exempt = server.sandbox == Switch::off};
  order.program.folder = os::real_path(order.program.folder).value_or(order.program.folder);
  order.program.arguments.insert(order.program.arguments.end(), server.args.begin(), server.args.end());
  if (!order.is_exempt) return order;
  for (const char* name : {"SSH_AUTH_SOCK", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR",
                           "DBUS_SESSION_BUS_ADDRESS"}) {
    if (const std::string value = os::variable(name); !value.empty())
      order.program.environment.emplace(name, value);
  }
  return order;
}

/// Runs the server until it ends or the call is cancelled. Returns how it ended.
Task<std::string> keep(Call& call, JobOrder order, const os::Fd& input) {
  const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(order)));
  CO_TRY(co_await job.await_end(call, Instant::max()));
  if (!job.state().has_ended()) {
    // At the end of their input, most servers save their state and leave.
    os::finish_sending(input);
    CO_TRY(co_await call.ask(AwaitJob{job.record().id, call.after(time_to_leave_ms)}));
    CO_TRY(co_await job.tell(call, os::Order::cancel));
    co_return "was stopped";
  }
  const os::SpoolHeader state = job.state();
  const std::string complaint = CO_TRY(last_output(call, job.output(), state, complaint_bytes));
  const std::string hint = sandbox_hint(call, complaint);
  co_return fmt::format("{}{}{}{}{}",
                        state.signal != 0 ? "was killed by " + os::signal_name(state.signal)
                                          : fmt::format("exited with {}", state.exit_code),
                        complaint.empty() ? "" : ": ", text::trim(complaint), hint.empty() ? "" : "\n", hint);
}

/// The server's streams are sockets of ours, so a message passes neither the keeper nor a spool.
class StdioChannel : public Channel {
 public:
  Result<> open(Context& context, const std::string& name, Settings::McpServer server, const Hear& hear) {
    auto [input, their_input] = TRY(os::stream_pair());
    auto [output, their_output] = TRY(os::stream_pair());
    shared_->input = std::move(input);
    shared_->output = std::move(output);
    hear_ = hear;
    const auto workers = std::make_shared<Workers>(1);
    std::array streams = {std::move(their_input), std::move(their_output)};
    workers->post([&context, name, server = std::move(server), streams = std::move(streams), workers,
                   stop = stop_, shared = shared_, hear, hold = context.activity.hold()]() mutable {
      std::shared_ptr<Call> call = Call::in_background(context, {"downstream", "server", name}, "mcp",
                                                       host_grants(server.hosts), workers, stop);
      JobOrder order = order_for(*call, server);
      order.streams = std::move(streams);
      std::thread reader([shared, hear] { read_lines(shared->output, hear); });
      start(keep(*call, std::move(order), shared->input),
            Reply<std::string>([call, shared, hear, hold,
                                reader = std::move(reader)](const Result<std::string>& ending) mutable {
              // What it said last comes first.
              os::finish_receiving(shared->output);
              os::finish_sending(shared->input);
              reader.join();
              hear({.message = fail(codes::server, "{}",
                                    ending ? *ending : "could not start. " + ending.error().message),
                    .is_gone = true});
            }));
    });
    return {};
  }

  ~StdioChannel() override { stop_.request_stop(); }

  void send(int64_t id, std::string message, net::Headers) override {
    message += '\n';
    if (shared_->queued_bytes == 0) message.erase(0, os::send_at_once(shared_->input, message));
    if (message.empty()) return;
    if (shared_->queued_bytes > max_queued_bytes) {
      if (id != 0) hear_({.about = id, .message = fail(codes::busy, "is not reading its input")});
      return;
    }
    shared_->queued_bytes += message.size();
    writer_.post([shared = shared_, message = std::move(message)] {
      std::ignore = os::write_all(shared->input.get(), message);
      shared->queued_bytes -= message.size();
    });
  }

  bool is_http() const override { return false; }

 private:
  struct Shared {
    os::Fd input;
    os::Fd output;
    std::atomic<size_t> queued_bytes = 0;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  Hear hear_;
  std::stop_source stop_;
  Workers writer_{1};
};

}  // namespace

Result<std::unique_ptr<Channel>> open_stdio(Context& context, const std::string& name,
                                            Settings::McpServer server, const Channel::Hear& hear) {
  auto channel = std::make_unique<StdioChannel>();
  TRY(channel->open(context, name, std::move(server), hear));
  return channel;
}

Result<json::Document> parse_message(const std::string& text) {
  auto message = json::Document::parse(text);
  if (!message && !text::is_utf8(text)) message = json::Document::parse(text::repair_utf8(text));
  if (message) return message;
  return fail(codes::server, "gave a reply that cannot be read. {}", message.error().message);
}

std::unexpected<Error> reply_too_large() {
  return fail(codes::too_large, "gave a reply of over {} MB, which was dropped. Ask it for less",
              mcp::max_message_bytes >> 20);
}

}  // namespace deskhand::downstream
