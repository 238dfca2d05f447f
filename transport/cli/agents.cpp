#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {
namespace {

Row row_of(json::View agent) {
  std::string state = fmt::format("available at {}", agent["path"].text());
  if (agent["limitedUntil"].string())
    state = fmt::format("at its limit until {}", agent["limitedUntil"].text());
  if (agent["path"].is_null()) state = fmt::format("not installed: no `{}`", agent["command"].text());
  if (agent["enabled"].boolean() == false) state = "turned off; " + state;
  return {std::string(agent["id"].text()), state};
}

void print_report(const json::Document& report, const Options& options) {
  const json::View facts = report.root();
  if (options.json) return say(facts.pretty());
  say(text::make_visible(text::trim(facts["text"].text())));
  if (facts["worktree"].exists() && facts["status"].text() != "running") {
    say(
        fmt::format("\nThe work is on the branch {0}. To take it: deskhand agents apply {1}; to drop it: "
                    "deskhand agents discard {1}",
                    facts["branch"].text(), facts["jobId"].text()));
  }
  if (facts["checkpointId"].exists())
    say(fmt::format("To take it back: deskhand undo {}", facts["checkpointId"].text()));
}

/// Shows progress on standard error until the run ends, through restarts of the gateway.
Result<json::Document> follow(OwnerClient& client, const std::string& id, bool is_quiet) {
  std::set<std::string> shown;
  for (int64_t revision = -1;;) {
    if (!client.is_running()) {
      // If it was stopped, the run has ended, and the gateway stays down.
      auto last = client.call("agents.follow", json::object_of("jobId", id));
      client.let_go();
      if (last && last->root()["status"].text() != "running") return last;
      TRY(client.start());
      revision = -1;
    }
    auto report = client.call("agents.follow", json::object_of("jobId", id, "revision", revision));
    if (!report && report.error().code == codes::busy) continue;
    if (!report || report->root()["status"].text() != "running") return report;
    revision = report->root()["revision"].integer().value_or(0);
    std::set<std::string> lines;
    for (const json::View line : report->root()["progress"].items()) {
      lines.emplace(line.text());
      if (!is_quiet && !shown.contains(std::string(line.text())))
        TRY(os::write_all(2, one_line(line.text(), 200) + "\n"));
    }
    shown = std::move(lines);
  }
}

Result<std::string> start(OwnerClient& client, const std::string& arguments) {
  TRY(client.start());
  return std::string(TRY(client.call("agents.start", arguments)).root()["jobId"].text());
}

std::string folder_of(const OwnerClient& client, const Options& options) {
  return os::absolute(options.agents.folder, os::working_folder(), client.home().user);
}

Result<> finish(OwnerClient& client, const Options& options, const char* action) {
  print_report(TRY(client.call("agents.finish", json::object_of("jobId", options.name, "action", action))),
               options);
  return {};
}

}  // namespace

Result<> agents_list(OwnerClient& client, const Options& options) {
  const json::Document answer = TRY(client.call("agents.list"));
  const json::View listing = answer.root();
  if (options.json) {
    say(listing.pretty());
    return {};
  }
  const auto chain = listing["chain"].items();
  if (chain.empty()) say("No agent is in the chain. Set autopilot.primary, and enable that agent.");
  for (size_t place = 0; place < chain.size(); ++place) {
    for (const json::View agent : listing["agents"].items()) {
      if (agent["id"].text() == chain[place].text())
        say(fmt::format("{}. {}", place + 1, fmt::join(row_of(agent), "  ")));
    }
  }
  say("");
  print_table(listing["runs"], false, "No runs.", {"RUN", "STATUS", "MODE", "TASK"},
              [](json::View run) -> Row {
                return {std::string(run["jobId"].text()), std::string(run["status"].text()),
                        std::string(run["mode"].text()), one_line(run["task"].text(), 80)};
              });
  return {};
}

Result<> agents_detect(OwnerClient& client, const Options& options) {
  print_table(TRY(client.call("agents.list")).root()["agents"], options.json, "", {"AGENT", "STATE"}, row_of);
  return {};
}

Result<> agents_test(OwnerClient& client, const Options& options) {
  TRY(client.start());
  std::vector<std::string> ids;
  const json::Document listing = TRY(client.call("agents.list"));
  for (const json::View id : listing.root()["chain"].items()) ids.emplace_back(id.text());
  if (!options.name.empty()) ids = {options.name};
  json::Writer results;
  results.begin_array();
  bool has_one_working = false;
  for (const std::string& id : ids) {
    const std::string run =
        TRY(start(client, json::object_of("task", "Read nothing, and answer only: OK", "cwd", "/tmp", "agent",
                                          id, "timeoutMs", int64_t{60'000})));
    const json::Document report = TRY((Progress("Testing " + id), follow(client, run, true)));
    has_one_working = has_one_working || report.root()["status"].text() == "succeeded";
    results.value(report.root());
    const auto lines = text::split(report.root()["text"].text(), '\n');
    if (!options.json) say(one_line(lines.at(1), 1000));
  }
  if (options.json) say(results.end_array().take());
  return has_one_working
             ? Result<>()
             : fail(codes::not_ready, "No agent that was tested works. Install one, and log in to it.");
}

Result<> agents_run(OwnerClient& client, const Options& options) {
  const auto agent = options.value.empty() ? std::nullopt : std::optional(options.value);
  const std::string id =
      TRY(start(client, json::object_of("task", options.name, "cwd", folder_of(client, options), "mode",
                                        options.agents.mode, "agent", agent)));
  TRY(os::write_all(
      2, fmt::format("[Run {0} goes on if you leave. To end it: deskhand agents stop {0}]\n", id)));
  const json::Document report = TRY(follow(client, id, false));
  print_report(report, options);
  const std::string_view status = report.root()["status"].text();
  return status == "succeeded"
             ? Result<>()
             : fail(codes::io, "The run ended as {}. See `deskhand agents logs {}`.", status, id);
}

Result<> agents_logs(OwnerClient& client, const Options& options) {
  print_report(TRY(follow(client, options.name, false)), options);
  return {};
}

Result<> agents_stop(OwnerClient& client, const Options& options) {
  return finish(client, options, "cancel");
}

Result<> agents_apply(OwnerClient& client, const Options& options) {
  return finish(client, options, "apply");
}

Result<> agents_discard(OwnerClient& client, const Options& options) {
  return finish(client, options, "discard");
}

}  // namespace deskhand::transport::cli
