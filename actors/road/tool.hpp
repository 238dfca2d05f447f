#pragma once

#include "base/async/task.hpp"
#include "base/mcp/tool_result.hpp"
#include "config/risk.hpp"

/// A tool is one struct: a `static constexpr ToolInfo info`, its arguments with their `describe`, and
/// `run(Call&)`. That returns a Result or a Task of a described struct (data), or of a Text (bulk). It may
/// have a `review(Call&)` and an `assess(Call&)` too. Its schema, validation, annotations and reference entry
/// follow from these.
namespace deskhand {

class Call;

struct ToolInfo {
  std::string_view name;
  Risk risk;
  /// The smallest profile that holds it.
  Profile profile;
  std::string_view description;
  /// It exists to ask the owner, so every mode asks and no grant covers it.
  bool asks_owner = false;
  /// Its arguments hold a secret that the audit must not.
  bool is_confidential = false;
  bool is_listed = true;
  /// It needs `Request::client`.
  bool relays = false;
  /// Its `_meta` in `tools/list`, as JSON.
  std::string_view meta;
  /// The members of its arguments, at any depth and separated by spaces, whose values stay out of the audit.
  std::string_view unrecorded;
};

/// For a tool whose risk depends on its arguments.
struct Assessment {
  Risk risk;
  /// What the owner approves or grants, in place of the tool's name.
  std::string name;
};

/// What the owner is shown before a call runs.
struct Review {
  std::string summary;
  /// In place of the tool's own, for a tool that `asks_owner`.
  std::optional<Risk> risk;
};

/// Bulk text, sent once, and the small fields that programs want of it.
template <class Meta = json::Nothing>
struct Text {
  std::string text;
  Meta meta;
  std::optional<mcp::Image> image;
};

/// A result of any tool.
struct Output {
  /// Nothing for a result that is data.
  std::optional<std::string> text;
  /// JSON, already redacted.
  std::string data;
  std::optional<mcp::Image> image;
  mcp::Form form = mcp::Form::parts;
  /// A downstream server has said so.
  bool is_failure = false;
};

/// A tool with its arguments.
class Invocation {
 public:
  virtual ~Invocation() = default;
  virtual json::Fields fields() = 0;
  virtual Result<std::optional<Assessment>> assess(Call& call) = 0;
  /// An empty summary if the arguments say it all.
  virtual Task<Review> review(Call& call) = 0;
  virtual Task<Output> run(Call& call) = 0;

  std::optional<std::string> idempotency_key;
};

struct Tool {
  ToolInfo info;
  std::unique_ptr<Invocation> (*prepare)();
};

/// Whether a family's tools reach only as far as a call's path rules, as a caller who is limited to a folder
/// needs.
enum class Reach : bool { anywhere, by_path_rules };

/// Tools that share an actor and its workers.
struct Family {
  std::string_view name;
  size_t threads;
  std::vector<Tool> tools;
  /// Called by the CLI and the dashboard, never by an MCP client.
  std::vector<Tool> owner_operations;
  Reach reach = Reach::anywhere;
  /// No profile holds it: only `tools.features` turns it on.
  bool is_opt_in = false;
};

/// `write` as JSON with the call's secrets removed.
std::string redacted_json(Call& call, const std::function<void(json::Writer&)>& write);

template <class Declaration>
class InvocationOf final : public Invocation {
 public:
  json::Fields fields() override {
    json::Fields all = json::Fields::of(tool_);
    if (Declaration::info.risk != Risk::read) {
      all.optional("idempotencyKey", idempotency_key).within(1, 200);
    }
    return all;
  }

  Result<std::optional<Assessment>> assess([[maybe_unused]] Call& call) override {
    if constexpr (requires { tool_.assess(call); }) {
      return TRY(tool_.assess(call));
    } else {
      return std::nullopt;
    }
  }

  Task<Review> review([[maybe_unused]] Call& call) override {
    if constexpr (requires { tool_.review(call).has_value(); }) {
      co_return tool_.review(call);
    } else if constexpr (requires { tool_.review(call); }) {
      co_return co_await tool_.review(call);
    } else {
      co_return {};
    }
  }

  Task<Output> run(Call& call) override {
    if constexpr (requires { tool_.run(call).has_value(); }) {
      co_return output_of(call, tool_.run(call));
    } else {
      co_return output_of(call, co_await tool_.run(call));
    }
  }

 private:
  static Result<Output> output_of(Call&, Result<Output> finished) { return finished; }

  template <class T>
  static Result<Output> output_of(Call& call, Result<T> result) {
    T value = TRY(std::move(result));
    const auto as_json = [&](auto& data) {
      return redacted_json(call, [&](json::Writer& out) { json::Fields::of(data).write(out); });
    };
    if constexpr (requires { value.meta; }) {
      return Output{std::move(value.text), as_json(value.meta), std::move(value.image)};
    } else {
      return Output{.data = as_json(value)};
    }
  }

  Declaration tool_;
};

/// `name` offers the same tool under another, as an owner operation.
template <class Declaration>
Tool declare(std::string_view name = Declaration::info.name) {
  ToolInfo info = Declaration::info;
  info.name = name;
  return {info,
          []() -> std::unique_ptr<Invocation> { return std::make_unique<InvocationOf<Declaration>>(); }};
}

}  // namespace deskhand
