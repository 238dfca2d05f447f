#pragma once

#include "actors/news.hpp"
#include "base/lru_map.hpp"
#include "storage/credentials.hpp"

namespace deskhand {

/// An OAuth client's request for consent.
struct SignIn {
  enum class Stage : uint8_t { waiting, deciding, approved, denied };

  /// What it would be granted.
  storage::CredentialRecord wish;
  std::string state;
  std::string issuer;
  /// Known only to the browser that asked.
  std::string ticket;
  /// Shown in that browser, and typed by the owner.
  std::string short_code;
  Stage stage = Stage::waiting;
  std::string authorization_code;
};

/// The requests that wait for the owner. Anyone can open one, so they are few, short-lived and only in
/// memory. Safe on any thread.
class SignIns {
 public:
  explicit SignIns(News& news) : news_(news) {}

  SignIn open(SignIn request);
  std::optional<SignIn> by_ticket(std::string_view ticket);
  std::vector<SignIn> waiting();

  /// Case and hyphens do not count. With `claims`, nobody else can decide it from now on.
  Result<SignIn> by_short_code(std::string_view typed, bool claims);

  /// Without a code, it is denied.
  void settle(std::string_view ticket, std::string authorization_code);

 private:
  News& news_;
  std::mutex mutex_;
  LruMap<SignIn> requests_{256};
};

}  // namespace deskhand
