#pragma once

#include "actors/road/call.hpp"

/// Saving what a tool has made or fetched, such as a picture, under a path that the caller names.
namespace deskhand::tools {

Result<> check_may_replace(const std::string& real, bool overwrite);

/// All of it or nothing.
Result<> save_bytes(const Call& call, const std::string& real, std::string_view bytes, bool overwrite);

struct Saved {
  std::string path;
  int64_t bytes = 0;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("bytes", bytes);
  }
};

}  // namespace deskhand::tools
