#include "actors/road/fetch.hpp"

namespace deskhand {

Task<Fetched> fetch(Call& call, net::HttpCall request, size_t most_bytes) {
  Fetched fetched;
  const auto client = CO_TRY(net::HttpClient::open());
  const Millis left = std::max(std::chrono::floor<Millis>(call.deadline - Clock::now()), Millis(1));
  request.time_limit = request.time_limit.count() > 0 ? std::min(request.time_limit, left) : left;
  request.stop = call.context.closing.get_token();
  request.on_head = [&](int status, const net::Headers& headers) { fetched = {status, headers}; };
  request.on_body = [&](std::string_view bytes) { return fetched.body.append(bytes).size() <= most_bytes; };
  CO_TRY(co_await call.await<void>([&](const Reply<>& reply) {
    request.on_end = reply;
    client->send(std::move(request));
  }));
  if (fetched.body.size() > most_bytes)
    co_return fail(codes::too_large, "The answer is longer than {} bytes", most_bytes);
  co_return fetched;
}

}  // namespace deskhand
