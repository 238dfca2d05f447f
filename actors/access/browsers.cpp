#include "actors/access/browsers.hpp"

#include "actors/road/policy.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"

namespace deskhand {
namespace {

constexpr std::chrono::minutes code_life{5};
constexpr int64_t key_life_ms = int64_t{30} * 86'400'000;

}  // namespace

Result<std::string> Browsers::secret_of(std::string_view id) {
  if (master_key_.empty()) master_key_ = crypto::digest({TRY(load_key(key_file_))});
  return crypto::digest({id}, master_key_);
}

std::string Browsers::new_code() {
  const std::lock_guard lock(mutex_);
  std::string code = crypto::random_hex(crypto::key_bytes);
  codes_.put(crypto::digest({code}), Clock::now() + code_life);
  return code;
}

Result<Browsers::Key> Browsers::sign_in(std::string_view code) {
  const std::lock_guard lock(mutex_);
  const std::string hash = crypto::digest({code});
  const Instant* expires = codes_.find(hash);
  if (expires == nullptr || *expires < Clock::now())
    return fail(codes::not_found, "The link is used or old.");
  codes_.erase(hash);
  // It starts with its expiry, so that nothing is stored for it.
  std::string id = fmt::format("{}.{}", epoch_ms() + key_life_ms, crypto::random_hex(8));
  return Key{id, crypto::hex(TRY(secret_of(id)))};
}

bool Browsers::admits(std::string_view proof, uint16_t port) {
  const std::lock_guard lock(mutex_);
  const std::string_view id = text::take_until(proof, ':');
  if (proof.empty() || id < std::to_string(epoch_ms())) return false;
  const auto secret = secret_of(id);
  return secret && crypto::same_secret(proof, crypto::hex(crypto::hmac_sha256(
                                                  fmt::format("{}:{}", challenge_, port), *secret)));
}

std::stop_token Browsers::signed_out() {
  const std::lock_guard lock(mutex_);
  return signed_out_.get_token();
}

void Browsers::sign_all_out() {
  std::unique_lock lock(mutex_);
  os::remove_file(key_file_);
  master_key_.clear();
  std::stop_source old = std::exchange(signed_out_, {});
  lock.unlock();
  old.request_stop();
}

}  // namespace deskhand
