#include "actors/access/sign_ins.hpp"

#include "base/crypto.hpp"
#include "base/text/strings.hpp"
#include "base/time.hpp"

namespace deskhand {
namespace {

constexpr int64_t life_ms = 600'000;

bool is_alive(const SignIn& request) {
  return request.wish.created_ms + life_ms > epoch_ms();
}

bool is_waiting(const SignIn& request) {
  return request.stage == SignIn::Stage::waiting && is_alive(request);
}

std::string new_short_code() {
  constexpr std::string_view letters = "BCDFGHJKMPQRTVWX";  // none looks like another, and they spell no word
  std::string code = crypto::random_bytes(8);
  for (char& letter : code) letter = letters[static_cast<unsigned char>(letter) % letters.size()];
  return code.insert(4, "-");
}

std::string plain(std::string_view code) {
  return text::ascii_lower(text::replace_all(text::replace_all(code, "-", ""), " ", ""));
}

}  // namespace

SignIn SignIns::open(SignIn request) {
  request.ticket = crypto::random_hex(crypto::key_bytes);
  request.wish.created_ms = epoch_ms();
  {
    const std::lock_guard lock(mutex_);
    const auto is_same = [&](const auto& other) { return other.second.short_code == request.short_code; };
    while (request.short_code.empty() || std::ranges::any_of(requests_, is_same))
      request.short_code = new_short_code();
    requests_.put(request.ticket, request);
  }
  news_.tell(Topic::clients);
  return request;
}

std::optional<SignIn> SignIns::by_ticket(std::string_view ticket) {
  const std::lock_guard lock(mutex_);
  const SignIn* request = requests_.find(ticket);
  return request != nullptr && is_alive(*request) ? std::optional(*request) : std::nullopt;
}

std::vector<SignIn> SignIns::waiting() {
  const std::lock_guard lock(mutex_);
  std::vector<SignIn> found;
  for (const auto& [ticket, request] : requests_) {
    if (is_waiting(request)) found.push_back(request);
  }
  return found;
}

Result<SignIn> SignIns::by_short_code(std::string_view typed, bool claims) {
  const std::lock_guard lock(mutex_);
  for (auto& [ticket, request] : requests_) {
    if (!is_waiting(request) || plain(request.short_code) != plain(typed)) continue;
    if (claims) request.stage = SignIn::Stage::deciding;
    return request;
  }
  return fail(
      codes::not_found,
      "No sign-in waits with that code. Compare it with the page in your browser; a code lasts 10 minutes.");
}

void SignIns::settle(std::string_view ticket, std::string authorization_code) {
  if (const std::lock_guard lock(mutex_); SignIn* request = requests_.find(ticket)) {
    request->stage = authorization_code.empty() ? SignIn::Stage::denied : SignIn::Stage::approved;
    request->authorization_code = std::move(authorization_code);
  }
  news_.tell(Topic::clients);
}

}  // namespace deskhand
