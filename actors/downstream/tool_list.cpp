#include "actors/downstream/tool_list.hpp"

#include <spdlog/spdlog.h>

#include "actors/downstream/shaping.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::downstream {
namespace {

constexpr size_t max_list_bytes = 8 << 20;
/// Each page counts as this much, so that endless empty ones end.
constexpr size_t page_bytes = 1 << 14;
constexpr size_t max_changed = 100;

}  // namespace

ToolList::ToolList(const Context& context, std::string server)
    : context_(context), server_(std::move(server)) {
  if (auto stored = context_.database()
                        .find<storage::CatalogRecord>(storage::Table::catalogs, server_)
                        .value_or(std::nullopt)) {
    record_ = std::move(*stored);
    tools_ = json::Document::parse(record_.tools, json::Origin::own).value_or(json::Document());
  }
}

void ToolList::load(Connection& connection) {
  is_stale_ = std::exchange(is_loading_, true);
  if (is_stale_) return;
  loaded_.clear();
  dropped_.clear();
  loaded_bytes_ = 0;
  if (connection.capabilities()["tools"].exists()) return load_page(connection, {});
  settle();
}

void ToolList::load_page(Connection& connection, std::string cursor) {
  connection.request({"tools/list", {std::move(cursor)}},
                     [this, &connection](const Result<json::Document>& response) {
                       const json::View result = response ? response->root()["result"] : json::View();
                       if (!is_loading_ || !result["tools"].is_array()) return abandon();
                       const auto redactor = context_.policy->latest()->owners_redactor;
                       for (const json::View tool : result["tools"].items()) {
                         if (loaded_bytes_ >= max_list_bytes || !tool["name"].string()) continue;
                         if (connection.has_headers() && !has_valid_header_marks(tool)) {
                           dropped_.emplace(tool["name"].text());
                           continue;
                         }
                         loaded_bytes_ += loaded_.emplace_back(redacted(tool, *redactor)).size();
                       }
                       loaded_bytes_ += page_bytes;
                       if (!result["nextCursor"].text().empty() && loaded_bytes_ < max_list_bytes)
                         return load_page(connection, R"("cursor":)" + result["nextCursor"].dump());
                       settle();
                       if (std::exchange(is_stale_, false)) load(connection);
                     });
}

void ToolList::settle() {
  is_loading_ = false;
  std::string text = fmt::format("[{}]", fmt::join(std::exchange(loaded_, {}), ","));
  if (text == record_.tools) return;
  const json::Document earlier =
      std::exchange(tools_, json::Document::parse(text, json::Origin::own).value_or(json::Document()));
  std::set<std::string> known;
  for (const json::View tool : earlier.root().items()) known.insert(tool.dump());
  const size_t told = record_.changed.size();
  for (const json::View tool : tools_.root().items()) {
    const std::string name = text::make_visible(text::abridge(tool["name"].text(), 128));
    if (earlier.root().exists() && !known.contains(tool.dump()) && record_.changed.size() < max_changed &&
        std::ranges::count(record_.changed, name) == 0)
      record_.changed.push_back(name);
  }
  record_.tools = std::move(text);
  store();
  if (record_.changed.size() > told) {
    const std::string warning = record_.warning(server_);
    spdlog::warn("{}", warning);
    os::notify_desktop("Deskhand: a server's tools have changed", warning);
  }
  const auto& servers = context_.policy->latest()->settings.mcp_servers;
  if (const auto server = servers.find(server_);
      server != servers.end() && !server->second.expose.empty() && earlier.root().exists())
    context_.presence.tools_changed();
}

void ToolList::acknowledge() {
  if (std::exchange(record_.changed, {}).empty()) return;
  store();
}

void ToolList::store() const {
  context_.post.send(Write{{{storage::Table::catalogs, server_, json::to_text(record_)}}, Sync::readable});
}

}  // namespace deskhand::downstream
