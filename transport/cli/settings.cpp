#include "base/mcp/messages.hpp"
#include "base/os/terminal.hpp"
#include "base/text/utf8.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {
namespace {

constexpr size_t max_secret_bytes = 1 << 16;

Result<> call_and_say(OwnerClient& client, std::string_view operation, const std::string& arguments,
                      std::string_view words) {
  TRY(client.call(operation, arguments));
  say(words);
  return {};
}

Result<std::string> read_secret(const std::string& name) {
  const os::TerminalMode mode(os::TerminalMode::Keys::unechoed);
  if (mode.is_terminal()) TRY(os::write_all(2, fmt::format("Value of {} (not shown): ", name)));
  std::string value;
  for (std::string more; value.size() <= max_secret_bytes && !(more = os::read_some(0)).empty();) {
    value += more;
    if (mode.is_terminal()) break;
  }
  if (mode.is_terminal()) TRY(os::write_all(2, "\n"));
  if (value.starts_with("\uFEFF")) value.erase(0, 3);
  if (value.ends_with('\n')) value.erase(value.size() - (value.ends_with("\r\n") ? 2 : 1));
  if (!text::is_utf8(value))
    return fail(codes::invalid, "A secret must be UTF-8 text. Encode it as base64 first.");
  return value;
}

}  // namespace

Result<> token_show(OwnerClient& client, const Options& options) {
  const json::Document answer = TRY(client.call("token.show"));
  say(options.json ? answer.root().pretty() : answer.root()["token"].text());
  return {};
}

Result<> token_rotate(OwnerClient& client, const Options& options) {
  TRY(client.call("token.rotate"));
  return token_show(client, options);
}

Result<> config_show(OwnerClient& client, const Options&) {
  say(TRY(client.call("config.show")).root().pretty());
  return {};
}

Result<> config_set(OwnerClient& client, const Options& options) {
  if (options.name == "tunnel.token")
    return fail(codes::invalid,
                "Tunnel tokens go in the vault: `deskhand secrets set TUNNEL_TOKEN`, or NGROK_AUTHTOKEN.");
  TRY(client.call("config.set", json::object_of("key", options.name, "value", options.value)));
  const bool is_read_at_start = options.name == "gateway.port" || options.name.starts_with("dashboard");
  const bool awaits_tunnel = options.name == "tunnel.provider" && options.value != "none" &&
                             !TRY(load_settings(client.home())).tunnel.is_on();
  say(fmt::format("{} is set{}.", options.name,
                  awaits_tunnel                             ? "; `deskhand tunnel start` opens it"
                  : is_read_at_start && client.is_running() ? "; it takes `deskhand restart`"
                                                            : ""));
  return {};
}

Result<> tools_list(OwnerClient& client, const Options& options) {
  const json::Document answer = TRY(client.call("tools.list"));
  print_table(answer.root()["tools"], options.json, "No tool is turned on.", {"TOOL", "DOES"},
              [](json::View tool) -> Row {
                const std::string_view description = tool["description"].text();
                return {one_line(tool["name"].text(), 128),
                        one_line(description.substr(0, description.find(". ")), 200)};
              });
  return {};
}

Result<> tools_profile(OwnerClient& client, const Options& options) {
  if (!options.name.empty())
    TRY(client.call("config.set", json::object_of("key", "tools.profile", "value", options.name)));
  say(TRY(client.call("config.show")).root()["tools"]["profile"].text());
  return {};
}

Result<> tools_call(OwnerClient& client, const Options& options) {
  const json::Document arguments = TRY(json::Document::parse(options.value.empty() ? "{}" : options.value));
  const os::Fd socket = TRY(client.connect_as_caller());
  const std::string params =
      json::object_of("name", options.name, "arguments", json::Raw{arguments.root().dump()}, "_meta",
                      json::Raw{json::object_of(mcp::keys::conversation, "cli")});
  TRY(os::write_all(socket.get(), mcp::request("1", "tools/call", params) + "\n"));
  auto line = text::LineSplitter().read(socket.get());
  if (!line)
    return fail(
        codes::busy,
        "The gateway stopped before it answered. Check `deskhand audit list` before you repeat the call.");
  const json::Document response = TRY(json::Document::parse(line->text));
  const json::View result = response.root()["result"];
  if (!result.exists()) return fail(codes::invalid, "{}", response.root()["error"]["message"].text());
  if (options.json) say(result.pretty());
  if (const json::View error = result["structuredContent"]["error"]; result["isError"].boolean() == true) {
    return fail(error["code"].text(), "{} ({})", error["message"].text(), error["code"].text());
  }
  const std::string_view text = result["content"].items().at(0)["text"].text();
  if (!options.json) say(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)));
  return {};
}

Result<> secrets_set(OwnerClient& client, const Options& options) {
  const std::string value = TRY(read_secret(options.name));
  return call_and_say(
      client, "secrets.set", json::object_of("name", options.name, "value", value),
      fmt::format("{0} is stored. To let a command use it: deskhand secrets release {0} 'FIRST WORDS'",
                  options.name));
}

Result<> secrets_list(OwnerClient& client, const Options& options) {
  const json::Document answer = TRY(client.call("secrets.list"));
  print_table(answer.root()["secrets"], options.json, "The vault is empty.", {"NAME", "USE"},
              [](json::View secret) -> Row {
                return {std::string(secret["name"].text()), "released to " + secret["releasedTo"].dump()};
              });
  return {};
}

Result<> secrets_remove(OwnerClient& client, const Options& options) {
  return call_and_say(client, "secrets.remove", json::object_of("name", options.name),
                      options.name + " is removed.");
}

Result<> secrets_release(OwnerClient& client, const Options& options) {
  return call_and_say(
      client, "secrets.release",
      json::object_of("name", options.name, "command", options.value, "withdraw", options.flag),
      fmt::format("{} is {}released to `{}`.", options.name, options.flag ? "no longer " : "",
                  options.value));
}

}  // namespace deskhand::transport::cli
