#pragma once

#include "actors/context.hpp"
#include "storage/credentials.hpp"

namespace deskhand {

/// What a good token stands for.
struct Pass {
  std::string credential;
  std::shared_ptr<const Limits> limits;
  /// Stops when the credential is revoked or replaced.
  std::stop_token revoked;
};

/// The ways in over HTTP: the one lasting token, and what OAuth clients have been granted. A change holds at
/// once, and is answered when it is on disk. Safe on any thread.
class Credentials {
 public:
  /// The id of the lasting token's record, which holds only its limits.
  static constexpr std::string_view token_id = "token";
  static constexpr std::string_view access_prefix = "dha_";

  /// The members of a token request. A refusal has OAuth's name for it as its code.
  struct Claim {
    bool is_refresh = false;
    /// The code or the refresh token.
    std::string secret;
    std::string client_id;
    std::string redirect_uri;
    std::string verifier;
    std::string resource;
  };

  struct Tokens {
    std::string access;
    std::string refresh;
    int64_t life_ms = 0;
  };

  static Result<std::unique_ptr<Credentials>> open(Context& context);

  /// `origin` and `path` are where the request came to.
  std::optional<Pass> admit(std::string_view token, std::string_view origin, std::string_view path);

  /// Takes the lasting token from the policy again, and ends what the old one has open.
  void renew_token();

  std::vector<storage::CredentialRecord> list();
  void limit(const std::string& id, Limits limits, const Reply<>& reply);
  void revoke(const std::string& id, const Reply<>& reply);

  /// The reply is the authorization code.
  void grant(storage::CredentialRecord record, Reply<std::string> reply);

  /// A code or refresh token that is used twice may be stolen, so that revokes the credential.
  void redeem(const Claim& claim, Reply<Tokens> reply);

 private:
  struct Entry {
    storage::CredentialRecord record;
    std::shared_ptr<const Limits> limits = std::make_shared<Limits>(record.limits);
    std::stop_source revoked;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  explicit Credentials(Context& context) : context_(context) {}
  std::string hash_of(std::string_view secret) const;
  Entries::iterator owner_of(std::string_view secret);
  Result<> check(const storage::CredentialRecord& record, const Claim& claim) const;
  void save(const storage::CredentialRecord& record, Reply<> reply) const;
  /// Returns what to stop, once the lock is free.
  std::stop_source remove(Entries::iterator entry, Reply<> reply);

  Context& context_;
  /// A write that nobody takes is answered at once, under the lock.
  std::recursive_mutex mutex_;
  Entries entries_;
  std::string token_;
  /// Changes with the token, so that no grant or approval passes from an old one to the next.
  std::string token_name_;
};

}  // namespace deskhand
