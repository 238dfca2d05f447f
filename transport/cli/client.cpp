#include "transport/cli/client.hpp"

#include "base/os/sockets.hpp"
#include "transport/cli/user_unit.hpp"
#include "transport/owner_api.hpp"
#include "transport/serve.hpp"

namespace deskhand::transport {
bool OwnerClient::is_running() {
  if (socket_) return true;
  auto socket = os::connect_to(home_.owner_socket(), os::Framing::stream);
  if (socket) socket_ = std::move(*socket);
  lines_ = text::LineSplitter();
  return socket.has_value();
}

Result<> OwnerClient::start(std::optional<int64_t> port) {
  socket_ = {};
  embedded_.reset();
  // A gateway that has just been killed may still take a connection.
  if (is_running() && call("gateway.status")) return {};
  // If systemd fails, so does what follows, and with the reason.
  if (const cli::UserUnit unit(home_); !port && unit.is_installed() && unit.start() && is_running())
    return {};
  auto [ours, theirs] = TRY(os::packet_pair());
  os::Command command{{os::own_program(), "serve"}, os::own_environment(), {-1, theirs.get(), theirs.get()}};
  command.environment["DESKHAND_HOME"] = home_.given_root;
  if (port) command.arguments.push_back(fmt::format("--port={}", *port));
  TRY(os::spawn(command));
  theirs = {};
  std::string last_words = "The gateway ended at once. Run `deskhand serve` to see why.";
  text::LineSplitter lines;
  for (auto line = lines.read(ours.get()); line && !line->text.starts_with(ready_line);
       line = lines.read(ours.get()))
    last_words = line->text;
  // If it lost a race with another starter, a gateway is running all the same.
  if (is_running()) return {};
  constexpr std::string_view speaker = "deskhand: ";
  return fail(codes::io, "{}", last_words.substr(last_words.starts_with(speaker) ? speaker.size() : 0));
}

Result<> OwnerClient::stop(bool cancel_jobs) {
  if (!is_running()) {
    // Jobs outlive a gateway that was killed.
    if (cancel_jobs && !os::list_folder(home_.jobs()).empty()) TRY(call("jobs.stop_all"));
    return {};
  }
  TRY(call("gateway.exit", json::object_of("cancelJobs", cancel_jobs)));
  // Its last act is to close the connection.
  while (lines_.read(socket_.get())) {
  }
  socket_ = {};
  return {};
}

Result<json::Document> OwnerClient::call(std::string_view operation, const std::string& arguments) {
  while (!embedded_ && !is_running()) embedded_ = TRY(open_unless_served(home_, std::nullopt, families_));
  std::string answer;
  if (embedded_) {
    answer = call_as_owner(*embedded_, std::string(operation), arguments);
  } else {
    const auto sent = os::write_all(socket_.get(), fmt::format("{} {}\n", operation, arguments));
    auto line = sent ? lines_.read(socket_.get()) : std::nullopt;
    if (!line) {
      socket_ = {};
      return fail(codes::busy, "The gateway stopped before it answered. Try again.");
    }
    answer = std::move(line->text);
  }
  json::Document document = TRY(json::Document::parse(answer, json::Origin::own));
  const json::View error = document.root()["error"];
  if (error.exists()) return fail(error["code"].text(), "{}", error["message"].text());
  return document;
}

Result<os::Fd> OwnerClient::connect_as_caller() {
  if (auto socket = os::connect_to(home_.mcp_socket(), os::Framing::stream)) return socket;
  if (!start()) TRY(start(0));  // this caller needs no port, so a busy one must not stop it
  socket_ = {};
  return os::connect_to(home_.mcp_socket(), os::Framing::stream);
}

}  // namespace deskhand::transport
