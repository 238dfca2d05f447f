#include "transport/dashboard/events.hpp"

namespace deskhand::transport {
namespace {

constexpr Millis gathering_time{15};

}  // namespace

struct EventStreams::Stream {
  using Hook = std::optional<std::stop_callback<std::function<void()>>>;

  HttpReply reply;
  std::atomic<News::Topics> pending = 0;
  Hook on_gone;
  Hook on_signed_out;
  std::shared_ptr<void> subscription;

  void flush() {
    std::vector<Topic> topics;
    for (News::Topics rest = pending.exchange(0); rest != 0; rest &= rest - 1)
      topics.push_back(static_cast<Topic>(std::countr_zero(rest)));
    reply.event(json::object_of("topics", topics));
  }
};

void EventStreams::open(HttpReply reply, const std::stop_token& signed_out) {
  const auto stream = *streams_.insert(std::make_shared<Stream>(std::move(reply))).first;
  const auto later = [&network = network_, weak = std::weak_ptr(stream)](Millis delay, auto work) {
    network.after(delay, [weak, work] {
      if (const auto open = weak.lock()) work(open);
    });
  };
  stream->subscription = news_.subscribe(~News::Topics{0}, [later, &pending = stream->pending](Topic topic) {
    if (pending.fetch_or(News::bit(topic)) == 0)
      later(gathering_time, [](const auto& open) { open->flush(); });
  });
  const auto end = [this, later] {
    later({}, [this](const auto& open) {
      open->reply.finish({});
      streams_.erase(open);
    });
  };
  stream->on_gone.emplace(stream->reply.gone, end);
  stream->on_signed_out.emplace(signed_out, end);
  stream->flush();
}

}  // namespace deskhand::transport
