#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>

#include "base/result.hpp"
#include "base/time.hpp"

namespace deskhand::net {

using Headers = std::map<std::string, std::string>;

/// Its functions are called on the client's thread.
struct HttpCall {
  std::string method = "POST";
  std::string url;
  Headers headers;
  std::string body;
  Instant not_before;
  /// Zero for none.
  Millis time_limit{};
  /// Ends it without a word.
  std::stop_token stop;
  /// It connects only to a public address, and through no proxy, which would hide that.
  bool only_public = false;

  /// The names are in lower case.
  std::function<void(int status, const Headers&)> on_head;
  /// Returns whether to go on.
  std::function<bool(std::string_view bytes)> on_body;
  std::function<void(Result<>)> on_end;
};

/// HTTP and HTTPS through libcurl, on one thread that keeps connections open. It follows no redirect, which
/// could carry a login elsewhere. Safe on any thread.
class HttpClient {
 public:
  static Result<std::unique_ptr<HttpClient>> open();
  ~HttpClient();

  void send(HttpCall call);

 private:
  struct State;
  HttpClient();
  std::unique_ptr<State> state_;
};

}  // namespace deskhand::net
