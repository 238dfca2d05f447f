#pragma once

#include <mutex>

#include "base/crypto.hpp"
#include "base/lru_map.hpp"
#include "base/time.hpp"
#include "config/home.hpp"

namespace deskhand {

/// The browsers that the owner has signed in to the dashboard. Each holds a key, and sends only a proof of it
/// that is bound to this run of the gateway and its port: a job that takes the port during a restart learns
/// nothing of use. Safe on any thread.
class Browsers {
 public:
  struct Key {
    std::string id;
    /// Hex.
    std::string secret;
  };

  explicit Browsers(const Home& home) : key_file_(home.browser_key()) {}

  const std::string& challenge() const { return challenge_; }

  /// For one use, within minutes.
  std::string new_code();
  Result<Key> sign_in(std::string_view code);

  /// `proof` is the key's id, a colon, and the HMAC of the challenge, a colon and the port.
  bool admits(std::string_view proof, uint16_t port);

  /// Stops when all are signed out.
  std::stop_token signed_out();
  void sign_all_out();

 private:
  Result<std::string> secret_of(std::string_view id);

  const std::string key_file_;
  const std::string challenge_ = crypto::random_hex(16);
  std::mutex mutex_;
  /// Read on first use.
  std::string master_key_;
  LruMap<Instant> codes_{16};
  std::stop_source signed_out_;
};

}  // namespace deskhand
