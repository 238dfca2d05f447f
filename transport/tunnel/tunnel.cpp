#include "transport/tunnel/tunnel.hpp"

#include <re2/re2.h>
#include <spdlog/spdlog.h>

#include "actors/job/excerpt.hpp"
#include "actors/job/job_handle.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "config/protected_paths.hpp"
#include "config/tunnels.hpp"

namespace deskhand::transport {
namespace {

using Stage = TunnelState::Stage;

constexpr Millis first_back_off{250};
constexpr Millis last_back_off{60'000};
constexpr size_t kept_output_bytes = 1 << 18;
constexpr size_t last_words_bytes = 600;

TunnelValues values_in(const Snapshot& snapshot, uint16_t port) {
  TunnelValues values;
  for (const auto& [name, entry] : snapshot.vault) values[name] = entry.value;
  values["port"] = std::to_string(port);
  values["token"] = snapshot.token;
  return values;
}

/// Equal while the tunnel need not start again.
std::string plan_of(const Snapshot& snapshot, uint16_t port) {
  const Settings::Tunnel& settings = snapshot.settings.tunnel;
  std::string plan = json::to_text(settings);
  for (const TunnelProvider provider : tunnel_chain(settings)) {
    if (const auto command = tunnel_command(settings, provider, values_in(snapshot, port)))
      plan += json::to_text(command->environment);
  }
  return plan;
}

TunnelState first_state(const Settings::Tunnel& settings) {
  if (!tunnel_chain(settings).empty()) return {Stage::starting, std::string(name_of(settings.provider))};
  if (!settings.is_on() || settings.public_url.empty()) return {};
  const auto origin = public_origin(settings.public_url);
  return origin ? TunnelState{Stage::up, "publicUrl", *origin}
                : TunnelState{Stage::retrying, "publicUrl", "", origin.error().message};
}

template <class T>
Result<T> finish(Task<T> task) {
  std::promise<Result<T>> promise;
  auto outcome = promise.get_future();
  start(std::move(task), Reply<T>([promise = std::move(promise)](Result<T> result) mutable {
          promise.set_value(std::move(result));
        }));
  return outcome.get();
}

}  // namespace

/// The tries under one plan, until it is replaced.
struct Tunnel::Run {
  Tunnel& tunnel;
  std::stop_source stop;
  std::unique_ptr<Call> call = Call::in_background(tunnel.context_, {"tunnel", "owner", "", true}, "tunnel",
                                                   {}, std::make_shared<Workers>(1), stop);

  void keep_up() {
    for (Millis back_off = first_back_off; !call->should_stop();
         back_off = std::min(2 * back_off, last_back_off)) {
      const Instant began = Clock::now();
      std::vector<std::string> problems;
      const auto chain = tunnel_chain(call->settings().tunnel);
      for (const TunnelProvider provider : chain) {
        bool was_up = false;
        const Error problem = attempt(provider, was_up).error();
        if (call->should_stop()) return;
        problems.push_back(fmt::format("{}: {}", name_of(provider), problem.message));
        spdlog::warn("the tunnel is down. {}", problems.back());
        // A fallback has another URL, so one that has worked for a while gets another chance first.
        if (was_up && Clock::now() - began > last_back_off) {
          back_off = first_back_off;
          break;
        }
        if (provider != chain.back())
          publish({Stage::starting, std::string(name_of(provider)), "", problems.back()});
      }
      publish({Stage::retrying, std::string(name_of(call->settings().tunnel.provider)), "",
               fmt::to_string(fmt::join(problems, " "))});
      rest(back_off);
      call->refresh();
    }
  }

