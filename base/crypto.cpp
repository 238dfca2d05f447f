#include "base/crypto.hpp"

#include <sodium.h>

#include <array>

#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace deskhand::crypto {
namespace {

constexpr size_t nonce_bytes = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr size_t tag_bytes = crypto_aead_xchacha20poly1305_ietf_ABYTES;

void initialise() {
  static const bool ready = sodium_init() >= 0;
  if (!ready) throw std::runtime_error("libsodium did not start");
}

const unsigned char* in(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* out(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

std::string encode(std::string_view bytes, int variant) {
  std::string text(sodium_base64_encoded_len(bytes.size(), variant) - 1, '\0');
  sodium_bin2base64(text.data(), text.size() + 1, in(bytes), bytes.size(), variant);
  return text;
}

std::optional<std::string> decode(std::string_view text, int variant) {
  std::string bytes(text.size(), '\0');
  size_t size = 0;
  if (sodium_base642bin(out(bytes), bytes.size(), text.data(), text.size(), nullptr, &size, nullptr,
                        variant) != 0)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace

std::string random_bytes(size_t count) {
  initialise();
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

std::string hex(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  sodium_bin2hex(text.data(), text.size() + 1, in(bytes), bytes.size());
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  std::string bytes(text.size() / 2, '\0');
  if (sodium_hex2bin(out(bytes), bytes.size(), text.data(), text.size(), nullptr, nullptr, nullptr) != 0)
    return std::nullopt;
  return bytes;
}

std::string base64(std::string_view bytes) {
  return encode(bytes, sodium_base64_VARIANT_ORIGINAL);
}
std::optional<std::string> from_base64(std::string_view text) {
  return decode(text, sodium_base64_VARIANT_ORIGINAL);
}
std::string base64url(std::string_view bytes) {
  return encode(bytes, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}
std::optional<std::string> from_base64url(std::string_view text) {
  return decode(text, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string digest(std::initializer_list<std::string_view> parts, std::string_view key) {
  initialise();
  crypto_generichash_state state;
  crypto_generichash_init(&state, key.empty() ? nullptr : in(key), key.size(), digest_bytes);
  for (const std::string_view part : parts) {
    const uint64_t size = part.size();
    crypto_generichash_update(&state, reinterpret_cast<const unsigned char*>(&size), sizeof size);
    crypto_generichash_update(&state, in(part), part.size());
  }
  std::string hash(digest_bytes, '\0');
  crypto_generichash_final(&state, out(hash), hash.size());
  return hash;
}

std::string seal_of(std::string_view message, std::string_view nonce, std::string_view key) {
  const std::string own_key = digest({nonce}, key);
  std::array<char, crypto_onetimeauth_BYTES> tag{};
  crypto_onetimeauth(reinterpret_cast<unsigned char*>(tag.data()),
                     reinterpret_cast<const unsigned char*>(message.data()), message.size(),
                     reinterpret_cast<const unsigned char*>(own_key.data()));
  return digest({nonce, {tag.data(), tag.size()}}, key);
}

std::string sha256(std::string_view bytes) {
  std::string hash(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(out(hash), in(bytes), bytes.size());
  return hash;
}

std::string hmac_sha256(std::string_view message, std::string_view key) {
  std::string mac(crypto_auth_hmacsha256_BYTES, '\0');
  crypto_auth_hmacsha256(out(mac), in(message), message.size(), in(key));
  return mac;
}

std::string seal(std::string_view plain, std::string_view label, std::string_view key) {
  std::string sealed = random_bytes(nonce_bytes);
  sealed.resize(nonce_bytes + plain.size() + tag_bytes);
  crypto_aead_xchacha20poly1305_ietf_encrypt(out(sealed) + nonce_bytes, nullptr, in(plain), plain.size(),
                                             in(label), label.size(), nullptr, in(sealed), in(key));
  return sealed;
}

std::optional<std::string> unseal(std::string_view sealed, std::string_view label, std::string_view key) {
  initialise();
  if (sealed.size() < nonce_bytes + tag_bytes) return std::nullopt;
  std::string plain(sealed.size() - nonce_bytes - tag_bytes, '\0');
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(out(plain), nullptr, nullptr, in(sealed) + nonce_bytes,
                                                 sealed.size() - nonce_bytes, in(label), label.size(),
                                                 in(sealed), in(key)) != 0) {
    return std::nullopt;
  }
  return plain;
}

std::optional<std::string> unseal_aes_gcm(std::string_view sealed_and_tag, std::string_view nonce,
                                          std::string_view key) {
  initialise();
  if (crypto_aead_aes256gcm_is_available() == 0 || key.size() != crypto_aead_aes256gcm_KEYBYTES ||
      nonce.size() != crypto_aead_aes256gcm_NPUBBYTES || sealed_and_tag.size() < crypto_aead_aes256gcm_ABYTES)
    return std::nullopt;
  std::string plain(sealed_and_tag.size() - crypto_aead_aes256gcm_ABYTES, '\0');
  if (crypto_aead_aes256gcm_decrypt(out(plain), nullptr, nullptr, in(sealed_and_tag), sealed_and_tag.size(),
                                    nullptr, 0, in(nonce), in(key)) != 0)
    return std::nullopt;
  return plain;
}

}  // namespace deskhand::crypto
