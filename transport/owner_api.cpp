#include "transport/owner_api.hpp"

#include <future>

namespace deskhand::transport {

void call_as_owner(Gateway& gateway, std::string way, std::string operation, std::string arguments,
                   std::function<void(bool succeeded, std::string json)> respond) {
  const auto document = json::Document::parse(arguments.empty() ? "{}" : std::move(arguments));
  if (!document) return respond(false, mcp::error_json(document.error()));
  gateway.call({{std::move(way), "owner", "", true}, std::move(operation), *document, document->root()},
               Reply<mcp::ToolResult>([respond = std::move(respond)](Result<mcp::ToolResult> result) {
                 if (!result) return respond(false, mcp::error_json(result.error()));
                 respond(!result->is_error,
                         std::move(result->structured.empty() ? result->meta : result->structured));
               }));
}

std::string call_as_owner(Gateway& gateway, std::string operation, std::string arguments) {
  const auto answer = std::make_shared<std::promise<std::string>>();
  auto awaited = answer->get_future();
  call_as_owner(gateway, "cli", std::move(operation), std::move(arguments),
                [answer](bool, std::string json) { answer->set_value(std::move(json)); });
  return awaited.get();
}

}  // namespace deskhand::transport
