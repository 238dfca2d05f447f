#pragma once

#include "actors/road/call.hpp"
#include "base/net/http_client.hpp"

namespace deskhand {

struct Fetched {
  int status = 0;
  net::Headers headers;
  std::string body;
};

/// One request that the gateway itself makes, within the call's time. A longer body than `most_bytes` fails.
Task<Fetched> fetch(Call& call, net::HttpCall request, size_t most_bytes);

}  // namespace deskhand
