#pragma once

#include "config/limits.hpp"

namespace deskhand::storage {

/// What one consent by the owner has given one OAuth client. Every token in it is a keyed hash, as hex.
struct CredentialRecord {
  struct Token {
    std::string hash;
    int64_t expires_ms = 0;

    void describe(json::Fields& fields) {
      fields.required("hash", hash);
      fields.required("expiresMs", expires_ms);
    }
  };

  std::string id;
  Limits limits;
  std::string client_id;
  /// The client's own claim.
  std::string name;
  std::string redirect_uri;
  std::string redirect_host;
  /// The URL that its tokens are good for.
  std::string resource;
  int64_t created_ms = 0;
  int64_t last_used_ms = 0;
  Token code;
  std::string code_challenge;
  /// The one before the newest still serves calls that were already on their way.
  std::vector<Token> access_tokens;
  /// Newest last; empty until the code is used. The older ones are kept to notice their theft.
  std::vector<std::string> refresh_tokens;

  void describe(json::Fields& fields) {
    fields.required("id", id);
    fields.required("limits", limits);
    fields.required("clientId", client_id);
    fields.required("name", name);
    fields.required("redirectUri", redirect_uri);
    fields.required("redirectHost", redirect_host);
    fields.required("resource", resource);
    fields.required("createdMs", created_ms);
    fields.required("lastUsedMs", last_used_ms);
    fields.required("code", code);
    fields.required("codeChallenge", code_challenge);
    fields.required("accessTokens", access_tokens);
    fields.required("refreshTokens", refresh_tokens);
  }
};

}  // namespace deskhand::storage
