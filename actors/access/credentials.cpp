#include "actors/access/credentials.hpp"

#include <spdlog/spdlog.h>

#include "base/crypto.hpp"
#include "base/os/paths.hpp"

namespace deskhand {
namespace {

using storage::CredentialRecord;

constexpr std::string_view id_prefix = "oauth-";
constexpr size_t id_bytes = 4;
constexpr size_t kept_access_tokens = 2;
constexpr size_t kept_refresh_tokens = 32;
constexpr int64_t code_life_ms = 300'000;

/// It starts with its credential's id, so that nothing is searched for by a secret.
std::string new_secret(std::string_view prefix, const CredentialRecord& record) {
  return fmt::format("{}{}{}", prefix, record.id.substr(id_prefix.size()),
                     crypto::random_hex(crypto::key_bytes));
}

template <class T>
void add_newest(std::vector<T>& list, T item, size_t most) {
  if (list.size() >= most) list.erase(list.begin());
  list.push_back(std::move(item));
}

bool was_abandoned(const CredentialRecord& record) {
  return record.id != Credentials::token_id && record.refresh_tokens.empty() &&
         record.code.expires_ms <= epoch_ms();
}

std::unexpected<Error> unknown(const std::string& id) {
  return fail(codes::not_found, "No client has the id {}. See `deskhand clients list`.", json::quote(id));
}

std::unexpected<Error> invalid_grant(std::string_view why) {
  return fail("invalid_grant", "{}", why);
}

}  // namespace

Result<std::unique_ptr<Credentials>> Credentials::open(Context& context) {
  std::unique_ptr<Credentials> all(new Credentials(context));
  for (const CredentialRecord& record :
       TRY(context.database().all<CredentialRecord>(storage::Table::credentials)))
    all->entries_.emplace(record.id, Entry{record});
  all->entries_.emplace(token_id, Entry{{.id = std::string(token_id)}});
  all->renew_token();
  return all;
}

std::string Credentials::hash_of(std::string_view secret) const {
  return crypto::hex(crypto::digest({"oauth", secret}, context_.policy->vault_key()));
}

Credentials::Entries::iterator Credentials::owner_of(std::string_view secret) {
  secret.remove_prefix(std::min(secret.size(), access_prefix.size()));
  return entries_.find(fmt::format("{}{}", id_prefix, secret.substr(0, 2 * id_bytes)));
}

std::optional<Pass> Credentials::admit(std::string_view token, std::string_view origin,
                                       std::string_view path) {
  const std::lock_guard lock(mutex_);
  const int64_t now = epoch_ms();
  const bool is_lasting = crypto::same_secret(token, token_);
  const auto found = is_lasting ? entries_.find(token_id) : owner_of(token);
  if (found == entries_.end()) return std::nullopt;
  CredentialRecord& record = found->second.record;
  if (!is_lasting) {
    const std::string hash = hash_of(token);
    const auto is_good = [&](const CredentialRecord::Token& each) {
      return crypto::same_secret(each.hash, hash) && each.expires_ms > now;
    };
    if (std::ranges::none_of(record.access_tokens, is_good) ||
        !os::is_within(fmt::format("{}{}", origin, path), record.resource))
      return std::nullopt;
  }
  record.last_used_ms = now;
  return Pass{is_lasting ? token_name_ : record.id, found->second.limits, found->second.revoked.get_token()};
}

void Credentials::renew_token() {
  std::unique_lock lock(mutex_);
  token_ = context_.policy->latest()->token;
  token_name_ = "token-" + crypto::hex(crypto::digest({token_})).substr(0, 8);
  std::stop_source old = std::exchange(entries_.find(token_id)->second.revoked, {});
  lock.unlock();
  old.request_stop();
}

std::vector<CredentialRecord> Credentials::list() {
  const std::lock_guard lock(mutex_);
  std::vector<CredentialRecord> records;
  for (const auto& [id, entry] : entries_) {
    if (!was_abandoned(entry.record)) records.push_back(entry.record);
  }
  std::ranges::sort(records, {}, &CredentialRecord::created_ms);
  return records;
}

void Credentials::save(const CredentialRecord& record, Reply<> reply) const {
  context_.post.send(
      Write{{{storage::Table::credentials, record.id, json::to_text(record)}}, Sync::disk, std::move(reply)});
}

std::stop_source Credentials::remove(Entries::iterator entry, Reply<> reply) {
  context_.post.send(
      Write{{{storage::Table::credentials, entry->first, std::nullopt}}, Sync::disk, std::move(reply)});
  return entries_.extract(entry).mapped().revoked;
}

void Credentials::limit(const std::string& id, Limits limits, const Reply<>& reply) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return reply(unknown(id));
  found->second.limits = std::make_shared<Limits>(limits);
  found->second.record.limits = std::move(limits);
  save(found->second.record, reply);
}

