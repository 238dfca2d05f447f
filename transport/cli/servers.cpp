#include "base/text/strings.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {
namespace {

Result<std::map<std::string, std::string>> pairs_of(const std::vector<std::string>& texts, char separator) {
  std::map<std::string, std::string> pairs;
  for (std::string_view rest : texts) {
    if (!rest.contains(separator)) return fail(codes::invalid, "Write each as NAME{}VALUE.", separator);
    const std::string name(text::trim(text::take_until(rest, separator)));
    pairs[name] = separator == ':' ? text::trim(rest) : rest;
  }
  return pairs;
}

Result<> set_enabled(OwnerClient& client, const Options& options, bool is_enabled) {
  TRY(client.call("mcp.enable", json::object_of("name", options.name, "enabled", is_enabled)));
  say(fmt::format("{} is {}.", options.name, is_enabled ? "enabled" : "disabled"));
  return {};
}

}  // namespace

Result<> mcp_add(OwnerClient& client, const Options& options) {
  const Options::Server& given = options.server;
  Settings::McpServer server = given.settings;
  const bool is_url = given.command[0].starts_with("http://") || given.command[0].starts_with("https://");
  if (is_url && given.command.size() > 1) return fail(codes::invalid, "A URL takes no arguments.");
  (is_url ? server.url : server.command) = given.command[0];
  server.args.assign(given.command.begin() + 1, given.command.end());
  if (server.command.contains('/'))
    server.command = os::absolute(server.command, os::working_folder(), client.home().user);
  // The owner's relative paths must go on meaning what they meant here.
  const auto is_here = [](const std::string& word) { return !word.starts_with('/') && os::inspect(word); };
  if (!server.folder.empty() || std::ranges::any_of(server.args, is_here))
    server.folder =
        os::absolute(server.folder.empty() ? "." : server.folder, os::working_folder(), client.home().user);
  server.environment = TRY(pairs_of(given.variables, '='));
  server.headers = TRY(pairs_of(given.headers, ':'));
  const json::Document added =
      TRY(client.call("mcp.add", json::object_of("name", options.name, "server", server)));
  for (const json::View secret : added.root()["secrets"].items())
    say(fmt::format("Stored a value in the vault as {}.", secret.text()));
  say(fmt::format("Added {0}. To try it: deskhand mcp test {0}", options.name));
  return {};
}

Result<> mcp_list(OwnerClient& client, const Options& options) {
  print_table(TRY(client.call("mcp.list")).root()["servers"], options.json,
              "No servers. Add one with `deskhand mcp add`.", {"NAME", "STATUS", "RUNS"},
              [](json::View server) -> Row {
                const std::string warning =
                    server["warning"].exists() ? "\n  " + one_line(server["warning"].text(), 1000) : "";
                return {std::string(server["name"].text()), std::string(server["status"].text()),
                        one_line(server["target"].text(), 1000) + warning};
              });
  return {};
}

Result<> mcp_test(OwnerClient& client, const Options& options) {
  const json::Document offer =
      TRY((Progress("Starting it"), client.call("mcp.test", json::object_of("name", options.name))));
  if (!options.json) say(fmt::format("{} works.", options.name));
  print_table(offer.root()["tools"], options.json, "It has no tools.", {"TOOL", "DOES"},
              [](json::View tool) -> Row {
                return {one_line(tool["name"].text(), 128), one_line(tool["description"].text(), 4000)};
              });
  return {};
}

Result<> mcp_enable(OwnerClient& client, const Options& options) {
  return set_enabled(client, options, true);
}

Result<> mcp_disable(OwnerClient& client, const Options& options) {
  return set_enabled(client, options, false);
}

Result<> mcp_remove(OwnerClient& client, const Options& options) {
  TRY(client.call("mcp.remove", json::object_of("name", options.name)));
  say(fmt::format("Removed {}.", options.name));
  return {};
}

Result<> mcp_import(OwnerClient& client, const Options& options) {
  const json::Document report = TRY(client.call("mcp.import", json::object_of("cwd", os::working_folder())));
  print_table(report.root()["servers"], options.json, "No other client's settings name a server.",
              {"", "SERVER"}, [](json::View server) -> Row {
                return {server["added"].boolean() == true ? "Added, disabled:" : "Left out:",
                        one_line(fmt::format("{} from {}. {}",
                                             server["name"].text().empty() ? "all" : server["name"].text(),
                                             server["source"].text(), server["note"].text()),
                                 2000)};
              });
  return {};
}

}  // namespace deskhand::transport::cli
