#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

/// Thin wrappers of libsodium. Byte strings travel as std::string. Safe on any thread.
namespace deskhand::crypto {

inline constexpr size_t key_bytes = 32;
inline constexpr size_t digest_bytes = 32;

std::string random_bytes(size_t count);
std::string hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view text);
inline std::string random_hex(size_t bytes) {
  return hex(random_bytes(bytes));
}

std::string base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// Without padding.
std::string base64url(std::string_view bytes);
std::optional<std::string> from_base64url(std::string_view text);

/// Takes the same time wherever the two differ.
bool same_secret(std::string_view a, std::string_view b);

/// BLAKE2b of the parts, each framed by its length; a MAC when `key` is given.
std::string digest(std::initializer_list<std::string_view> parts, std::string_view key = {});
/// A MAC of a long message under a `nonce` that no other message has, several times faster than `digest`:
/// Poly1305 with a key of its own condenses the message first.
std::string seal_of(std::string_view message, std::string_view nonce, std::string_view key);
std::string sha256(std::string_view bytes);
inline std::string sha256_hex(std::string_view bytes) {
  return hex(sha256(bytes));
}
/// `key` has `key_bytes`.
std::string hmac_sha256(std::string_view message, std::string_view key);

/// Authenticated encryption. `label` must be the same on opening, which binds a value to its name.
std::string seal(std::string_view plain, std::string_view label, std::string_view key);
std::optional<std::string> unseal(std::string_view sealed, std::string_view label, std::string_view key);

/// For what other programs have sealed. Nothing also if this processor has no AES instructions.
std::optional<std::string> unseal_aes_gcm(std::string_view sealed_and_tag, std::string_view nonce,
                                          std::string_view key);

}  // namespace deskhand::crypto