  /// Always fails in the end, with why.
  Result<> attempt(TunnelProvider provider, bool& was_up) {
    const Settings::Tunnel& settings = call->settings().tunnel;
    const std::string& search_path = call->snapshot().program_environment.at("PATH");
    const std::string program = TRY(tunnel_program(settings, provider, search_path, call->paths()));
    TunnelCommand command =
        TRY(tunnel_command(settings, provider, values_in(call->snapshot(), tunnel.port_)));
    command.arguments.insert(command.arguments.begin(), program);
    command.environment["PATH"] =
        trusted_search_path(fmt::format("{}:{}", search_path, os::parent_of(program)), call->paths());
    const JobHandle job = TRY(finish(JobHandle::start(
        *call, {.program = {command.arguments, command.environment, "/", os::Program::Input::pipe},
                .confinement = {.is_exempt = true},
                .most_output_bytes = kept_output_bytes})));
    const Result<std::string> origin =
        await_origin(job, provider, command, Millis(settings.start_timeout_ms));
    if (origin) {
      was_up = true;
      spdlog::info("the tunnel is up: {} {}", name_of(provider), *origin);
      publish({Stage::up, std::string(name_of(provider)), *origin});
      std::ignore = finish(job.await_end(*call, Instant::max()));
    }
    // The last answers of a closing gateway still go through it.
    if (tunnel.context_.closing.stop_requested()) rest(last_back_off);
    std::ignore = finish(job.cancel(*call));
    const os::SpoolHeader state = job.state();
    const std::string words = TRY(last_output(*call, job.output(), state, last_words_bytes));
    return fail(
        codes::io, "{}{}{}", origin ? "It ended." : origin.error().message, words.empty() ? "" : " It said: ",
        text::replace_all(text::make_visible(text::trim(text::replace_all(words, "\r", ""))), "\n", " "));
  }

  Result<std::string> await_origin(const JobHandle& job, TunnelProvider provider,
                                   const TunnelCommand& command, Millis most) const {
    const RE2 ready(command.ready, RE2::Latin1);
    static const RE2 request(R"(To enable, visit:\s+(https://[!-~]+)\s)");
    std::string link;
    for (Instant limit = Clock::now() + most;;) {
      const os::SpoolHeader state = job.state();
      const std::string output = TRY(job.output().read(0, kept_output_bytes)).bytes;
      std::string url = command.url;
      if (ready.NumberOfCapturingGroups() == 0 ? RE2::PartialMatch(output, ready)
                                               : RE2::PartialMatch(output, ready, &url))
        return url.empty() ? url : public_origin(url);
      if (state.has_ended()) return fail(codes::io, "It ended before it was up.");
      if (link.empty() && RE2::PartialMatch(output, request, &link)) {
        limit += 20 * most;  // it now waits for a person
        publish(
            {Stage::starting, std::string(name_of(provider)), "", "It waits for you to allow it at " + link});
      }
      if (Clock::now() >= limit || call->should_stop())
        return fail(codes::deadline, "It was not up within tunnel.startTimeoutMs.");
      TRY(finish(job.await_output(*call, limit, state.written)));
    }
  }

  void rest(Millis time) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop.get_token(), time, [] { return false; });
  }

  void publish(TunnelState state) const {
    if (const std::lock_guard lock(tunnel.mutex_); !stop.stop_requested())
      tunnel.context_.tunnel = std::make_shared<const TunnelState>(std::move(state));
    tunnel.context_.news->tell(Topic::tunnel);
  }
};

Tunnel::Tunnel(Context& context, uint16_t port) : context_(context), port_(port) {
  subscription_ = context.news->subscribe(News::bit(Topic::settings) | News::bit(Topic::secrets),
                                          [this](Topic) { review(false); });
  review(false);
}

Tunnel::~Tunnel() {
  subscription_.reset();
  current_.request_stop();
}

void Tunnel::review(bool anyway) {
  {
    const std::lock_guard lock(mutex_);
    const auto snapshot = context_.policy->latest();
    const std::string plan = plan_of(*snapshot, port_);
    if (std::exchange(plan_, plan) == plan && !anyway) return;
    std::exchange(current_, {}).request_stop();
    const auto state = std::make_shared<const TunnelState>(first_state(snapshot->settings.tunnel));
    context_.tunnel = state;
    if (state->stage == Stage::starting) {
      runner_.post([this, stop = current_] {
        std::ignore = caught([&]() -> Result<> {
          Run{*this, stop}.keep_up();
          return {};
        });
      });
    }
  }
  context_.news->tell(Topic::tunnel);
}

}  // namespace deskhand::transport
