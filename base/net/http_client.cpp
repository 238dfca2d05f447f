#include "base/net/http_client.hpp"

#include <curl/curl.h>
#include <netdb.h>

#include <list>
#include <mutex>
#include <thread>

#include "base/net/addresses.hpp"
#include "base/os/process.hpp"
#include "base/text/strings.hpp"

namespace deskhand::net {
namespace {

constexpr long connect_ms = 15'000;
constexpr const char* library = "libcurl.so.4";

#define DESKHAND_CURL(name)             \
  const decltype (&curl_##name)(name) = \
      reinterpret_cast<decltype(&curl_##name)>(os::library_symbol(library, "curl_" #name))

/// Loaded on first use: with the libraries that it needs, it would double the gateway's start.
struct Curl {
  DESKHAND_CURL(easy_init);
  DESKHAND_CURL(easy_setopt);
  DESKHAND_CURL(easy_getinfo);
  DESKHAND_CURL(easy_strerror);
  DESKHAND_CURL(easy_cleanup);
  DESKHAND_CURL(slist_append);
  DESKHAND_CURL(slist_free_all);
  DESKHAND_CURL(multi_init);
  DESKHAND_CURL(multi_add_handle);
  DESKHAND_CURL(multi_remove_handle);
  DESKHAND_CURL(multi_perform);
  DESKHAND_CURL(multi_poll);
  DESKHAND_CURL(multi_wakeup);
  DESKHAND_CURL(multi_info_read);
  DESKHAND_CURL(multi_cleanup);
};

const Curl& curl() {
  static const Curl functions;
  return functions;
}

struct Transfer {
  Transfer(HttpCall wanted, CURLM* owner) : call(std::move(wanted)), multi(owner) {}
  Transfer(const Transfer&) = delete;
  ~Transfer() {
    if (easy != nullptr) curl().multi_remove_handle(multi, easy);
    curl().easy_cleanup(easy);
    curl().slist_free_all(sent_headers);
  }

  void begin() {
    easy = curl().easy_init();
    const auto set = [&](CURLoption option, auto value) { (curl().easy_setopt)(easy, option, value); };
    sent_headers = curl().slist_append(nullptr, "Expect:");
    for (const auto& [name, value] : call.headers)
      sent_headers = curl().slist_append(
          sent_headers, (value.empty() ? name + ";" : fmt::format("{}: {}", name, value)).c_str());
    set(CURLOPT_URL, call.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_CUSTOMREQUEST, call.method.c_str());
    set(CURLOPT_HTTPHEADER, sent_headers);
    if (!call.body.empty()) {
      set(CURLOPT_POSTFIELDS, call.body.data());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
      set(CURLOPT_PREREQFUNCTION, &refuse_second_try);
      set(CURLOPT_PREREQDATA, this);
    }
    if (const std::string bundle = os::variable("SSL_CERT_FILE"); !bundle.empty())
      set(CURLOPT_CAINFO, bundle.c_str());
    if (call.only_public) {
      set(CURLOPT_PROXY, "");
      set(CURLOPT_FRESH_CONNECT, 1L);
      set(CURLOPT_OPENSOCKETFUNCTION, &open_if_public);
      set(CURLOPT_OPENSOCKETDATA, this);
    }
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, connect_ms);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(call.time_limit.count()));
    set(CURLOPT_ERRORBUFFER, problem.data());
    set(CURLOPT_HEADERFUNCTION, &take_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &take_body);
    set(CURLOPT_WRITEDATA, this);
    curl().multi_add_handle(multi, easy);
  }

  static curl_socket_t open_if_public(Transfer* self, curlsocktype, curl_sockaddr* to) {
    std::array<char, NI_MAXHOST> address{};
    getnameinfo(&to->addr, to->addrlen, address.data(), address.size(), nullptr, 0, NI_NUMERICHOST);
    if (is_public_address(address.data()))
      return socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
    self->refused = address.data();
    return CURL_SOCKET_BAD;
  }

  /// When a kept connection dies without an answer, libcurl would send the request again.
  static int refuse_second_try(void* data, char*, char*, int, int) {
    return std::exchange(static_cast<Transfer*>(data)->was_sent, true) ? CURL_PREREQFUNC_ABORT
                                                                       : CURL_PREREQFUNC_OK;
  }

  static size_t take_header(char* bytes, size_t, size_t size, Transfer* self) {
    std::string_view line = text::trim({bytes, size});
    long status = 0;
    (curl().easy_getinfo)(self->easy, CURLINFO_RESPONSE_CODE, &status);
    if (!line.empty()) {
      const std::string name = text::ascii_lower(text::take_until(line, ':'));
      self->headers[name] = text::trim(line);
    } else if (status >= 200 && self->call.on_head) {
      self->call.on_head(static_cast<int>(status), self->headers);
    }
    return size;
  }

  static size_t take_body(char* bytes, size_t, size_t size, Transfer* self) {
    return !self->call.on_body || self->call.on_body({bytes, size}) ? size : 0;
  }

  Result<> outcome(CURLcode code) const {
    if (code == CURLE_OK || code == CURLE_WRITE_ERROR) return {};
    if (code == CURLE_COULDNT_CONNECT && !refused.empty())
      return fail(codes::host_denied, "{} is not a public address", refused);
    if (code == CURLE_ABORTED_BY_CALLBACK) return fail(codes::io, "The connection closed without an answer");
    return fail(codes::io, "{}", problem[0] != 0 ? problem.data() : curl().easy_strerror(code));
  }

  HttpCall call;
  CURLM* multi;
  CURL* easy = nullptr;
  curl_slist* sent_headers = nullptr;
  bool was_sent = false;
  std::string refused;
  Headers headers;
  std::array<char, CURL_ERROR_SIZE> problem{};
  std::stop_callback<std::function<void()>> on_stop{call.stop, [this] { curl().multi_wakeup(multi); }};
};

}  // namespace

struct HttpClient::State {
  void run(const std::stop_token& stop) {
    constexpr std::chrono::seconds time_for_goodbyes{1};
    std::list<Transfer> transfers;
    for (Instant leave_at = Instant::max();;) {
      const Instant now = Clock::now();
      // Read first, so that nothing sent before the stop is missed.
      if (stop.stop_requested()) leave_at = std::min(leave_at, now + time_for_goodbyes);
      {
        const std::lock_guard lock(mutex);
        for (HttpCall& call : std::exchange(waiting, {})) transfers.emplace_back(std::move(call), multi);
      }
      transfers.remove_if([](const Transfer& each) { return each.call.stop.stop_requested(); });
      Instant wake = std::min(leave_at, now + std::chrono::hours(24));
      for (Transfer& transfer : transfers) {
        if (transfer.easy == nullptr && transfer.call.not_before <= now) transfer.begin();
        if (transfer.easy == nullptr) wake = std::min(wake, transfer.call.not_before);
      }
      int count = 0;
      curl().multi_perform(multi, &count);
      while (const CURLMsg* ended = curl().multi_info_read(multi, &count)) {
        const auto transfer = std::ranges::find(transfers, ended->easy_handle, &Transfer::easy);
        if (transfer->call.on_end) transfer->call.on_end(transfer->outcome(ended->data.result));
        transfers.erase(transfer);
      }
      if (leave_at != Instant::max() && (transfers.empty() || now >= leave_at)) return;
      curl().multi_poll(multi, nullptr, 0, static_cast<int>(std::chrono::ceil<Millis>(wake - now).count()),
                        nullptr);
    }
  }

  CURLM* multi = curl().multi_init();
  std::mutex mutex;
  std::vector<HttpCall> waiting;
  std::jthread thread{[this](const std::stop_token& stop) { run(stop); }};
};

HttpClient::HttpClient() : state_(std::make_unique<State>()) {}

Result<std::unique_ptr<HttpClient>> HttpClient::open() {
  if (curl().multi_init == nullptr) return fail(codes::io, "{} cannot be loaded. Install libcurl4.", library);
  return std::unique_ptr<HttpClient>(new HttpClient());
}

HttpClient::~HttpClient() {
  state_->thread.request_stop();
  curl().multi_wakeup(state_->multi);
  state_->thread.join();
  curl().multi_cleanup(state_->multi);
}

void HttpClient::send(HttpCall call) {
  constexpr std::string_view breaks("\r\n\0", 3);
  for (const auto& [name, value] : call.headers) {
    if ((name + value).find_first_of(breaks) == std::string::npos) continue;
    if (call.on_end) call.on_end(fail(codes::invalid, "A header holds a line break"));
    return;
  }
  {
    const std::lock_guard lock(state_->mutex);
    state_->waiting.push_back(std::move(call));
  }
  curl().multi_wakeup(state_->multi);
}

}  // namespace deskhand::net
