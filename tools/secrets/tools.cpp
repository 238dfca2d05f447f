#include <re2/re2.h>

#include "actors/road/call.hpp"
#include "base/crypto.hpp"
#include "config/command_screen.hpp"
#include "tools/families.hpp"
#include "tools/secrets/vault.hpp"

namespace deskhand::tools {
namespace {

using storage::Table;
using storage::VaultRecord;
using Change = std::function<Result<>(std::optional<VaultRecord>&)>;

constexpr size_t max_secrets = 500;

/// Changes or removes one record, and puts the result in force.
Task<json::Nothing> update(Call& call, std::string name, Change change) {
  const auto turn = CO_TRY(co_await call.take_turn("vault"));
  auto record = CO_TRY(call.context.database().find<VaultRecord>(Table::vault, name));
  CO_TRY(change(record));
  CO_TRY(co_await call.ask(
      Write{{{Table::vault, name, record ? std::optional(json::to_text(*record)) : std::nullopt}},
            Sync::readable}));
  CO_TRY(call.context.policy->reload_secrets());
  co_return {};
}

std::unexpected<Error> unknown(const std::string& name) {
  return fail(codes::not_found, "The vault has no secret named {}.", name);
}

struct Set {
  static constexpr ToolInfo info{.name = "secrets.set",
                                 .risk = Risk::change,
                                 .profile = Profile::full,
                                 .description = "Stores a value.",
                                 .is_confidential = true};
  std::string name;
  std::string value;

  void describe(json::Fields& fields) {
    fields.required("name", name).within(1, 100);
    fields.required("value", value).within(1, 1 << 16);
  }

  Task<json::Nothing> run(Call& call) const { return store_secret(call, name, value); }
};

struct Release {
  static constexpr ToolInfo info{
      "secrets.release", Risk::change, Profile::full,
      "Lets the commands that start with some words name a secret, or takes that back."};
  std::string name;
  std::string command;
  bool withdraw = false;

  void describe(json::Fields& fields) {
    fields.required("name", name).within(1, 100);
    fields.required("command", command).within(1, 1000);
    fields.optional("withdraw", withdraw);
  }

  Task<json::Nothing> run(Call& call) const {
    return update(call, name, [&](std::optional<VaultRecord>& record) -> Result<> {
      if (!record) return unknown(name);
      if (command != "*" && !command_starts_with(command, command)) {
        return fail(
            codes::invalid,
            "Give the first words of one plain command, such as 'npm publish', or '*' for any command.");
      }
      if (std::erase(record->released_to, command) == 0 && withdraw)
        return fail(codes::not_found, "{} is not released to that command.", name);
      if (!withdraw) record->released_to.push_back(command);
      return {};
    });
  }
};

struct Remove {
  static constexpr ToolInfo info{"secret_remove", Risk::destroy, Profile::full,
                                 "Remove a secret from the vault for good."};
  std::string name;

  void describe(json::Fields& fields) { fields.required("name", name).within(1, 100); }

  Task<json::Nothing> run(Call& call) const {
    return update(call, name, [&](std::optional<VaultRecord>& record) -> Result<> {
      if (!std::exchange(record, std::nullopt)) return unknown(name);
      return {};
    });
  }
};

struct Names {
  static constexpr ToolInfo info{
      "secret_get_names", Risk::read, Profile::full,
      "The names in the vault, and the commands that each is released to. Never a value."};

  struct Item {
    std::string name;
    std::vector<std::string> released_to;
    void describe(json::Fields& fields) {
      fields.required("name", name);
      fields.required("releasedTo", released_to);
    }
  };

  struct Listing {
    std::vector<Item> secrets;
    void describe(json::Fields& fields) { fields.required("secrets", secrets); }
  };

  void describe(json::Fields&) {}

  static Result<Listing> run(const Call& call) {
    Listing listing;
    for (const auto& [name, entry] : call.snapshot().vault)
      listing.secrets.push_back({name, entry.released_to});
    return listing;
  }
};

}  // namespace

Task<json::Nothing> store_secret(Call& call, std::string name, std::string value) {
  co_return co_await update(call, name, [&](std::optional<VaultRecord>& record) -> Result<> {
    static const RE2 name_form("[A-Za-z_][A-Za-z0-9_]*");
    if (!RE2::FullMatch(name, name_form))
      return fail(codes::invalid, "A secret's name must suit an environment variable, such as NPM_TOKEN.");
    if (value.size() < text::Secrets::least_bytes || value.contains('\0')) {
      return fail(codes::invalid, "A value needs at least {} bytes to be redacted, and cannot hold NUL.",
                  text::Secrets::least_bytes);
    }
    if (!record && call.snapshot().vault.size() >= max_secrets)
      return fail(codes::queue_full, "The vault holds {} secrets already.", max_secrets);
    if (!record) record = VaultRecord{name};
    record->sealed = crypto::base64(crypto::seal(value, name, call.context.policy->vault_key()));
    return {};
  });
}

Family secrets_family() {
  return {"secrets",
          1,
          {declare<Names>(), declare<Remove>()},
          {declare<Set>(), declare<Release>(), declare<Names>("secrets.list"),
           declare<Remove>("secrets.remove")}};
}

}  // namespace deskhand::tools
