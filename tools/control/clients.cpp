#include <spdlog/spdlog.h>

#include "actors/access/admission.hpp"
#include "actors/road/call.hpp"
#include "base/os/saving.hpp"
#include "tools/control/operations.hpp"

/// The owner's operations on who may come in.
namespace deskhand::tools {
namespace {

using storage::CredentialRecord;

struct Token {
  std::string token;
  void describe(json::Fields& fields) { fields.required("token", token); }
};

struct ShowToken {
  static constexpr ToolInfo info{"token.show", Risk::read, Profile::minimal,
                                 "The token that MCP clients present."};

  void describe(json::Fields&) {}
  static Result<Token> run(const Call& call) { return Token{call.snapshot().token}; }
};

struct RotateToken {
  static constexpr ToolInfo info{"token.rotate", Risk::change, Profile::minimal, "Replaces that token."};

  void describe(json::Fields&) {}

  static Result<Token> run(const Call& call) {
    Token fresh{crypto::random_hex(crypto::key_bytes)};
    TRY(os::save_private(call.context.home.token(), fresh.token + "\n"));
    TRY(call.context.policy->reload_secrets());
    call.context.admission->credentials->renew_token();
    call.context.news->tell(Topic::clients);
    return fresh;
  }
};

struct Asker {
  CredentialRecord record;

  void describe(json::Fields& fields) {
    fields.required("name", record.name);
    fields.required("redirectHost", record.redirect_host);
    fields.required("createdMs", record.created_ms);
  }
};

struct List {
  static constexpr ToolInfo info{"clients.list", Risk::read, Profile::minimal,
                                 "The credentials, and the sign-ins that wait, without their codes."};

  struct Item : Asker {
    std::string kind = "oauth";

    void describe(json::Fields& fields) {
      fields.required("id", record.id);
      fields.required("kind", kind);
      Asker::describe(fields);
      fields.required("lastUsedMs", record.last_used_ms);
      fields.required("limits", record.limits);
    }
  };

  struct Listing {
    std::vector<Item> clients;
    std::vector<Asker> pending;

    void describe(json::Fields& fields) {
      fields.required("clients", clients);
      fields.required("pending", pending);
    }
  };

  void describe(json::Fields&) {}

  static Result<Listing> run(const Call& call) {
    Listing listing;
    for (CredentialRecord& record : call.context.admission->credentials->list()) {
      Item& item = listing.clients.emplace_back(Asker{std::move(record)});
      if (item.record.id != Credentials::token_id) continue;
      item.kind = "token";
      item.record.name = "Token";
    }
    for (SignIn& request : call.context.admission->sign_ins.waiting())
      listing.pending.push_back({std::move(request.wish)});
    return listing;
  }
};

Result<Limits> resolved(const Call& call, Limits limits) {
  if (!limits.folder) return limits;
  if (!limits.folder->starts_with('/') && !limits.folder->starts_with('~'))
    return fail(codes::invalid, "The folder must start with / or ~/.");
  limits.folder = TRY(os::real_path(os::absolute(*limits.folder, "/", call.context.home.user)));
  TRY(os::open_folder(*limits.folder));
  const os::PathRule& rule = call.paths().rule_for(*limits.folder);
  if (rule.access < os::Access::read_only)
    return fail(codes::path_denied, "{} is hidden from all callers: it is {}.", *limits.folder, rule.why);
  return limits;
}

struct ByCode {
  std::string code;
  void describe(json::Fields& fields) { fields.required("code", code).within(1, 40); }
};

struct Find : ByCode {
  static constexpr ToolInfo info{"clients.find", Risk::read, Profile::minimal, "Who asks under a code."};

  Result<Asker> run(const Call& call) const {
    return Asker{TRY(call.context.admission->sign_ins.by_short_code(code, false)).wish};
  }
};

struct Approve : ByCode {
  static constexpr ToolInfo info{"clients.approve", Risk::change, Profile::minimal,
                                 "Gives consent to a sign-in."};
  Limits limits;

  void describe(json::Fields& fields) {
    ByCode::describe(fields);
    fields.optional("limits", limits);
  }

  Task<Asker> run(Call& call) const {
    Admission& admission = *call.context.admission;
    const Limits real = CO_TRY(resolved(call, limits));
    SignIn request = CO_TRY(admission.sign_ins.by_short_code(code, true));
    request.wish.limits = real;
    const auto granted = co_await call.await<std::string>(
        [&](Reply<std::string> reply) { admission.credentials->grant(request.wish, std::move(reply)); });
    admission.sign_ins.settle(request.ticket, granted.value_or(""));
    CO_TRY(granted);
    spdlog::info("signed in {}, for {}", json::quote(request.wish.name), request.wish.redirect_host);
    co_return Asker{request.wish};
  }
};

struct Deny : ByCode {
  static constexpr ToolInfo info{"clients.deny", Risk::change, Profile::minimal, "Refuses a sign-in."};

  Result<Asker> run(const Call& call) const {
    const SignIn request = TRY(call.context.admission->sign_ins.by_short_code(code, true));
    call.context.admission->sign_ins.settle(request.ticket, "");
    return Asker{request.wish};
  }
};

struct Limit {
  static constexpr ToolInfo info{"clients.limit", Risk::change, Profile::minimal,
                                 "Replaces a credential's limits."};
  std::string id;
  Limits limits;

  void describe(json::Fields& fields) {
    fields.required("id", id).within(1, 100);
    fields.required("limits", limits);
  }

  Task<Limits> run(Call& call) const {
    const Limits real = CO_TRY(resolved(call, limits));
    CO_TRY(co_await call.await<void>(
        [&](const Reply<>& reply) { call.context.admission->credentials->limit(id, real, reply); }));
    call.context.presence.tools_changed();
    co_return real;
  }
};

struct Revoke {
  static constexpr ToolInfo info{"clients.revoke", Risk::change, Profile::minimal,
                                 "Ends a credential and its calls in flight. The token is replaced."};
  std::string id;

  void describe(json::Fields& fields) { fields.required("id", id).within(1, 100); }

  Task<json::Nothing> run(Call& call) const {
    if (id == Credentials::token_id) {
      CO_TRY(RotateToken::run(call));
    } else {
      CO_TRY(co_await call.await<void>(
          [&](const Reply<>& reply) { call.context.admission->credentials->revoke(id, reply); }));
    }
    co_return {};
  }
};

struct Link {
  static constexpr ToolInfo info{"dashboard.link", Risk::change, Profile::minimal,
                                 "A link that signs one browser in."};

  void describe(json::Fields&) {}

  static Result<Output> run(const Call& call) {
    const std::string& url = call.context.presence.dashboard_url;
    if (url.empty())
      return fail(
          codes::not_ready,
          "The dashboard is off. Run `deskhand config set dashboard.enabled true` and `deskhand restart`.");
    return Output{.data =
                      json::object_of("url", url + "#code=" + call.context.admission->browsers.new_code())};
  }
};

struct SignOut {
  static constexpr ToolInfo info{"dashboard.sign_out", Risk::change, Profile::minimal,
                                 "Signs every browser out."};

  void describe(json::Fields&) {}

  static Result<json::Nothing> run(const Call& call) {
    call.context.admission->browsers.sign_all_out();
    return {};
  }
};

}  // namespace

std::vector<Tool> client_operations() {
  return {declare<ShowToken>(), declare<RotateToken>(), declare<List>(),  declare<Find>(),
          declare<Approve>(),   declare<Deny>(),        declare<Limit>(), declare<Revoke>(),
          declare<Link>(),      declare<SignOut>()};
}

}  // namespace deskhand::tools
