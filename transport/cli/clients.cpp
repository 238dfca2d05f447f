#include "base/os/terminal.hpp"
#include "transport/cli/commands.hpp"
#include "transport/cli/desktop.hpp"

namespace deskhand::transport::cli {
namespace {

json::Raw limits_of(const OwnerClient& client, const Options::Limits& given) {
  json::Writer limits;
  limits.begin_object().key("readOnly").boolean(given.read_only);
  if (given.profile) limits.key("profile").string(*given.profile);
  if (given.folder)
    limits.key("folder").string(
        given.folder->empty() ? "" : os::absolute(*given.folder, os::working_folder(), client.home().user));
  return {limits.end_object().take()};
}

std::string in_words(json::View limits) {
  std::vector<std::string> parts;
  if (limits["profile"].string()) parts.push_back(fmt::format("profile {}", limits["profile"].text()));
  if (limits["folder"].string()) parts.push_back("only " + one_line(limits["folder"].text(), 4096));
  if (limits["readOnly"].boolean() == true) parts.emplace_back("read-only");
  return parts.empty() ? "no limits" : fmt::to_string(fmt::join(parts, ", "));
}

/// A client chooses its name; only the host says who it is.
std::string who(json::View asker) {
  return fmt::format("{} (it calls itself {})", one_line(asker["redirectHost"].text(), 260),
                     one_line(asker["name"].dump(), 100));
}

}  // namespace

Result<> clients_list(OwnerClient& client, const Options& options) {
  const json::Document answer = TRY(client.call("clients.list"));
  print_table(answer.root()["clients"], options.json, "", {"ID", "NAME", "HOST", "LAST USED", "LIMITS"},
              [](json::View item) -> Row {
                const int64_t used = item["lastUsedMs"].integer().value_or(0);
                return {std::string(item["id"].text()), one_line(item["name"].text(), 40),
                        one_line(item["redirectHost"].text(), 260), used == 0 ? "never" : iso_time(used),
                        in_words(item["limits"])};
              });
  if (options.json) return {};
  for (const json::View asker : answer.root()["pending"].items())
    say(fmt::format("Waiting: {}. If its page is in front of you: deskhand clients approve CODE",
                    who(asker)));
  return {};
}

Result<> clients_approve(OwnerClient& client, const Options& options) {
  const std::string asker =
      who(TRY(client.call("clients.find", json::object_of("code", options.name))).root());
  if (!confirm(fmt::format("Let {} work on this computer?", asker),
               options.assumes_yes || !os::is_terminal(0)))
    return fail(codes::invalid, "Not approved. To refuse it: deskhand clients deny {}", options.name);
  TRY(client.call("clients.approve",
                  json::object_of("code", options.name, "limits", limits_of(client, options.limits))));
  say(fmt::format("Approved {}.", asker));
  return {};
}

Result<> clients_deny(OwnerClient& client, const Options& options) {
  say(fmt::format("Refused {}.",
                  who(TRY(client.call("clients.deny", json::object_of("code", options.name))).root())));
  return {};
}

Result<> clients_limit(OwnerClient& client, const Options& options) {
  const json::Document limits = TRY(client.call(
      "clients.limit", json::object_of("id", options.name, "limits", limits_of(client, options.limits))));
  say(fmt::format("{}: {}.", options.name, in_words(limits.root())));
  return {};
}

Result<> clients_revoke(OwnerClient& client, const Options& options) {
  TRY(client.call("clients.revoke", json::object_of("id", options.name)));
  say(options.name == "token" ? "The token is replaced. `deskhand token show` prints the new one."
                              : options.name + " is revoked.");
  return {};
}

Result<> dashboard(OwnerClient& client, const Options& options) {
  if (options.flag) {
    TRY(client.call("dashboard.sign_out"));
    say("Every browser is signed out.");
    return {};
  }
  TRY(client.start());
  const json::Document link = TRY(client.call("dashboard.link"));
  const std::string url(link.root()["url"].text());
  const bool is_opened = !options.json && !options.setup.skips_browser && open_in_browser(client.home(), url);
  say(options.json ? link.root().pretty() : url);
  return os::is_terminal(2) ? os::write_all(2, is_opened ? "Opening that in your browser.\n"
                                                         : "Open that link; it works once.\n")
                            : Result<>();
}

}  // namespace deskhand::transport::cli
