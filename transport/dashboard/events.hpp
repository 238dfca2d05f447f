#pragma once

#include <set>

#include "actors/news.hpp"
#include "transport/http/site.hpp"

namespace deskhand::transport {

/// Pushes the names of the topics that have news to open dashboards. A burst makes one event, so a reader
/// that is slow or has stopped costs the gateway nothing. Used on the network thread.
class EventStreams {
 public:
  EventStreams(News& news, Network& network) : news_(news), network_(network) {}

  void open(HttpReply reply, const std::stop_token& signed_out);

 private:
  struct Stream;

  News& news_;
  Network& network_;
  std::set<std::shared_ptr<Stream>> streams_;
};

}  // namespace deskhand::transport
