#include "actors/downstream/connection.hpp"

#include "base/mcp/messages.hpp"
#include "base/text/utf8.hpp"
#include "base/version.hpp"

namespace deskhand::downstream {
namespace {

/// Not roots: many clients share the server, and it would take the first one's for all.
constexpr std::string_view legacy_capabilities = R"({"elicitation":{"form":{},"url":{}},"sampling":{}})";
/// Servers from before Streamable HTTP still abound on stdio, and differ in nothing that is relayed.
constexpr std::string_view first_version = "2024-11-05";

constexpr Millis time_to_hear_all{1000};

std::string client_info() {
  return json::object_of("name", "deskhand", "version", version());
}

std::string object_with(std::vector<std::string> members) {
  std::erase(members, "");
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

}  // namespace

Connection::Connection(std::unique_ptr<Channel> channel, bool may_probe)
    : channel_(std::move(channel)), was_probed_(may_probe) {
  if (may_probe) {
    discover();
  } else {
    try_legacy();
  }
}

void Connection::discover() {
  is_discovering_ = true;
  send({"server/discover"}, true, [this](auto response) { on_discovered(std::move(response)); });
}

bool Connection::is_modern() const {
  return version_ == mcp::modern_version;
}

void Connection::try_legacy() {
  if (is_ready() || failure || std::exchange(has_tried_legacy_, true)) return;
  send({"initialize",
        {fmt::format(R"("protocolVersion":"{}","capabilities":{},"clientInfo":{})", mcp::legacy_versions[0],
                     legacy_capabilities, client_info())}},
       false, [this](auto response) { on_initialized(std::move(response)); });
}

void Connection::on_discovered(Result<json::Document> response) {
  is_discovering_ = false;
  if (is_ready()) return;
  if (!response && response.error().code != not_mcp) {
    failure = response.error();
    return;
  }
  const json::View result = response ? response->root()["result"] : json::View();
  if (std::ranges::count(result["supportedVersions"].items(), mcp::modern_version, &json::View::text) > 0) {
    version_ = mcp::modern_version;
    greeting_ = json::Document()
                    .with({"capabilities"}, result["capabilities"])
                    .with({"instructions"}, result["instructions"])
                    .with({"serverInfo"}, result["_meta"][mcp::keys::server_info]);
    return;
  }
  const json::View supported = response ? response->root()["error"]["data"]["supported"] : json::View();
  if (std::ranges::count(supported.items(), mcp::modern_version, &json::View::text) > 0 && last_id_ == 1)
    return discover();
  failure = legacy_refusal_;
  try_legacy();
}

void Connection::on_initialized(Result<json::Document> response) {
  if (is_ready()) return;
  const json::View result = response ? response->root()["result"] : json::View();
  const std::string_view offered = result["protocolVersion"].text();
  if (std::ranges::count(mcp::legacy_versions, offered) == 0 && offered != first_version) {
    legacy_refusal_ =
        response ? fail(codes::server, "cannot be spoken to: {}", text::abridge(response->root().dump(), 500))
                       .error()
                 : response.error();
    if (!is_discovering_) failure = legacy_refusal_;
    return;
  }
  version_ = offered;
  greeting_ = json::Document()
                  .with({"capabilities"}, result["capabilities"])
                  .with({"instructions"}, result["instructions"])
                  .with({"serverInfo"}, result["serverInfo"]);
  notify("notifications/initialized", "{}");
  channel_->listen(version_header());
  if (capabilities()["logging"].exists())
    request({"logging/setLevel", {R"("level":"debug")"}}, [](const auto&) {});
}

net::Headers Connection::version_header() const {
  return is_ready() && is_http() ? net::Headers{{"MCP-Protocol-Version", version_}} : net::Headers();
}

int64_t Connection::request(Outgoing outgoing, Answered answered) {
  return send(std::move(outgoing), is_modern(), std::move(answered));
}

int64_t Connection::send(Outgoing outgoing, bool is_modern, Answered answered) {
  static const std::string modern_meta =
      fmt::format(R"("{}":"{}","{}":{})", mcp::keys::protocol_version, mcp::modern_version,
                  mcp::keys::client_info, client_info());
  const int64_t id = ++last_id_;
  open_.emplace(id, std::move(answered));
  if (outgoing.wants_progress) outgoing.meta.push_back(fmt::format(R"("progressToken":{})", id));
  if (is_modern) {
    outgoing.meta.push_back(
        fmt::format(R"({},"{}":{})", modern_meta, mcp::keys::client_capabilities, outgoing.capabilities));
    outgoing.headers.insert(
        {{"MCP-Protocol-Version", std::string(mcp::modern_version)}, {"Mcp-Method", outgoing.method}});
  } else {
    outgoing.headers = version_header();
  }
  if (!outgoing.meta.empty())
    outgoing.params.push_back(R"("_meta":)" + object_with(std::move(outgoing.meta)));
  channel_->send(id,
                 mcp::request(std::to_string(id), outgoing.method, object_with(std::move(outgoing.params))),
                 std::move(outgoing.headers));
  return id;
}

void Connection::notify(std::string_view method, std::string_view params) {
  channel_->send(0, mcp::notification(method, params), version_header());
}

void Connection::cancel(int64_t id) {
  if (open_.erase(id) == 0) return;
  if (!channel_->hang_up(id) || !is_modern())
    notify("notifications/cancelled", json::object_of("requestId", id));
}

void Connection::respond(std::string_view id, std::string_view outcome) {
  channel_->send(0, fmt::format("{}{},{}}}", mcp::response_start, id, outcome), version_header());
}

bool Connection::take(const ServerSpoke& news) {
  if (news.is_gone) {
    failure = news.message.error();
    return true;
  }
  if (news.message && news.message->root()["method"].exists()) return false;
  // An HTTP server's refusal may have a null id.
  const int64_t id = news.message ? news.message->root()["id"].integer().value_or(news.about) : news.about;
  if (!news.message && news.message.error().code == session_ended)
    expiry = std::min(expiry, Clock::now() + time_to_hear_all);
  if (const auto open = open_.extract(id)) open.mapped()(news.message);
  if (open_.empty() && expiry != Instant::max()) expiry = {};
  return true;
}

void Connection::fail_all(const Error& error) {
  for (const auto& [id, answered] : std::exchange(open_, {})) answered(std::unexpected(error));
}

}  // namespace deskhand::downstream
