#pragma once

#include "base/json/shape.hpp"

namespace deskhand {

/// One narrow exception that the owner has given to a conversation.
struct Grant {
  enum class Kind : uint8_t { tool, read_path, write_path, host, command };

  Kind kind = Kind::tool;
  /// A tool's name, a real path, a host pattern or a command's exact text.
  std::string subject;

  bool operator==(const Grant&) const = default;
  void describe(json::Fields& fields);
};
DESKHAND_ENUM_NAMES(Grant::Kind, "tool", "readPath", "writePath", "host", "command");

inline std::vector<Grant> host_grants(const std::vector<std::string>& hosts, std::vector<Grant> others = {}) {
  for (const std::string& host : hosts) others.push_back({Grant::Kind::host, host});
  return others;
}

inline void Grant::describe(json::Fields& fields) {
  fields.required("kind", kind);
  fields.required("subject", subject);
}

}  // namespace deskhand
