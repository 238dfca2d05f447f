#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "transport/cli/commands.hpp"

namespace deskhand::transport::cli {
namespace {

Result<std::string> newest_call(OwnerClient& client) {
  const json::Document answer =
      TRY(client.call("undo.list", json::object_of("limit", int64_t{1}, "onlyCalls", true)));
  const auto checkpoints = answer.root()["checkpoints"].items();
  if (checkpoints.empty())
    return fail(codes::not_found, "No call has changed a file, so there is nothing to undo.");
  return std::string(checkpoints[0]["checkpointId"].text());
}

Result<> show(OwnerClient& client, const Options& options, const std::string& id) {
  const json::Document answer = TRY(client.call(
      "undo.list", json::object_of("checkpointId", id, "limit", options.limit, "diff", options.undo.diff)));
  say(options.json ? answer.root()["checkpoints"].pretty()
                   : text::make_visible(text::trim(answer.root()["text"].text())));
  return {};
}

}  // namespace

Result<> undo(OwnerClient& client, const Options& options) {
  const std::string id = !options.name.empty() || options.undo.list ? options.name : TRY(newest_call(client));
  if (options.undo.list || options.undo.diff) return show(client, options, id);
  const json::Document answer = TRY(client.call(
      "undo", json::object_of("checkpointId", id, "since", options.undo.since, "force", options.undo.force)));
  const json::View result = answer.root();
  if (options.json) {
    say(result.pretty());
    return {};
  }
  for (const json::View path : result["changed"].items()) say("Took back " + one_line(path.text(), 4096));
  if (result["note"].exists()) say(one_line(result["note"].text(), 8192));
  if (result["checkpointId"].exists())
    say(fmt::format("To take this back: deskhand undo {}", result["checkpointId"].text()));
  return {};
}

}  // namespace deskhand::transport::cli
