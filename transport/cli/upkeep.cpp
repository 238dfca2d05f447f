#include "base/os/saving.hpp"
#include "base/os/watcher.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "transport/cli/commands.hpp"
#include "transport/cli/user_unit.hpp"

namespace deskhand::transport::cli {
namespace {

std::string_view last_lines(std::string_view text, int64_t count) {
  const auto lines = text::split(text, '\n');
  if (count >= std::ssize(lines)) return text;
  return count == 0 ? "" : text.substr(static_cast<size_t>(lines.end()[-count].data() - text.data()));
}

/// Goes on with the new file when the log is rotated.
Result<> follow_log(const Home& home, os::OpenFile file, uint64_t offset) {
  const os::Watcher watcher = TRY(os::Watcher::open());
  TRY(watcher.add(TRY(os::open_folder(home.state))));
  for (;; watcher.drain([](const os::Watcher::Event&) {})) {
    auto newest = os::open_file(home.log());
    const std::string more = TRY(os::read_at(file.fd.get(), offset, TRY(os::inspect(file.fd)).size));
    TRY(os::write_all(1, text::make_visible(more)));
    offset += more.size();
    if (newest && newest->info.id != file.info.id) {
      file = std::move(*newest);
      offset = 0;
    } else {
      watcher.wait();
    }
  }
}

/// Only what Deskhand made, as DESKHAND_HOME could be any folder.
void purge(const Home& home) {
  for (const std::string& path : home.entries()) std::filesystem::remove_all(path);
  std::error_code not_empty;
  const bool is_gone = std::filesystem::remove(home.root, not_empty) || !not_empty;
  say(fmt::format("Deleted Deskhand's data in {}{}.", home.root,
                  is_gone ? "" : "; other files there are left"));
}

}  // namespace

void print_check(json::View check) {
  const std::string_view status = check["status"].text();
  const std::string mark = status == "ok"        ? styled(Style::good, "✓")
                           : status == "warning" ? styled(Style::doubtful, "!")
                                                 : styled(Style::bad, "✗");
  say(fmt::format("{} {:<9} {}", mark, check["name"].text(), one_line(check["detail"].text(), 2000)));
  if (!check["fix"].text().empty())
    say(fmt::format("{:<12}{}", "", styled(Style::faint, one_line(check["fix"].text(), 2000))));
}

Result<> doctor(OwnerClient& client, const Options& options) {
  const json::Document report = TRY((Progress("Checking"), client.call("doctor")));
  if (options.json) say(report.root().pretty());
  std::vector<std::string_view> failed;
  for (const json::View check : report.root()["checks"].items()) {
    if (!options.json) print_check(check);
    if (check["status"].text() == "problem") failed.push_back(check["name"].text());
  }
  return failed.empty() ? Result<>()
                        : fail(codes::not_ready, "These need the fixes above: {}.", fmt::join(failed, ", "));
}

Result<> logs(OwnerClient& client, const Options& options) {
  const Home& home = client.home();
  auto file = os::open_file(home.log());
  if (!file) return fail(codes::not_found, "There is no log yet. Start the gateway with `deskhand start`.");
  const std::string newer = TRY(file->read_all());
  TRY(os::write_all(1, text::make_visible(last_lines(os::read_trusted(home.older_log()).value_or("") + newer,
                                                     options.limit))));
  return options.flag ? follow_log(home, std::move(*file), newer.size()) : Result<>();
}

Result<> import_localant(OwnerClient& client, const Options& options) {
  std::string folder = options.name.empty() ? os::variable("LOCALANT_HOME") : options.name;
  folder = os::absolute(folder.empty() ? "~/.localant" : folder, os::working_folder(), client.home().user);
  const json::Document report = TRY(client.call("import.localant", json::object_of("from", folder)));
  print_table(report.root()["items"], options.json, "LocalAnt has nothing to bring over.",
              {"", "KIND", "NAME", "NOTE"}, [](json::View item) -> Row {
                return {item["imported"].boolean() == true ? "imported" : "skipped",
                        std::string(item["kind"].text()), one_line(item["name"].text(), 200),
                        one_line(item["note"].text(), 1000)};
              });
  return {};
}

Result<> uninstall(OwnerClient& client, const Options& options) {
  const Home& home = client.home();
  const std::string question =
      options.flag
          ? fmt::format("Cancel all jobs, and delete the secrets, audit and undo history in {} for good?",
                        home.root)
          : "Cancel all jobs, stop Deskhand and remove its autostart?";
  if (!confirm(question, options.assumes_yes))
    return fail(codes::invalid, "Nothing was changed. To go ahead, add --yes.");
  TRY(client.stop(true));
  client.let_go();
  TRY(UserUnit(home).remove());
  if (options.flag) {
    std::vector<os::Fd> locks;
    for (const os::Entry& entry : os::list_folder(home.workspaces())) {
      if (!locks.emplace_back(TRY(os::try_lock(fmt::format("{}/{}/lock", home.workspaces(), entry.name)))))
        return fail(codes::busy, "A `deskhand workspace` is running. Stop it, and try again.");
    }
    purge(home);
  } else {
    say(fmt::format("Deskhand has stopped. Its data stays in {}; --purge deletes that.", home.root));
  }
  say(os::own_program() == "/usr/bin/deskhand" ? "To remove the program: sudo apt remove deskhand"
                                               : "To remove the program, delete " + os::own_program());
  return {};
}

Result<> api(OwnerClient& client, const Options& options) {
  const json::Document arguments = TRY(json::Document::parse(options.value.empty() ? "{}" : options.value));
  if (options.name.find_first_of(" \n") != std::string::npos)
    return fail(codes::invalid, "An operation's name is one word.");
  say(TRY(client.call(options.name, arguments.root().dump())).root().pretty());
  return {};
}

}  // namespace deskhand::transport::cli
