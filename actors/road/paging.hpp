#pragma once

#include "actors/road/call.hpp"

namespace deskhand {

/// Which part of a long text that a tool has made, such as a page's outline, the caller wants.
struct Paging {
  std::string query;
  int64_t offset = 0;

  void describe(json::Fields& fields) {
    fields.optional("query", query, "Only lines with this text, in any case.").within(0, 500);
    fields.optional("offset", offset, "Continues a cut reply.").within(0, INT32_MAX);
  }

  /// Redacted, and with how to go on if it is cut.
  std::string apply(const Call& call, std::string text, size_t most_bytes) const;
};

}  // namespace deskhand
