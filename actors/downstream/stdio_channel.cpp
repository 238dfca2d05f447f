#include <re2/re2.h>

#include "actors/downstream/channel.hpp"
#include "actors/job/piped_program.hpp"
#include "base/mcp/messages.hpp"
#include "base/text/utf8.hpp"
#include "config/program_environment.hpp"

namespace deskhand::downstream {
namespace {

constexpr Millis time_to_leave{500};

/// Of a response that cannot be read, from either end of it; else 0.
int64_t id_in(std::string_view line) {
  static const RE2 at_an_end(
      R"(^\{\s*(?:"jsonrpc":\s*"2.0",\s*)?"id":\s*(\d+),\s*"(?:result|error|jsonrpc)|"id":\s*(\d+)(?:,\s*"jsonrpc":\s*"2.0")?\s*\}\s*$)",
      RE2::Latin1);
  std::string first, last;
  RE2::PartialMatch({line.data(), line.size()}, at_an_end, &first, &last);
  return std::strtoll((first + last).c_str(), nullptr, 10);
}

void hear_line(const Channel::Hear& hear, const text::LineSplitter::Line& line) {
  auto message = line.is_too_long ? reply_too_large() : parse_message(line.text);
  const int64_t about = message ? 0 : id_in(line.text);
  // Anything else is noise, such as a banner.
  if (message ? message->root()["jsonrpc"].exists() : about != 0)
    hear({.about = about, .message = std::move(message)});
}

Task<JobOrder> order_for(const Call& call, Settings::McpServer server) {
  const std::string& home = call.context.home.user;
  JobOrder order{
      .program = {.arguments = {server.command.contains('/') ? os::absolute(server.command, home, home)
                                                             : server.command},
                  .environment = server.environment,
                  .folder = server.folder.empty() ? call.default_folder()
                                                  : os::absolute(server.folder, home, home)},
      .confinement = {.is_exempt = server.sandbox == Switch::off}};
  order.program.folder = os::real_path(order.program.folder).value_or(order.program.folder);
  order.program.arguments.insert(order.program.arguments.end(), server.args.begin(), server.args.end());
  if (order.confinement.is_exempt)
    order.program.environment.merge(session_environment(os::own_environment()));
  co_return order;
}

class StdioChannel : public Channel {
 public:
  StdioChannel(std::unique_ptr<PipedProgram> program, Hear hear)
      : program_(std::move(program)), hear_(std::move(hear)) {}

  void send(int64_t id, std::string message, net::Headers) override {
    message += '\n';
    if (!program_->send(std::move(message)) && id != 0)
      hear_({.about = id, .message = fail(codes::busy, "is not reading its input")});
  }

  bool is_http() const override { return false; }

 private:
  std::unique_ptr<PipedProgram> program_;
  Hear hear_;
};

}  // namespace

Result<std::unique_ptr<Channel>> open_stdio(Context& context, const std::string& name,
                                            Settings::McpServer server, const Channel::Hear& hear) {
  const auto ended = [hear](const Result<std::string>& ending) {
    hear({.message =
              fail(codes::server, "{}", ending ? *ending : "could not start. " + ending.error().message),
          .is_gone = true});
  };
  PipedProgram::Plan plan{{"downstream", "server", name},
                          "mcp",
                          host_grants(server.hosts),
                          [server = std::move(server)](Call& call) { return order_for(call, server); },
                          text::LineSplitter(mcp::max_message_bytes),
                          time_to_leave,
                          std::bind_front(hear_line, hear),
                          ended};
  return std::make_unique<StdioChannel>(TRY(PipedProgram::start(context, std::move(plan))), hear);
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
