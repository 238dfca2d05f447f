#include <charconv>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {
namespace {

constexpr int64_t page_records = 1000;

/// Every line of what a caller wrote is marked, so that none can pass for another request's heading.
std::string describe_request(json::View request) {
  return fmt::format("{}  {}  {}, risk {}, {} of {} approvals, from {}\n  | {}\n", request["id"].text(),
                     request["status"].text(), request["tool"].text(), request["risk"].dump(),
                     request["approvalsGiven"].dump(), request["requirement"].text() == "double" ? 2 : 1,
                     one_line(request["conversation"].text(), 60),
                     text::replace_all(text::trim(request["summary"].text()), "\n", "\n  | "));
}

/// Visits up to `limit` records, a page at a time.
Result<> each_record(OwnerClient& client, const std::string& query, int64_t limit, bool oldest_first,
                     const std::function<void(json::View)>& visit) {
  for (int64_t after = 0; limit > 0;) {
    const json::Document page = TRY(
        client.call("audit.search", json::object_of("query", query, "limit", std::min(limit, page_records),
                                                    "after", after, "oldestFirst", oldest_first)));
    const auto entries = page.root()["entries"].items();
    if (entries.empty() && page.root()["note"].exists())
      return fail(codes::io, "The newest records are missing. {}", page.root()["note"].text());
    if (entries.empty()) break;
    std::ranges::for_each(entries, visit);
    after = entries.back()["id"].integer().value_or(0);
    limit -= std::ssize(entries);
  }
  return {};
}

}  // namespace

Result<> pause(OwnerClient& client, const Options&) {
  TRY(client.call("gateway.pause"));
  say("All callers are paused until `deskhand resume`. Jobs go on.");
  return {};
}

Result<> resume(OwnerClient& client, const Options&) {
  TRY(client.call("gateway.pause", json::object_of("paused", false)));
  say("Callers may go on.");
  return {};
}

Result<> desktop_on(OwnerClient& client, const Options& options) {
  say("Desktop control equals your own hands. With it a caller can open a terminal, read what the sandbox "
      "hides,\nand approve its own requests in your dashboard.");
  if (!confirm(fmt::format("Allow that for {} minutes?", options.minutes), options.assumes_yes))
    return fail(codes::invalid, "Desktop control was not turned on. To go ahead, add --yes.");
  TRY(client.call("desktop.allow", json::object_of("minutes", options.minutes)));
  return desktop_status(client, options);
}

Result<> desktop_off(OwnerClient& client, const Options& options) {
  TRY(client.call("desktop.allow", json::object_of("minutes", int64_t{0})));
  return desktop_status(client, options);
}

Result<> desktop_status(OwnerClient& client, const Options& options) {
  Settings settings = TRY(load_settings(client.home()));
  const bool is_on = settings.tools.features["computer"] && settings.computer.until_ms > epoch_ms();
  const auto until = is_on ? std::optional(iso_time(settings.computer.until_ms)) : std::nullopt;
  say(options.json ? json::object_of("on", is_on, "until", until)
      : until      ? fmt::format("Desktop control is on until {}.", *until)
                   : "Desktop control is off.");
  return {};
}

Result<> approvals_list(OwnerClient& client, const Options& options) {
  const json::Document answer = TRY(client.call("approvals.list", json::object_of("all", options.flag)));
  const json::View requests = answer.root()["approvals"];
  if (options.json || requests.items().empty()) {
    say(options.json ? requests.pretty() : "No request is waiting.");
    return {};
  }
  for (const json::View request : requests.items()) say(describe_request(request));
  return {};
}

Result<> approvals_approve(OwnerClient& client, const Options& options) {
  const json::Document answer =
      TRY(client.call("approvals.approve", json::object_of("id", options.name, "session", options.flag)));
  say(describe_request(answer.root()));
  say(answer.root()["status"].text() == "pending" ? "This is risk 4: run the same command again to confirm."
                                                  : "Approved.");
  return {};
}

Result<> approvals_deny(OwnerClient& client, const Options& options) {
  TRY(client.call("approvals.deny", json::object_of("id", options.name, "reason", options.value)));
  say("Denied.");
  return {};
}

Result<> audit_search(OwnerClient& client, const Options& options) {
  json::Writer found;
  found.begin_array();
  TRY(each_record(client, options.name, options.limit, false, [&](json::View entry) { found.value(entry); }));
  const json::Document entries = TRY(json::Document::parse(found.end_array().take(), json::Origin::own));
  print_table(entries.root(), options.json, "No records.", {"ID", "TIME", "OUTCOME", "TOOL", "INPUT"},
              [](json::View entry) -> Row {
                return {entry["id"].dump(), std::string(entry["time"].text()),
                        std::string(entry["outcome"].text()), one_line(entry["tool"].text(), 40),
                        one_line(entry["input"].dump(), 100)};
              });
  return {};
}

Result<> audit_show(OwnerClient& client, const Options& options) {
  int64_t id = 0;
  std::from_chars(options.name.data(), options.name.data() + options.name.size(), id);
  const json::Document page =
      TRY(client.call("audit.search", json::object_of("limit", int64_t{1}, "after",
                                                      std::max<int64_t>(id, 1) - 1, "oldestFirst", true)));
  const auto entries = page.root()["entries"].items();
  if (entries.empty() || entries[0]["id"].dump() != options.name)
    return fail(codes::not_found, "No record has the id {}. See `deskhand audit list`.", options.name);
  say(options.json ? entries[0].pretty() : text::make_visible(entries[0].pretty()));
  return {};
}

Result<> audit_export(OwnerClient& client, const Options&) {
  return each_record(client, "", INT64_MAX, true, [](json::View entry) { say(entry.dump()); });
}

Result<> audit_verify(OwnerClient& client, const Options& options) {
  const json::Document verdict = TRY((Progress("Checking the chain"), client.call("audit.verify")));
  say(options.json ? verdict.root().pretty()
                   : fmt::format("The chain of {} records is whole.", verdict.root()["records"].dump()));
  return {};
}

}  // namespace deskhand::transport::cli