void Credentials::revoke(const std::string& id, const Reply<>& reply) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end() || id == token_id) return reply(unknown(id));
  std::stop_source revoked = remove(found, reply);
  lock.unlock();
  revoked.request_stop();
}

void Credentials::grant(CredentialRecord record, Reply<std::string> reply) {
  const std::lock_guard lock(mutex_);
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const auto looked_at = entry++;
    if (was_abandoned(looked_at->second.record)) remove(looked_at, {});
  }
  while (record.id.empty() || entries_.contains(record.id))
    record.id = fmt::format("{}{}", id_prefix, crypto::random_hex(id_bytes));
  const std::string code = new_secret("dhc_", record);
  record.created_ms = epoch_ms();
  record.code = {hash_of(code), record.created_ms + code_life_ms};
  entries_.emplace(record.id, Entry{record});
  save(record, Reply<>([code, reply = std::move(reply)](const Result<>& saved) {
         reply(saved ? Result<std::string>(code) : std::unexpected(saved.error()));
       }));
}

Result<> Credentials::check(const CredentialRecord& record, const Claim& claim) const {
  if (!claim.resource.empty() && claim.resource != record.resource)
    return fail("invalid_target", "This grant is for {}.", record.resource);
  if (claim.is_refresh) return {};
  if (record.code.expires_ms <= epoch_ms()) return invalid_grant("The code has expired.");
  if (!claim.redirect_uri.empty() && claim.redirect_uri != record.redirect_uri)
    return invalid_grant("redirect_uri is not the one that the code was sent to.");
  if (!crypto::same_secret(crypto::base64url(crypto::sha256(claim.verifier)), record.code_challenge))
    return invalid_grant("code_verifier does not match the code_challenge.");
  return {};
}

void Credentials::redeem(const Claim& claim, Reply<Tokens> reply) {
  std::unique_lock lock(mutex_);
  const auto found = owner_of(claim.secret);
  const std::string hash = hash_of(claim.secret);
  const auto is_it = [&](const std::string& known) { return crypto::same_secret(known, hash); };
  if (found == entries_.end() || found->second.record.client_id != claim.client_id ||
      !(claim.is_refresh ? std::ranges::any_of(found->second.record.refresh_tokens, is_it)
                         : is_it(found->second.record.code.hash)))
    return reply(invalid_grant("The grant is unknown, revoked or another client's."));
  CredentialRecord& record = found->second.record;
  if (const Result<> fits = check(record, claim); !fits) return reply(std::unexpected(fits.error()));
  if (claim.is_refresh ? !is_it(record.refresh_tokens.back()) : !record.refresh_tokens.empty()) {
    spdlog::warn("revoked the client {}: a code or refresh token of it was used twice", record.id);
    std::stop_source revoked =
        remove(found, Reply<>([reply](const Result<>&) {
                 reply(invalid_grant("It was used before, so the client must sign in again."));
               }));
    lock.unlock();
    revoked.request_stop();
    return;
  }
  const Tokens tokens{new_secret(access_prefix, record), new_secret("dhr_", record),
                      context_.policy->latest()->settings.gateway.access_token_ttl_ms};
  const auto before = record.refresh_tokens;
  record.last_used_ms = epoch_ms();
  add_newest(record.access_tokens, {hash_of(tokens.access), epoch_ms() + tokens.life_ms}, kept_access_tokens);
  add_newest(record.refresh_tokens, hash_of(tokens.refresh), kept_refresh_tokens);
  save(record,
       Reply<>([this, id = record.id, before, tokens, reply = std::move(reply)](const Result<>& saved) {
         if (saved) return reply(tokens);
         // The client has only its old token, and must be able to try that again.
         const std::lock_guard undoing(mutex_);
         if (const auto entry = entries_.find(id); entry != entries_.end())
           entry->second.record.refresh_tokens = before;
         reply(std::unexpected(saved.error()));
       }));
}

}  // namespace deskhand
